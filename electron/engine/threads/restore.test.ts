import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../../../e2e/support/home.ts";
import { say, wait } from "../../../e2e/support/script.ts";
import { textOf, useEngine } from "../testing/harness.ts";

const t = useEngine();
const prompts = async (thread) => (await t.api.threads.turns({ thread })).map((turn) => turn.prompt.text);
const lines = (...changed) => Array.from({ length: 12 }, (_, index) => `${changed[index] ?? index}\n`).join("");

test("the preview names the user's own changes, and undo brings them back after a restart", async () => {
  const { thread, cwd } = await t.threadWith(await t.addProject(), ["echo 1 > one", "echo 2 > two"]);
  const [, second] = await prompts(thread);
  writeFiles(cwd, { "a.txt": "mine\n", notes: "mine too\n" });

  const preview = await t.api.checkpoints.previewRestore({ thread, turn: 1 });
  expect(preview.files.map(({ path, status, changedByUser }) => [path, status, changedByUser])).toEqual([
    ["a.txt", "modified", true],
    ["notes", "deleted", true],
    ["two", "deleted", false],
  ]);
  expect(preview).toMatchObject({ turnsSetAside: 1, rebuildsMemory: false });

  await t.api.checkpoints.restore({ thread, turn: 1 });
  expect([textOf(cwd, "a.txt"), existsSync(join(cwd, "notes"))]).toEqual(["a\n", false]);
  await t.restart();
  await t.api.checkpoints.undo({ thread });
  expect(["a.txt", "notes", "two"].map((file) => textOf(cwd, file))).toEqual(["mine\n", "mine too\n", "2\n"]);
  await t.say(thread, "What do you know?");
  expect(t.model.lastRequest().text).toContain(second);
  await expect(t.api.checkpoints.undo({ thread })).rejects.toThrow("nothing to undo");
});

test("undo sets aside the turns that ran after the restore, and can be undone in its turn", async () => {
  const { thread, cwd } = await t.threadWith(await t.addProject(), ["echo 1 > one", "echo 2 > two"]);
  const [first, second] = await prompts(thread);
  await t.api.checkpoints.restore({ thread, turn: 1 });
  const other = t.running("echo 3 > three");
  expect((await t.say(thread, other)).number).toBe(2);
  expect(t.model.lastRequest().text).not.toContain(second);
  writeFiles(cwd, { unrelated: "stays\n" });
  const present = () => ["two", "three", "unrelated"].filter((file) => existsSync(join(cwd, file)));

  const undone = await t.api.checkpoints.undo({ thread });
  expect([await prompts(thread), present()]).toEqual([
    [first, second],
    ["two", "unrelated"],
  ]);
  await t.say(thread, "Carry on");
  expect(t.model.lastRequest().text).toContain(second);
  expect(t.model.lastRequest().text).not.toContain(other);

  await t.api.checkpoints.undo({ thread, id: undone.id });
  expect([await prompts(thread), present()]).toEqual([
    [first, other],
    ["three", "unrelated"],
  ]);
  await t.api.checkpoints.undo({ thread });
  await t.say(thread, "And again");
  expect(await prompts(thread)).toEqual([first, second, "Carry on", "And again"]);
  expect(t.model.lastRequest().text).toContain("Carry on");
  expect(t.model.lastRequest().text).not.toContain(other);
});

test("undoing a redo brings back the edits that it wrote over, whichever of its entries is named", async () => {
  const { thread, cwd } = await t.threadWith(await t.addProject(), ["echo 1 > one"]);
  const restored = await t.api.checkpoints.restore({ thread, turn: 0 });
  let undone = await t.api.checkpoints.undo({ thread });
  for (const id of [undefined, restored.id]) {
    writeFiles(cwd, { one: `mine ${id}` });
    await t.api.checkpoints.undo({ thread, id: undone.id });
    expect(existsSync(join(cwd, "one"))).toBe(false);
    undone = await t.api.checkpoints.undo({ thread, id });
    expect(textOf(cwd, "one")).toBe(`mine ${id}`);
  }
  await expect(t.api.checkpoints.undo({ thread })).rejects.toThrow("nothing to undo");

  await t.api.checkpoints.restore({ thread, turn: 0 });
  writeFiles(cwd, { stray: "" });
  expect(await t.api.checkpoints.restore({ thread, turn: 0 })).toMatchObject({ fileCount: 1 });
});

