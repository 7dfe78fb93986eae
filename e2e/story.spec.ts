import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { commandIn } from "./support/command.ts";
import { textAt, writeFiles } from "./support/home.ts";
import { bash, edit, read, say, think, wait, write } from "./support/script.ts";
import { expect, test } from "./support/window.ts";

const cart = "export function total(items) {\n  return items.reduce((sum, item) => sum + item.price, 0);\n}\n";
// ZCode holds back the later pieces of a text while the stream stalls.
const whole = { chunks: 1 };
const agents = ["ZCode", "Claude Code"];

test("two agents work side by side, and a restore and a restart keep files and memory right", async ({
  skein,
  model,
}) => {
  const repository = skein.createRepository({ "cart.js": cart });
  const folders = new Map<string, string>();
  const file = (agent: string, name: string) => join(folders.get(agent), name);
  const title = (agent: string) => `Fix the total with ${agent}`;
  let page = await skein.launch();

  async function open(agent: string) {
    await skein.threadRow(title(agent)).click();
    await expect(page.getByRole("heading", { name: title(agent) })).toBeVisible();
  }

  await test.step("start a thread with each agent, both running at once", async () => {
    await skein.addProject(repository);
    const bothRunning = Promise.withResolvers();
    for (const agent of agents) {
      model.on(
        title(agent),
        [
          think("The quantity may be missing."),
          say("I will read the cart.", whole),
          wait(bothRunning.promise),
          read("cart.js"),
        ],
        () => [
          say("It ignores the quantity."),
          edit(file(agent, "cart.js"), "item.price", "item.price * item.quantity"),
        ],
        [bash("touch denied.txt")],
        [say("The total is **fixed**. <img src=x onerror=alert(1)> ![chart](https://example.invalid/chart.png)")],
      );
      await skein.startThread(agent, title(agent), { mode: "Ask" });
      folders.set(agent, await skein.threadFolder());
      await expect(skein.timeline).toContainText("I will read the cart.");
    }
    for (const agent of agents) await expect(skein.threadRow(title(agent))).toContainText("Running");
    const branches = [repository, ...folders.values()].map((folder) => skein.git(folder, "branch", "--show-current"));
    expect(new Set(branches).size).toBe(3);
    bothRunning.resolve(null);
  });

  for (const agent of agents) {
    await test.step(`${agent}: approve an edit, deny a command, and read the diff`, async () => {
      await expect(skein.threadRow(title(agent))).toContainText("Waiting");
      await open(agent);
      const approval = page.getByRole("form", { name: "Approval" });
      await expect(approval).toContainText("Edit cart.js?");
      await expect(approval.getByText("quantity")).toBeVisible();
      expect(readFileSync(file(agent, "cart.js"), "utf8")).toBe(cart);
      await approval.getByRole("button", { name: "Allow once" }).click();

      await expect(approval).toContainText("touch denied.txt");
      await expect(page.getByText("touch denied.txt")).toHaveCount(1);
      await approval.getByRole("textbox").fill("No stray files");
      await approval.getByRole("button", { name: "Deny" }).click();

      await expect(skein.turnEnd(1)).toContainText("1 file changed");
      await expect(skein.timeline).toContainText(
        /Thought.*I will read the cart.*Read.*cart\.js.*It ignores the quantity.*Edit.*cart\.js.*Denied.*The total is fixed\. <img src=x/s,
      );
      await expect(skein.timeline.locator("img")).toHaveCount(0);
      expect(model.lastRequest(title(agent)).text).toContain("No stray files");
      expect(existsSync(file(agent, "denied.txt"))).toBe(false);

      await skein.turnEnd(1).getByRole("button", { name: "cart.js" }).click();
      const review = page.getByRole("complementary", { name: "Review" });
      await expect(review.getByText("item.price * item.quantity")).toBeVisible();
      const colorOf = (text: string) =>
        review
          .getByText(text, { exact: true })
          .first()
          .evaluate((node) => getComputedStyle(node).color);
      await expect.poll(async () => (await colorOf("return")) !== (await colorOf("reduce"))).toBe(true);
    });

    await test.step(`${agent}: make a second turn, and stop a third`, async () => {
      await skein.choose("Mode", "Edit");
      await expect(page.getByRole("combobox", { name: "Mode", exact: true })).toHaveText("Edit");
      await skein.send(
        model.on(`Add notes with ${agent}`, [write(file(agent, "notes.md"), "Notes\n")], [say("Noted.")]),
      );
      await expect(skein.turnEnd(2)).toContainText("notes.md");
      await skein.send(model.on(`Ramble with ${agent}`, [say("To begin with", whole), wait()]));
      await expect(skein.timeline).toContainText("To begin with");
      await page.getByRole("button", { name: "Stop", exact: true }).click();
      await expect(skein.turnEnd(3)).toContainText("Stopped");
      await expect(skein.timeline.getByRole("alert")).toHaveCount(0);
    });

    await test.step(`${agent}: restore the first turn`, async () => {
      writeFiles(folders.get(agent), { "mine.txt": "by hand\n" });
      await page.getByRole("button", { name: "Restore to turn 1" }).click();
      const dialog = page.getByRole("dialog", { name: "Restore to turn 1" });
      await expect(dialog).toContainText(/mine\.txtChanged by you.*notes\.md/);
      await dialog.getByRole("button", { name: "Restore" }).click();
      await expect(page.getByRole("button", { name: "Undo" })).toBeVisible();
      await expect(skein.turnEnd(2)).toBeHidden();
      expect(skein.git(folders.get(agent), "status", "--short")).toBe(" M cart.js");
      await skein.composer.fill(`What do you recall, ${agent}?`);
    });
  }

  page = await skein.relaunch();

  for (const agent of agents) {
    await test.step(`${agent}: carry on after a restart, knowing only the first turn`, async () => {
      await open(agent);
      await expect(skein.turnEnd(1)).toContainText("cart.js");
      await expect(page.getByRole("button", { name: "Undo" })).toBeVisible();
      await expect(skein.composer).toHaveValue(`What do you recall, ${agent}?`);
      await skein.composer.press("Enter");
      await expect(skein.turnEnd(2)).toBeVisible();
      const memory = model.lastRequest(`What do you recall, ${agent}?`).text;
      expect(memory).toContain("It ignores the quantity.");
      expect(memory).not.toMatch(/Add notes|Ramble/);
    });
  }

  await test.step("undo the restore, which brings back the hand-made file too", async () => {
    await page.getByRole("button", { name: "Restore history" }).click();
    await page.getByRole("button", { name: "Undo" }).click();
    await expect(skein.turnEnd(3)).toContainText("Stopped");
    expect(readFileSync(file(agents.at(-1), "mine.txt"), "utf8")).toBe("by hand\n");
    expect(skein.git(repository, "status", "--short")).toBe("");
  });
});

