import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./support/command-test.ts";
import { gitIn } from "./support/command.ts";
import { startGitHub } from "./support/github.ts";
import { type Home, textAt, writeFiles } from "./support/home.ts";
import { bash, say } from "./support/script.ts";

function writeScript(folder: string, path: string, body: string) {
  writeFiles(folder, { [path]: `#!/bin/sh\n${body}\n` });
  chmodSync(join(folder, path), 0o755);
}

test("the window resolves a conflict, opens a pull request and lands", async ({ skein, model, home, repo, cli }) => {
  const github = await startGitHub();
  const git = (...args: string[]) => gitIn(home, repo, ...args);
  const remote = github.addRemote(home, repo);
  const page = await skein.launch({ env: github.env });
  const dialog = page.getByRole("dialog", { name: /^Land/ });
  const press = (name: string) => dialog.getByRole("button", { name, exact: true }).click();
  const open = () => page.getByRole("button", { name: "Land", exact: true }).click();
  const pick = (name: string) => press("More").then(() => page.getByRole("menuitem", { name, exact: true }).click());
  const start = (prompt: string, command: string) =>
    cli.json("run", model.on(prompt, [bash(command)]), "--agent", "claude", "--mode", "full");

  const { cwd } = await start("Add sales tax", "echo 'total = 1' > cart.js; mkdir src; seq 12 > src/tax.js");
  model.on("+++ b/src/tax.js", [say("Add sales tax to the total\n\nPrices were shown without it.")]);
  model.on("Resolve the conflicts with main", [bash("echo 'total = 3' > cart.js")]);
  writeFiles(repo, { "cart.js": "total = 2\n" });
  git("commit", "-qam", "Add shipping");
  await skein.threadRow("Add sales tax").click();
  await open();
  await expect(dialog).toContainText("Conflicts with main in:cart.js");
  await expect(dialog.getByRole("textbox")).toHaveValue(/^Add sales tax to the total\n/);
  await expect(dialog.getByRole("button", { name: "Land", exact: true })).toBeDisabled();
  await skein.look("land-conflict");
  await press("Ask the agent to resolve");
  await expect(skein.turnEnd(2)).toBeVisible();

  git("commit", "-q", "--allow-empty", "-m", "Release");
  writeScript(repo, ".git/hooks/pre-commit", "echo 'src/tax.js:3 Unexpected number'; exit 1");
  await open();
  await dialog.getByRole("textbox").fill("Charge sales tax");
  await skein.look("land-ready");
  await press("Update from base");
  await expect(dialog).toContainText("Updated from main.");
  await press("Land");
  await expect(dialog.getByRole("alert")).toContainText("Unexpected number");
  await expect(dialog.getByRole("textbox")).toHaveValue("Charge sales tax");
  await skein.look("land-hook");
  writeScript(repo, ".git/hooks/pre-commit", "");

  github.checks = [
    { __typename: "CheckRun", name: "Unit tests", status: "COMPLETED", conclusion: "SUCCESS" },
    { __typename: "CheckRun", name: "Build", status: "IN_PROGRESS" },
  ];
  await pick("Open a pull request");
  await expect(dialog.getByRole("region", { name: "Pull request" })).toHaveText(
    "Charge sales tax #1OpenBuildpendingUnit testspassed",
  );
  expect(gitIn(home, remote, "show", "skein/add-sales-tax:cart.js")).toBe("total = 3");
  await skein.look("land-pull-request");
  gitIn(home, cwd, "commit", "-q", "--amend", "-m", "Charge sales tax", "-m", "Reworded");
  await pick("Push");
  await press("Replace the thread's earlier commits");
  await expect(dialog).toContainText("Pushed skein/add-sales-tax to origin.");
  expect(gitIn(home, remote, "log", "-1", "--format=%b", "skein/add-sales-tax")).toBe("Reworded");
  await press("Land");
  await expect(dialog).toContainText("Landed on main");
  expect([git("log", "-1", "--format=%s"), textAt(repo, "cart.js")]).toEqual(["Charge sales tax", "total = 3\n"]);
  await skein.look("land-landed");

  writeFiles(cwd, { first: "1\n" });
  await start("Show discounts", "echo 2 > second");
  await pick("Land several threads");
  await dialog.getByRole("checkbox", { name: "Show discounts" }).check();
  await skein.look("land-several");
  await press("Land 2 threads");
  await expect(dialog).toContainText("Landed 2 threads.");
  expect(git("log", "-2", "--reverse", "--name-only", "--format=")).toBe("first\nsecond");
  await skein.look("land-several-landed");
  // The app's own traffic would go through this proxy too.
  expect(github.strays).toEqual([]);
  github.close();
  await skein.quit();
});

