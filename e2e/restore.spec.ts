import { expect, test } from "@playwright/test";
import { textAt, writeFiles } from "./support/home.ts";
import { bash, fail, say, wait } from "./support/script.ts";
import { shareWindow } from "./support/shared-window.ts";

const skein = shareWindow();
const does = (command: string) => [[bash(command)], [say("Changed.")]];

/** Turn 1 writes `one` to cart.txt. Turn 2 makes that `two`, and adds tax.txt. */
async function twoTurns(agent = "Claude Code") {
  await skein.openProject({ "cart.txt": "zero\n", "notes.txt": "none\n" });
  const first = skein.model.on("Write one", ...does("echo one > cart.txt"));
  const folder = await skein.openThread(agent, first, { mode: "Full access" });
  await skein.runTurn(2, "Write two", ...does("echo two > cart.txt; echo tax > tax.txt"));
  return { folder, files: () => ["cart.txt", "tax.txt"].map((name) => textAt(folder, name)) };
}

async function remembersSecondTurn(number: number) {
  const prompt = `What do you recall, ${crypto.randomUUID()}?`;
  await skein.runTurn(number, prompt, [say("This much.")]);
  const { text } = skein.model.lastRequest(prompt);
  expect(text).toContain("Write one");
  return text.includes("Write two");
}

test("a restore marks the user's own changes, and is undone after a restart", async () => {
  const { folder, files } = await twoTurns();
  writeFiles(folder, { "notes.txt": "mine\n", "idea.txt": "new\n" });
  await skein.press("Restore to turn 1");
  const listed = skein.dialog.getByRole("region", { name: "4 files will change" });
  await expect(listed).toHaveText(/idea\.txtChanged by you.*notes\.txtChanged by you.*cart\.txt.*tax\.txt/);
  await expect(listed.getByText("Changed by you")).toHaveCount(2);
  await skein.look("restore");
  await skein.confirm("Restore");
  await expect(skein.turnEnd(2)).toBeHidden();
  expect([...files(), textAt(folder, "notes.txt"), textAt(folder, "idea.txt")]).toEqual([
    "one\n",
    null,
    "none\n",
    null,
  ]);

  await skein.relaunch();
  await skein.press("Undo");
  await expect(skein.turnEnd(2)).toBeVisible();
  expect(files()).toEqual(["two\n", "tax\n"]);
  expect([textAt(folder, "notes.txt"), textAt(folder, "idea.txt")]).toEqual(["mine\n", "new\n"]);
  expect(await remembersSecondTurn(3)).toBe(true);
});

test("the delete dialog lists work that only the undo history holds", async () => {
  await skein.openProject();
  writeFiles(await skein.openThread("Claude Code", "Change nothing"), { "idea.txt": "By hand\n" });
  await skein.press("Restore to before turn 1");
  await skein.confirm("Restore");
  await skein.threadRow("Change nothing").click({ button: "right" });
  await skein.page.getByRole("menuitem", { name: "Delete" }).click();
  const undoOnlyFiles = skein.dialog.getByRole("region", { name: "1 file that only the undo history holds" });
  await expect(undoOnlyFiles).toContainText("idea.txt");
  await skein.confirm("Cancel");
});

test("the files and the conversation can each be restored alone", async () => {
  const { files } = await twoTurns();
  await skein.press("Restore to turn 1");
  await skein.dialog.getByRole("radio", { name: "Files only" }).check();
  await expect(skein.dialog).toContainText("The conversation stays as it is.");
  await skein.confirm("Restore");
  expect(files()).toEqual(["one\n", null]);
  expect(await remembersSecondTurn(3)).toBe(true);
  await skein.press("Restore history");
  await skein.press("Undo");
  await expect.poll(files).toEqual(["two\n", "tax\n"]);
  await skein.page.keyboard.press("Escape");

  await skein.press("Restore to turn 1");
  await skein.dialog.getByRole("radio", { name: "Conversation only" }).check();
  await expect(skein.dialog).toContainText("No file changes. 2 turns will be set aside");
  await skein.confirm("Restore");
  await expect(skein.turnEnd(2)).toBeHidden();
  expect(await remembersSecondTurn(2)).toBe(false);
  expect(files()).toEqual(["two\n", "tax\n"]);
});

test("a revert keeps later turns, and on a conflict names the file and changes nothing", async () => {
  const { folder, files } = await twoTurns();
  await skein.runTurn(3, "Take notes", ...does("echo later > notes.txt"));
  await skein.press("Revert this turn's changes", skein.turnEnd(1));
  await skein.press("Revert", skein.dialog);
  await expect(skein.dialog.getByRole("alert")).toHaveText(/Nothing was changed.*cart\.txt/s);
  expect(files()).toEqual(["two\n", "tax\n"]);
  await skein.confirm("Cancel");

  await skein.press("Revert this turn's changes", skein.turnEnd(2));
  await skein.confirm("Revert");
  expect([...files(), textAt(folder, "notes.txt")]).toEqual(["one\n", null, "later\n"]);
  await expect(skein.turnEnd(3)).toBeVisible();
  await skein.press("Undo");
  await expect.poll(files).toEqual(["two\n", "tax\n"]);
  await skein.press("Redo");
  await expect.poll(files).toEqual(["one\n", null]);
});

