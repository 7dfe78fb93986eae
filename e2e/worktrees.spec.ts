import { existsSync, renameSync, rmSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { textAt, writeFiles } from "./support/home.ts";
import { bash, say } from "./support/script.ts";
import { shareWindow } from "./support/shared-window.ts";

const skein = shareWindow();

const threadThatRuns = (title: string, command: string) =>
  skein.openThread("Claude Code", skein.model.on(title, [bash(command)], [say("Ran it.")]), { mode: "Full access" });

async function threadAction(name: string) {
  await skein.press("Thread actions");
  await skein.page.getByRole("menuitem", { name, exact: true }).click();
}

test("a thread starts from the chosen branch, and its branch follows the generated title", async () => {
  const project = await skein.openProject();
  skein.git(project, "switch", "-qc", "release");
  writeFiles(project, { "README.md": "# Released\n" });
  skein.git(project, "commit", "-qam", "Release");
  skein.git(project, "switch", "-q", "main");
  skein.model.title = "Mend the login form";
  await skein.choose("Base branch", "release");
  const folder = await skein.openThread("Claude Code", "Something is wrong when people sign in");
  expect([textAt(folder, "README.md"), textAt(project, "README.md")]).toEqual(["# Released\n", "# Shop\n"]);
  await expect(skein.threadRow("Mend the login form")).toBeVisible();
  await expect.poll(() => skein.git(folder, "branch", "--show-current")).toContain("mend-the-login-form");
  skein.model.title = "";
});

test("a thread in place changes the checkout itself", async () => {
  const project = await skein.openProject();
  await skein.choose("Where to work", "In place");
  expect(await threadThatRuns("Work right here", "echo here > here.txt")).toBe(project);
  expect(textAt(project, "here.txt")).toBe("here\n");
  expect(skein.git(project, "branch", "--format=%(refname:short)")).toBe("main");
  await expect(skein.turnEnd(1)).toContainText("here.txt");
});

test("the set-up script runs only once the project is trusted, with its output, its port and the included files", async () => {
  const setup = 'cat .env; echo "$SKEIN_PORT" > port.txt';
  const files = { "skein.json": JSON.stringify({ setup }), ".gitignore": ".env\n", ".worktreeinclude": ".env\n" };
  const project = skein.createRepository(files, "scripted");
  writeFiles(project, { ".env": "COLOUR=teal\n" });
  await skein.addProject(project);
  await expect(skein.dialog.getByRole("region", { name: "What would take effect" })).toContainText("skein.json");
  await skein.confirm("Not now");
  const untrusted = await skein.openThread("Claude Code", "Before trust");
  await expect(skein.timeline).toContainText("set-up script was not run");
  expect(textAt(untrusted, "port.txt")).toBeNull();

  await skein.press("New thread");
  await skein.press("Review");
  await skein.confirm("Trust project");
  const trusted = await skein.openThread("Claude Code", "After trust");
  await expect(skein.timeline).toContainText(/Set-up script.*COLOUR=teal/);
  await skein.page.locator("[data-folder]").click();
  await expect(skein.page.getByRole("dialog")).toContainText(`SKEIN_PORT${Number(textAt(trusted, "port.txt"))}`);
  await skein.page.keyboard.press("Escape");
});

test("an archived thread comes back as it was, and a delete says what is lost", async () => {
  const project = await skein.openProject({ ".gitignore": "*.local\n" });
  const command = "echo a > a.txt; git add a.txt; git commit -qm 'Add a'; echo b > b.txt; echo c > c.local";
  const folder = await threadThatRuns("Leave things about", command);
  writeFiles(folder, { "staged.txt": "mine\n" });
  skein.git(folder, "add", "staged.txt");
  const status = () => skein.git(folder, "status", "--short", "--branch", "--ignored");
  const before = status();
  await threadAction("Archive");
  await expect(skein.button("Unarchive")).toBeVisible();
  await expect.poll(() => existsSync(folder)).toBe(false);
  await skein.press("Unarchive");
  await expect(skein.composer).toBeVisible();
  expect([status(), textAt(folder, "b.txt"), textAt(folder, "c.local")]).toEqual([before, "b\n", "c\n"]);

  await threadAction("Delete");
  const lost = (name: string) => skein.dialog.getByRole("region", { name });
  await expect(lost("2 uncommitted files")).toHaveText(/(?=.*b\.txt).*staged\.txt/);
  await expect(lost("1 ignored path")).toContainText("c.local");
  await expect(lost("1 commit on no other branch")).toContainText("Add a");
  await skein.look("delete");
  await skein.confirm("Delete");
  await expect(skein.threadRow("Leave things about")).toBeHidden();
  expect(existsSync(folder)).toBe(false);
  expect(skein.git(project, "for-each-ref", "--format=%(refname)")).toBe("refs/heads/main");
});

test("a worktree that is gone is rebuilt from the last checkpoint", async () => {
  await skein.openProject();
  const folder = await threadThatRuns("Do some work", "echo work > work.txt");
  rmSync(folder, { recursive: true });
  await skein.composer.fill(skein.model.on("Carry on", [bash("echo more >> work.txt")]));
  await skein.composer.press("Enter");
  await expect(skein.button("Rebuild")).toBeVisible();
  await skein.press("Rebuild");
  await expect(skein.button("Rebuild")).toBeHidden();
  await expect(skein.page.getByRole("alert")).toBeHidden();
  await skein.press("Send");
  await expect(skein.turnEnd(2)).toBeVisible();
  expect(textAt(folder, "work.txt")).toBe("work\nmore\n");
});

test("a worktree and a repository that were moved are located", async () => {
  const project = await skein.openProject();
  const folder = await threadThatRuns("Get moving", "echo work > work.txt");
  for (const [index, [moved, button]] of [
    [folder, "Locate worktree"],
    [project, "Locate repository"],
  ].entries()) {
    renameSync(moved, `${moved}-moved`);
    await skein.composer.fill(skein.model.on(`After move ${index}`, [bash("git add -A && echo more >> work.txt")]));
    await skein.composer.press("Enter");
    await skein.willPick(`${moved}-moved`);
    await skein.press(button);
    await expect(skein.button(button)).toBeHidden();
    await skein.press("Send");
    await expect(skein.turnEnd(index + 2)).toBeVisible();
  }
  expect(textAt(`${folder}-moved`, "work.txt")).toBe("work\nmore\nmore\n");
});