/** A check that fails unless `cart.js` holds `ok`. Each run adds a line to `check-runs`, then waits while `hold` exists. */
function addCheckScript(home: Home, repo: string) {
  const script = [
    `echo $$ >> '${home.root}/check-runs'`,
    "echo Testing the cart",
    `while [ -e '${home.root}/hold' ]; do sleep 0.1; done`,
    "grep -q ok cart.js || { echo 'cart.js: expected ok'; exit 3; }",
  ];
  writeFiles(repo, { "skein.json": '{"check": "sh check.sh"}', "check.sh": `${script.join("\n")}\n` });
  gitIn(home, repo, "add", "-A");
  gitIn(home, repo, "commit", "-qm", "Add a check");
  return {
    listProcessIds: () => (textAt(home.root, "check-runs") ?? "").split("\n").filter(Boolean).map(Number),
    pause: () => writeFiles(home.root, { hold: "" }),
    resume: () => rmSync(join(home.root, "hold")),
  };
}

test("the window checks before it lands, and a failure goes to the agent or is overridden @slow", async ({
  skein,
  model,
  home,
  repo,
  cli,
}) => {
  const checkScript = addCheckScript(home, repo);
  const git = (...args: string[]) => gitIn(home, repo, ...args);
  const page = await skein.launch();
  const dialog = page.getByRole("dialog");
  const checkCard = dialog.getByRole("region", { name: "Check", exact: true });
  const getButton = (name: string) => dialog.getByRole("button", { name, exact: true });
  const openDialog = () => page.getByRole("button", { name: "Land", exact: true }).click();
  const prompt = model.on("Round the total", [bash("echo wrong > cart.js")]);
  const { thread, cwd } = await cli.json("run", prompt, "--agent", "claude", "--mode", "full");
  await skein.threadRow("Round the total").click();
  await openDialog();
  await expect(checkCard).toContainText("Not trusted");
  await expect(getButton("Land")).toBeDisabled();
  await skein.look("land-untrusted");
  await getButton("Trust project").click();
  await page.getByRole("dialog", { name: "Trust shop?" }).getByRole("button", { name: "Trust project" }).click();

  checkScript.pause();
  await getButton("Land").click();
  await expect(checkCard).toContainText(/Running.*Testing the cart/s);
  await skein.look("land-checking");
  checkScript.resume();
  await expect(checkCard).toContainText(/Failed with exit code 3.*expected ok/s);
  expect(git("log", "-1", "--format=%s")).toBe("Add a check");
  await skein.look("land-check-failed");
  model.on("cart.js: expected ok", [bash("echo ok > cart.js")]);
  await getButton("Ask the agent to fix it").click();
  await expect(skein.turnEnd(2)).toContainText("cart.js");

  await cli.json("check", thread);
  await openDialog();
  await expect(checkCard).toContainText("Passed");
  await skein.look("land-check-passed");
  await getButton("Land").click();
  await expect(dialog).toContainText("Undo moves main back.");
  expect([textAt(repo, "cart.js"), checkScript.listProcessIds().length]).toEqual(["ok\n", 2]);
  await getButton("Done").click();

  git("commit", "-q", "--allow-empty", "-m", "Release");
  await openDialog();
  await expect(dialog).toContainText("Undo adds a revert commit");
  await skein.look("land-undo-later");
  await getButton("Undo landing").click();
  await expect(dialog).toContainText("with the revert commit");
  expect([git("log", "-1", "--format=%s", "main~1"), textAt(repo, "cart.js")]).toEqual([
    "Release",
    "export const total = 0;\n",
  ]);
  await skein.look("land-undone");

  writeFiles(cwd, { "cart.js": "wrong again\n" });
  await getButton("Land").click();
  await getButton("Land anyway").click();
  await expect(dialog).toContainText("Landed on main");
  expect([textAt(repo, "cart.js"), checkScript.listProcessIds().length]).toEqual(["wrong again\n", 3]);

  await test.step("an override in Land several covers one thread", async () => {
    writeFiles(cwd, { first: "1\n" });
    writeFiles((await cli.json("run", "Show discounts", "--agent", "claude")).cwd, { second: "2\n" });
    await getButton("More").click();
    await page.getByRole("menuitem", { name: "Land several threads" }).click();
    await dialog.getByRole("checkbox", { name: "Show discounts" }).check();
    await getButton("Land 2 threads").click();
    await expect(dialog.getByRole("alert")).toContainText("did not pass the check");
    await getButton("Land anyway").click();
    await expect(dialog.getByRole("alert")).toContainText(/^Landed 1 thread\. “Show discounts” did not pass/);
    expect([textAt(repo, "first"), textAt(repo, "second")]).toEqual(["1\n", null]);
    await skein.look("land-several-check-failed");
  });
  await skein.quit();
});