test("files and conversation can each be restored alone", async () => {
  const { thread, cwd } = await t.threadWith(await t.addProject(), ["echo 1 > one", "echo 2 > two"]);
  await t.api.checkpoints.restore({ thread, turn: 0, scope: "conversation" });
  expect([await prompts(thread), textOf(cwd, "two")]).toEqual([[], "2\n"]);
  await t.api.checkpoints.undo({ thread });

  await t.api.checkpoints.restore({ thread, turn: 1, scope: "files" });
  expect([(await prompts(thread)).length, existsSync(join(cwd, "two"))]).toEqual([2, false]);
  await t.say(thread, "Where were we?");
  expect(t.model.lastRequest().text).toContain("put back earlier versions of these files: two");
});

test("a middle turn is reverted by merging, and a conflict changes nothing", async () => {
  const commands = ["sed -i 1s/0/first/ f", "sed -i s/^6$/second/ f; echo new > g", "sed -i 1s/first/third/ f"];
  const { thread, cwd } = await t.threadWith(await t.addProject({ f: lines() }), commands);
  await expect(t.api.checkpoints.revert({ thread, turn: 1 })).rejects.toThrow(/conflicts with this in:\n {2}f$/);
  expect((await t.view(thread)).state.restores).toEqual([]);

  await t.api.checkpoints.revert({ thread, turn: 2 });
  expect([textOf(cwd, "f"), existsSync(join(cwd, "g"))]).toEqual([lines("third"), false]);
  await t.say(thread, t.running("sed -i s/^11$/fourth/ f"));
  await t.api.checkpoints.undo({ thread });
  expect(textOf(cwd, "f")).toBe(lines("third").replace("6", "second").replace("11", "fourth"));
  expect(await prompts(thread)).toHaveLength(4);
});

test("what the user changes between two turns is in neither turn's diff", async () => {
  const { thread, cwd } = await t.threadWith(await t.addProject(), ["echo 1 > one"]);
  writeFiles(cwd, { pulled: "upstream\n" });
  t.git(cwd, "add", "pulled");
  t.git(cwd, "commit", "-qm", "Pulled");
  await t.say(thread, t.running("mv one two && rm a.txt && git add -A && git commit -qm Work"));
  const turns = await t.api.threads.turns({ thread });
  expect(turns.map((turn) => turn.files.map(({ status, path }) => `${status} ${path}`))).toEqual([
    ["added one"],
    ["deleted a.txt", "renamed two"],
  ]);
  const { files } = await t.api.checkpoints.previewRestore({ thread, turn: 1 });
  expect(files.filter((file) => file.changedByUser).map((file) => file.path)).toEqual(["pulled"]);
});

test("in a shared checkout, a restore keeps the other thread's files or refuses and names them", async () => {
  const project = await t.addProject();
  const ours = await t.threadWith(project, ["echo 1 > ours"], { inPlace: true });
  const theirs = await t.threadWith(project, ["echo 2 > theirs"], { inPlace: true });
  const { thread } = ours;
  expect((await t.api.checkpoints.previewRestore({ thread, turn: 0 })).keptForOthers).toEqual(["theirs"]);
  await t.api.checkpoints.restore({ thread, turn: 0 });
  expect([existsSync(join(project.path, "ours")), textOf(project.path, "theirs")]).toEqual([false, "2\n"]);
  await t.api.checkpoints.undo({ thread });

  await t.say(theirs.id, t.running("echo 3 >> ours"));
  await expect(t.api.checkpoints.restore({ thread, turn: 0 })).rejects.toThrow(/also changed:\n {2}ours$/);
  expect([textOf(project.path, "ours"), await prompts(thread)]).toEqual(["1\n3\n", [expect.any(String)]]);

  await t.api.threads.send({ thread: theirs.id, prompt: { text: t.model.on("Hold the folder", [wait()]) } });
  await expect(t.api.checkpoints.revert({ thread, turn: 1 })).rejects.toThrow("running a turn in the same folder");
  await expect(t.api.checkpoints.restore({ thread: theirs.id, turn: 1 })).rejects.toThrow("Stop it before you restore");
  await t.api.threads.stop({ thread: theirs.id });
});

