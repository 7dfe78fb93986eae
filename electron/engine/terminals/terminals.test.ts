import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isAlive, readPid } from "../agents/testing/processes.ts";
import { appendTurn, setLastTurn } from "../store/turns.ts";
import { textOf, useEngine } from "../testing/harness.ts";

const it = useEngine();

async function newThread(files?: Record<string, string>) {
  const project = await it.addProject(files);
  return { project, ...(await it.threadWith(project, ["true"])) };
}

async function open(thread: string, action?: string) {
  const input = { thread, terminal: await it.api.terminals.open({ thread, action }) };
  const read = () => it.api.terminals.read(input);
  return {
    input,
    read,
    type: (text: string) => it.api.terminals.write({ ...input, text }),
    shows: (text: string) => expect.poll(async () => (await read()).text).toContain(text),
  };
}

test("a shell has the thread's folder, port and size, bounds its output and outlasts a long paste", async () => {
  const { thread, cwd, port } = await newThread();
  const shell = await open(thread);
  await it.api.terminals.resize({ ...shell.input, cols: 101, rows: 33 });
  await shell.type('echo "$PWD $SKEIN_PORT $(stty size) 你好"\r');
  await shell.shows(`${cwd} ${port} 33 101 你好`);

  await shell.type("seq 300000\r");
  await shell.shows("\n300000\r");
  const { text, skipped } = await shell.read();
  expect(skipped).toBe(true);
  expect(text.length).toBeLessThanOrEqual(512 * 1024);

  await shell.type("echo ready-$?; cat > pasted.txt\r");
  await shell.shows("ready-0");
  const paste = `${"é".repeat(99)}\n`.repeat(2000);
  await shell.type(`${paste}\x04`);
  await expect.poll(() => existsSync(join(cwd, "pasted.txt")) && textOf(cwd, "pasted.txt") === paste).toBe(true);
  await shell.type("exit\r");
  await expect.poll(shell.read).toBeNull();
});

test("what a terminal started ends on close, archive, delete and quit", async () => {
  const { thread, cwd, project } = await newThread();
  const other = await it.threadWith(project, ["true"]);
  const endings = [
    [thread, cwd, (input) => it.api.terminals.close(input)],
    [thread, cwd, () => it.api.threads.archive({ thread })],
    [other.thread, other.cwd, () => it.restart()],
    [other.thread, other.cwd, () => it.api.threads.delete({ thread: other.thread })],
  ] as const;
  for (const [index, [id, folder, end]] of endings.entries()) {
    const shell = await open(id);
    await shell.type(`env -i nohup sleep 600 & echo $! > a${index}; echo $$ > b${index}; sleep 600\r`);
    const pids = await Promise.all(["a", "b"].map((name) => readPid(join(folder, name + index))));
    expect(pids.filter(isAlive)).toEqual(pids);
    await end(shell.input);
    expect(pids.filter(isAlive)).toEqual([]);
  }
  await expect(open(thread)).rejects.toThrow("is archived");
});

test("an action needs trust, runs once at a time and comes from the user's checkout", async () => {
  const file = (command: string) => JSON.stringify({ actions: [{ name: "dev", command }] });
  const { thread, cwd, project } = await newThread({ "skein.json": file("read word; echo got-$word; exit 3") });
  await expect(open(thread, "dev")).rejects.toThrow("until you trust");
  await it.api.projects.trust({ project: project.id, trusted: true });
  await expect(open(thread, "nothing")).rejects.toThrow('no action "nothing"');
  writeFileSync(join(cwd, "skein.json"), file("echo the agent's"));

  const [first, second] = await Promise.all([open(thread, "dev"), open(thread, "dev")]);
  expect(second.input).toEqual(first.input);
  await first.type("it\r");
  await first.shows("exit code 3");
  await first.shows("got-it");
  const { terminal } = (await open(thread, "dev")).input;
  expect((await it.view(thread)).state.terminals).toEqual([{ id: terminal, title: "dev", action: true }]);
});

test("the editor gets a whole path as one argument, and only one inside the worktree", async () => {
  const name = "-a $(touch ran) b.sh";
  const { thread, cwd } = await newThread({ [name]: "touch ran\n" });
  const [program, log] = [join(it.home.path, "code"), join(it.home.path, "opened")];
  await it.api.app.updateSettings({ editor: program });
  await expect(it.api.editor.open({ thread })).rejects.toThrow("was not found");
  writeFileSync(program, `#!/bin/sh\nprintf '%s|' "$@" > ${log}\n`, { mode: 0o755 });
  await it.api.editor.open({ thread, path: name, line: 7 });
  await expect.poll(() => existsSync(log) && textOf(log)).toBe(`--goto|${join(cwd, name)}:7|`);
  expect(await it.api.editor.canOpen({ thread, path: "missing.ts" })).toBe(false);
  await expect(it.api.editor.open({ thread, path: program })).rejects.toThrow("not in the thread's folder");
});

test("usage counts set-aside turns and not inherited ones, by local day", async () => {
  const { thread } = await newThread();
  const today = new Date().setHours(0, 0, 0, 0);
  const usage = { inputTokens: 100, cachedTokens: 40, outputTokens: 7 };
  const header = { origin: "user", prompt: { text: "", images: [] }, status: "completed", files: [], uncovered: [] };
  const add = (turn: object) => appendTurn(it.engine.db, thread, { ...header, agent: "x", model: "m", usage, ...turn });
  const kept = add({ startedAt: today - 1 });
  add({ startedAt: today });
  add({ startedAt: today, usage: { ...usage, costUsd: 0.5 } });
  add({ startedAt: today, inherited: true });
  setLastTurn(it.engine.db, thread, kept.id);
  const days = await it.api.usage.byDay({ days: 3 });
  expect(days.map(({ models }) => models.filter(({ agent }) => agent === "x"))).toEqual([
    [],
    [{ agent: "x", model: "m", turns: 1, ...usage }],
    [{ agent: "x", model: "m", turns: 2, inputTokens: 200, cachedTokens: 80, outputTokens: 14, costUsd: 0.5 }],
  ]);
});