test("the command checks by default, stops on Ctrl+C, overrides explicitly and undoes", async ({ cli, home, repo }) => {
  const checkScript = addCheckScript(home, repo);
  const getBaseCommit = () => gitIn(home, repo, "rev-parse", "main");
  const initialCommit = getBaseCommit();
  const { thread, cwd } = await cli.json("run", "Nothing", "--agent", "claude");
  const land = (...args: string[]) => cli("land", thread, "-m", "Change the cart", ...args);
  writeFiles(cwd, { "cart.js": "wrong\n" });
  expect(await land()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("trust") });

  checkScript.pause();
  const landing = land("--trust");
  await expect.poll(checkScript.listProcessIds).toHaveLength(1);
  landing.kill("SIGINT");
  expect(await landing).toMatchObject({ exitCode: 130, stderr: expect.stringContaining("Stopped") });
  await expect(() => expect(() => process.kill(checkScript.listProcessIds()[0], 0)).toThrow("ESRCH")).toPass();
  checkScript.resume();

  expect(await land()).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/expected ok[^]*--no-check/) });
  expect((await land("--dry-run")).stdout).toContain("The check failed on these files");
  expect(getBaseCommit()).toBe(initialCommit);
  expect(await land("--no-check")).toMatchObject({ exitCode: 0 });
  expect((await land("--dry-run")).stdout).toContain("Undo moves main back.");
  expect((await land("--undo")).exitCode).toBe(2);
  expect(await cli.json("land", thread, "--undo")).toMatchObject({ kind: "undone", method: "reset", commit: null });
  expect([getBaseCommit(), textAt(cwd, "cart.js")]).toEqual([initialCommit, "wrong\n"]);
  expect((await cli("land", thread, "--undo")).exitCode).toBe(1);

  writeFiles(cwd, { "cart.js": "ok\n" });
  expect(await land("--check")).toMatchObject({ exitCode: 0 });
  expect(checkScript.listProcessIds()).toHaveLength(3);
  writeFiles(repo, { "cart.js": "ok, and edited on main\n" });
  gitIn(home, repo, "commit", "-qam", "Edit the cart");
  const conflict = await cli("land", thread, "--undo");
  expect(conflict).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/not undone.*\n {2}cart\.js\nRun git revert/),
  });
  expect(gitIn(home, repo, "log", "-1", "--format=%s")).toBe("Edit the cart");
});