test("where the agent cannot rewind, files and conversation stay in step and a digest rebuilds its memory", async () => {
  const { thread, cwd } = await t.threadWith(await t.addProject(), ["echo 1 > one"], { agent: "zcode" });
  await t.api.threads.send({ thread, prompt: { text: t.model.on("Stopped prompt", [say("Half an answer"), wait()]) } });
  await expect.poll(async () => (await t.view(thread)).turns.at(-1).items).not.toEqual([]);
  await t.api.threads.stop({ thread });
  const third = (await t.say(thread, t.running("echo 3 > three"))).prompt.text;

  expect(await t.api.checkpoints.restore({ thread, turn: 2 })).toMatchObject({ rebuildsMemory: true });
  const turn = await t.say(thread, t.model.on("Go on", [say("Going.")]));
  expect(existsSync(join(cwd, "three"))).toBe(false);
  expect(turn.items[0]).toMatchObject({ kind: "notice", text: expect.stringContaining("digest") });
  expect(t.model.lastRequest().text).toMatch(/echo 1 > one[^]*Stopped prompt[^]*Go on/);
  expect(t.model.lastRequest().text).not.toContain(third);
});

test("running a turn again keeps what the user changed before it, and can be undone", async () => {
  const { thread, cwd } = await t.threadWith(await t.addProject(), ["echo 1 > one"]);
  writeFileSync(join(cwd, "mine"), "mine\n");
  const old = (await t.say(thread, t.running("echo old > old"))).prompt.text;
  await t.api.threads.rerun({ thread, turn: 2, prompt: { text: t.running("echo new > new") } });
  await expect.poll(() => existsSync(join(cwd, "new"))).toBe(true);
  expect((await t.settled(thread)).number).toBe(2);
  expect(t.model.lastRequest().text).not.toContain(old);
  expect([textOf(cwd, "mine"), existsSync(join(cwd, "old"))]).toEqual(["mine\n", false]);
  await t.api.checkpoints.undo({ thread });
  expect([textOf(cwd, "old"), existsSync(join(cwd, "new"))]).toEqual(["old\n", false]);
});

test.each(["claude", "zcode"])("a fork to %s has that turn's files, commits and conversation", async (agent) => {
  const commands = ["echo 1 > one && git add one && git commit -qm One && echo 2 > two", "echo 3 > three"];
  const source = await t.threadWith(await t.addProject(), commands);
  const [first, second] = await prompts(source.id);
  const fork = await t.api.threads.fork({ thread: source.id, turn: 1, agent });
  await t.api.threads.delete({ thread: source.id });
  expect([t.git(fork.cwd, "log", "-1", "--format=%s"), t.git(fork.cwd, "status", "-s")]).toEqual(["One", "?? two"]);

  await t.say(fork.id, t.running("echo 4 > four"));
  expect(t.model.lastRequest().text).toContain(first);
  expect(t.model.lastRequest().text).not.toContain(second);
  expect(textOf(fork.cwd, "four")).toBe("4\n");
  await t.api.checkpoints.restore({ thread: fork.id, turn: 0 });
  expect(existsSync(join(fork.cwd, "one"))).toBe(false);
});

test("pruning drops old checkpoints but keeps the first and the latest", async () => {
  const project = await t.addProject();
  const big = "head -c 500000 /dev/urandom > big";
  const { thread, cwd } = await t.threadWith(project, [big, big, "echo small > big"]);
  const before = await t.api.projects.storage({ project: project.id });
  expect(before.checkpointBytes).toBeGreaterThan(1_000_000);
  expect(await t.api.projects.prune({ project: project.id, olderThanDays: 1 })).toEqual({ checkpoints: 0 });
  await t.api.projects.prune({ project: project.id, olderThanDays: 0 });
  expect((await t.api.projects.storage({ project: project.id })).checkpointBytes).toBeLessThan(700_000);

  await expect(t.api.checkpoints.restore({ thread, turn: 1 })).rejects.toThrow("It was pruned");
  t.git(project.path, "gc", "-q", "--prune=now");
  await t.api.checkpoints.revert({ thread, turn: 3 });
  await t.api.checkpoints.undo({ thread });
  await t.api.checkpoints.restore({ thread, turn: 0 });
  await t.api.checkpoints.undo({ thread });
  expect(textOf(cwd, "big")).toBe("small\n");
  t.git(project.path, "fsck", "--strict");
});