test("a retry and an edited prompt take back the turns' changes and keep the user's edits", async () => {
  const { folder, files } = await twoTurns();
  writeFiles(folder, { "notes.txt": "mine\n" });
  skein.model.on("Write two", [bash("echo again >> cart.txt")], [say("Second try.")]);
  await skein.press("Retry", skein.turnEnd(2));
  await expect(skein.dialog.getByRole("region", { name: "2 files will change" })).toHaveText(/cart\.txt.*tax\.txt/);
  await expect(skein.dialog.getByRole("region", { name: "Other changes that stay" })).toContainText("notes.txt");
  await skein.look("retry");
  await skein.confirm("Run again");
  await expect(skein.timeline).toContainText("Second try.");
  await expect(skein.turnEnd(2)).toBeVisible();
  expect([...files(), textAt(folder, "notes.txt")]).toEqual(["one\nagain\n", null, "mine\n"]);

  await skein.button("Edit prompt").first().click();
  await skein.dialog.getByLabel("Prompt").fill(skein.model.on("Append instead", ...does("echo more >> cart.txt")));
  await skein.confirm("Run again");
  await expect.poll(() => textAt(folder, "cart.txt")).toBe("zero\nmore\n");
  await expect(skein.turnEnd(1)).toBeVisible();
  await expect(skein.turnEnd(2)).toBeHidden();
  expect(skein.model.lastRequest("Append instead").text).not.toContain("Write one");
  expect(textAt(folder, "notes.txt")).toBe("mine\n");
});

test("after a failure or a stop Continue keeps the work, and Retry asks before it discards an edit", async () => {
  await skein.openProject({ "cart.txt": "zero\n" });
  const prompt = skein.model.on("Fail halfway", [bash("echo half > cart.txt")], [fail(400, "Quota exhausted")]);
  const directory = await skein.openThread("Claude Code", prompt, { mode: "Full access" });
  await expect(skein.turnEnd(1).getByRole("alert").getByRole("button")).toHaveText(["Retry", "Continue"]);
  await skein.look("turn-failed");
  skein.model.on("Continue", [bash("echo whole >> cart.txt")], [say("Nearly there", { chunks: 1 }), wait()]);
  await skein.press("Continue");
  await expect(skein.timeline).toContainText("Nearly there");
  await skein.press("Stop");
  await expect(skein.button("Continue", skein.turnEnd(2))).toBeVisible();
  await expect(skein.button("Continue")).toHaveCount(1);
  expect(textAt(directory, "cart.txt")).toBe("half\nwhole\n");
  await skein.look("turn-stopped");

  writeFiles(directory, { "cart.txt": "half\nmine\n" });
  skein.model.on("Continue", [say("Nothing more to do.")]);
  await skein.press("Retry", skein.turnEnd(2));
  const discardedEdits = skein.dialog.getByRole("region", { name: "Your edits that would be discarded" });
  await expect(discardedEdits).toContainText("cart.txt");
  await skein.look("retry-conflict");
  expect(textAt(directory, "cart.txt")).toBe("half\nmine\n");
  await skein.confirm("Discard my edits and run again");
  await expect(skein.timeline).toContainText("Nothing more to do.");
  await expect(skein.turnEnd(2)).toBeVisible();
  expect(textAt(directory, "cart.txt")).toBe("half\n");
  await skein.press("Restore history");
  await skein.press("Undo");
  await expect.poll(() => textAt(directory, "cart.txt")).toBe("half\nmine\n");
  await skein.page.keyboard.press("Escape");
});

test("a fork gets a worktree with that turn's files, and the memory up to there, for either agent", async () => {
  const { folder, files } = await twoTurns("ZCode");
  await skein.press("Fork from here", skein.turnEnd(1));
  await skein.page.getByRole("menuitem", { name: "Fork with ZCode" }).click();
  await expect(skein.page.getByRole("heading", { name: "Write one (fork)" })).toBeVisible();
  const fork = await skein.threadFolder();
  expect([textAt(fork, "cart.txt"), textAt(fork, "tax.txt")]).toEqual(["one\n", null]);
  await skein.runTurn(2, "Mark the fork", ...does("echo here > fork.txt"));
  expect(await remembersSecondTurn(3)).toBe(false);
  expect([textAt(fork, "fork.txt"), textAt(folder, "fork.txt"), ...files()]).toEqual([
    "here\n",
    null,
    "two\n",
    "tax\n",
  ]);

  await skein.press("Fork from here", skein.turnEnd(2));
  await skein.page.getByRole("menuitem", { name: "Fork with Claude Code" }).click();
  await expect(skein.turnEnd(3)).toBeHidden();
  await skein.runTurn(3, "Take it from here");
  expect(textAt(await skein.threadFolder(), "fork.txt")).toBe("here\n");
  const { text, headers } = skein.model.lastRequest("Take it from here");
  expect([text.includes("Mark the fork"), headers["user-agent"]]).toEqual([true, expect.stringContaining("claude")]);
});