test("after the agent rebases and the user restores, a checked landing and its undo keep the base's work", async ({
  skein,
  model,
}) => {
  // It passes only on the merged result, which has a file from the base and one from the thread.
  const repository = skein.createRepository({ "cart.js": cart, "skein.json": '{"check": "cat base.txt tax.txt"}' });
  const git = (...args: string[]) => skein.git(repository, ...args);
  const cli = commandIn(skein.home, repository);
  const page = await skein.launch();
  const dialog = page.getByRole("dialog");
  const clickButton = (name: string, parent = page.locator("body")) =>
    parent.getByRole("button", { name, exact: true }).click();
  await skein.addProject(repository);
  await clickButton("Trust project");

  for (const agent of agents) {
    await test.step(agent, async () => {
      await skein.startThread(agent, model.on(`Add tax with ${agent}`, [bash("echo 1 > tax.txt")]), {
        mode: "Full access",
      });
      await expect(skein.turnEnd(1)).toContainText("tax.txt");
      const directory = await skein.threadFolder();
      writeFiles(repository, { "base.txt": `${agent}\n`, "cart.js": `// Before ${agent}\n${cart}` });
      git("add", "-A");
      git("commit", "-qm", "Move the base");
      const baseCommit = git("rev-parse", "main");

      const rebase = "echo 2 > oops.txt && git add -A && git commit -m wip && git rebase main";
      await skein.send(model.on(`Rebase with ${agent}`, [bash(rebase)]));
      await expect(skein.turnEnd(2)).toBeVisible();
      expect(skein.git(directory, "rev-parse", "HEAD~1")).toBe(baseCommit);
      const diff = await cli.json("diff", (await cli.json("list"))[0].id);
      expect(diff.map(({ path }) => path)).toEqual(["oops.txt", "tax.txt"]);

      await clickButton("Restore to turn 1");
      await expect(dialog).toContainText(/base\.txtFrom main.*cart\.jsFrom main.*oops\.txt/);
      await expect(dialog).not.toContainText("Changed by you");
      await skein.look("restore-base");
      await clickButton("Restore", dialog);
      await expect(skein.turnEnd(2)).toBeHidden();

      await clickButton("Land");
      await expect(dialog.getByRole("region", { name: "1 file", exact: true })).toContainText("tax.txt");
      await expect(dialog.getByRole("region", { name: "Check", exact: true })).toContainText("Runs before landing");
      await skein.look("land-check");
      await clickButton("Land", dialog);
      await expect(dialog).toContainText("Undo moves main back.");
      expect(git("diff", "--name-status", baseCommit, "main")).toBe("A\ttax.txt");

      await clickButton("Undo landing");
      await expect(dialog.getByRole("region", { name: "1 file", exact: true })).toContainText("tax.txt");
      expect([git("rev-parse", "main"), git("status", "--short")]).toEqual([baseCommit, ""]);
      expect([textAt(directory, "tax.txt"), textAt(repository, "tax.txt")]).toEqual(["1\n", null]);
      await clickButton("Done", dialog);
    });
  }
});

test("the conversation follows a streaming answer until the user scrolls up", async ({ skein, model }) => {
  const page = await skein.launch();
  const lines = (name: string) => Array.from({ length: 60 }, (_, index) => `${name} ${index + 1}`).join("\n\n");
  const scrolledUp = Promise.withResolvers();
  const answer = [say(lines("Early"), { chunks: 30, delayMs: 10 }), wait(scrolledUp.promise), say(lines("Late"))];
  await skein.addProject(skein.createRepository());
  await skein.startThread("Claude Code", model.on("Count", answer));
  await expect(page.getByText("Early 60")).toBeInViewport();

  await skein.timeline.hover();
  await page.mouse.wheel(0, -10_000);
  await expect(page.getByText("Early 1", { exact: true })).toBeInViewport();
  scrolledUp.resolve(null);
  await expect(skein.threadRow("Count")).not.toContainText("Running");
  await expect(page.getByText("Early 1", { exact: true })).toBeInViewport();

  await page.getByRole("button", { name: "Jump to the latest" }).click();
  await expect(skein.turnEnd(1)).toBeInViewport();
});