test("the command lands threads in order, and stops at a conflict", async ({ cli, model, home, repo }) => {
  const threads = [];
  for (const total of [1, 2]) {
    const { thread, cwd } = await cli.json("run", `Total ${total}`, "--agent", "claude", "--mode", "full");
    writeFiles(cwd, { "cart.js": `${total}\n` });
    threads.push(thread);
  }
  const [, second] = threads;
  const stopped = await cli("land", ...threads);
  expect(stopped).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(/^Landed on main/) });
  expect(stopped.stderr).toMatch(new RegExp(`conflicts with main in:\n  cart.js\n.*\nNot landed: ${second}\n$`));
  expect((await cli("land", ...threads, "-m", "Both")).exitCode).toBe(2);

  model.on("Resolve the conflicts with main", [bash("echo 3 > cart.js")]);
  expect(await cli.json("update", second, "--resolve")).toMatchObject({ kind: "resolved" });
  const { commit } = await cli.json("land", second, "--strategy", "rebase", "-m", "-Three");
  expect([gitIn(home, repo, "log", "-1", "--format=%H %s"), textAt(repo, "cart.js")]).toEqual([
    `${commit} -Three`,
    "3\n",
  ]);
  expect(await cli("land", second)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("Nothing to land") });
});

test("the command commits, pushes, opens a pull request and lands on another branch", async ({ cli, home, repo }) => {
  const github = await startGitHub();
  const remote = github.addRemote(home, repo);
  Object.assign(home.env, github.env);
  gitIn(home, repo, "branch", "release");
  const { thread, cwd } = await cli.json("run", "Add tax", "--agent", "claude");
  writeFiles(cwd, { "tax.js": "1\n" });
  expect(await cli.json("land", thread, "--dry-run")).toMatchObject({ base: "main", files: [{ path: "tax.js" }] });
  await cli.json("commit", thread, "-m", "Charge tax");
  const { branch } = await cli.json("push", thread);
  expect(gitIn(home, remote, "log", "-1", "--format=%s", branch)).toBe("Charge tax");
  await cli.json("pr", thread, "--draft", "-m", "Charge tax");
  expect(await cli.json("pr", thread, "--status")).toMatchObject({ number: 1, title: "Charge tax", state: "draft" });
  await cli.json("land", thread, "--onto", "release", "-m", "Release tax");
  const subjects = ["release", "main"].map((name) => gitIn(home, repo, "log", "-1", "--format=%s", name));
  expect(subjects).toEqual(["Release tax", "Start"]);
  github.close();
});

test("an engine killed during a landing leaves it undone or whole @slow", async ({ cli, home, repo }) => {
  const { thread, cwd } = await cli.json("run", "Nothing", "--agent", "claude");
  const git = (...args: string[]) => gitIn(home, repo, ...args);
  const state = () => [repo, cwd].map((folder) => gitIn(home, folder, "status", "--porcelain=2", "--branch", "-uall"));
  writeFiles(repo, { moved: "1\n", ".git/info/attributes": "last filter=crash\n" });
  git("add", "moved");
  git("commit", "-qm", "Moved");
  writeFiles(repo, { mine: "1\n" });
  writeFiles(cwd, { "cart.js": "1\n", "deep/new": "1\n", last: "1\n" });
  const before = state();

  /** The script ends the engine and the git that runs it, as a power cut would. */
  async function crashIn(script: string) {
    writeScript(repo, script, `rm "$0"; kill -9 ${(await cli.json("doctor")).engine.pid} $PPID`);
    expect((await cli("land", thread, "-m", "Landed")).stderr).toContain("The engine stopped");
  }

  await crashIn(".git/hooks/pre-commit");
  await cli.json("list");
  expect([state(), textAt(cwd, "moved")]).toEqual([before, null]);

  git("config", "filter.crash.smudge", join(repo, ".git/crash"));
  await crashIn(".git/crash");
  expect(textAt(repo, "cart.js")).toBe("1\n");
  git("config", "--unset", "filter.crash.smudge");
  await cli.json("list");
  expect(state()).toEqual(before);

  await crashIn(".git/hooks/post-merge");
  await cli.json("list");
  expect([git("log", "-1", "--format=%s"), git("status", "--porcelain")]).toEqual(["Landed", "?? mine"]);
  expect(gitIn(home, cwd, "status", "--porcelain")).toBe("");
});
