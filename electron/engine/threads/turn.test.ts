import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { limits } from "#shared/limits.ts";
import { bash, fail, say, wait, write } from "../../../e2e/support/script.ts";
import type { AgentDefinition, SessionOptions } from "../agents/agent.ts";
import { textOf, useEngine } from "../testing/harness.ts";

/** For what no real agent does on request: it ignores stop, and says only what a test makes it say. */
const sessions: (SessionOptions & { isClosed?: boolean })[] = [];
const stubborn: AgentDefinition = {
  id: "stubborn",
  name: "Stubborn",
  homepage: "",
  capabilities: {},
  connectionForms: [],
  trustFiles: [],
  load: async () => ({
    probe: async () => ({ version: "1", path: "", problem: null, models: [], connections: [] }),
    async open(options) {
      return {
        send: async () => void sessions.push(options),
        stop: () => new Promise(() => {}),
        close: async () => void (options.isClosed = true),
      };
    },
    dispose: async () => {},
  }),
};

const t = useEngine([stubborn]);

async function startStubborn() {
  const count = sessions.length;
  const { id: thread } = await t.start(await t.addProject(), "Hello", { agent: "stubborn" });
  await expect.poll(() => sessions.length).toBe(count + 1);
  return { thread, session: sessions.at(-1) };
}

test("edit mode lets edits inside the folder pass, and asks for any that leads out of it, into .git or to a script", async () => {
  const project = await t.addProject();
  const { thread, cwd } = await t.threadWith(project, ["true"], { inPlace: true });
  symlinkSync(t.home.path, join(cwd, "out"));
  symlinkSync(join(t.home.path, "nowhere"), join(cwd, "dangling"));
  await t.api.threads.update({ thread, mode: "edit" });
  await t.say(thread, t.model.on("Write inside", [write("new/inside", "yes")]));
  expect(textOf(cwd, "new/inside")).toBe("yes");

  await t.api.projects.trust({ project: project.id, trusted: true });
  for (const path of [
    ".claude/settings.json",
    "skein.json",
    "../outside",
    "out/linked",
    ".git/hooks/pre-commit",
    "new/../.GIT/x",
  ]) {
    await t.api.threads.send({ thread, prompt: { text: t.model.on(`Write to ${path}`, [write(path, "no")]) } });
    const { id } = await t.openRequest(thread);
    await t.api.threads.answer({ thread, item: id, answer: { kind: "deny", reason: `Not ${path}` } });
    await t.settled(thread);
    expect(t.model.lastRequest().text).toContain(`Not ${path}`);
    expect(existsSync(join(cwd, path))).toBe(false);
  }
});

test("always covers exactly what it showed, outlasts a restart and can be revoked", async () => {
  const text = t.model.on("Touch twice", [bash("touch x")], [bash("touch x")], [bash("touch y")]);
  const { id: thread } = await t.start(await t.addProject(), text, { mode: "ask" });
  const first = await t.openRequest(thread);
  expect(first.request.grant).toBe("Run touch x");
  await t.api.threads.answer({ thread, item: first.id, answer: { kind: "allow", always: true } });
  await expect(t.api.threads.answer({ thread, item: first.id, answer: { kind: "allow" } })).rejects.toThrow(
    "no longer",
  );
  expect((await t.openRequest(thread)).request.call.command).toBe("touch y");
  await t.restart();
  expect(await t.settled(thread)).toMatchObject({ status: "interrupted", files: [{ path: "x" }] });

  expect((await t.say(thread, t.running("touch x"))).status).toBe("completed");
  await t.api.threads.revokeGrant({ thread, grant: "Run touch x" });
  await t.api.threads.send({ thread, prompt: { text: t.running("touch x") } });
  await t.openRequest(thread);
  await t.api.threads.update({ thread, mode: "full" });
  expect((await t.settled(thread)).status).toBe("completed");
});

test("plan mode refuses changes", async () => {
  const text = t.model.on("Only plan", [write("a.txt", "changed"), bash("touch made")]);
  const { id } = await t.start(await t.addProject(), text, { mode: "plan" });
  expect(await t.settled(id)).toMatchObject({ status: "completed", files: [] });
});

test("queued messages can be edited, reordered and removed, and wait for the user after a restart", async () => {
  const { id: thread } = await t.start(await t.addProject(), t.model.on("Take long", [wait()]));
  const ids = [];
  for (const text of ["one", "two", "three"]) ids.push((await t.api.threads.send({ thread, prompt: { text } })).turnId);
  await t.api.threads.queue.edit({ thread, id: ids[0], text: t.running("touch edited") });
  await t.api.threads.queue.move({ thread, id: ids[2], toIndex: 0 });
  await t.api.threads.queue.remove({ thread, id: ids[1] });
  await t.restart();
  const { state, turns } = await t.view(thread);
  expect([state.queue.map(({ id }) => id), turns.map(({ status }) => status)]).toEqual([
    [ids[2], ids[0]],
    ["interrupted"],
  ]);

  t.model.on("three", [bash("touch third")]);
  await t.api.threads.queue.resume({ thread });
  await t.settled(thread);
  expect((await t.view(thread)).turns.slice(1)).toMatchObject([
    { id: ids[2], status: "completed", files: [{ path: "third" }] },
    { id: ids[0], status: "completed", files: [{ path: "edited" }] },
  ]);
});

test("a steering message joins the running turn", async () => {
  const gate = Promise.withResolvers();
  const text = t.model.on("Work slowly", [say("Working"), wait(gate.promise), bash("true")]);
  const { id: thread } = await t.start(await t.addProject(), text);
  await expect.poll(() => t.model.lastRequest(text)).toBeDefined();
  await t.api.threads.send({ thread, prompt: { text: "Use tabs" }, followUp: "steer" });
  expect((await t.view(thread)).state.queue).toMatchObject([{ delivery: "steering" }]);
  gate.resolve();
  expect(await t.settled(thread)).toMatchObject({
    number: 1,
    items: expect.arrayContaining([expect.objectContaining({ kind: "steer" })]),
  });
  expect((await t.view(thread)).state.queue).toEqual([]);
  expect(t.model.lastRequest().text).toContain("Use tabs");
});

test("a failing model keeps the prompt, pauses the queue and never shows the key", async () => {
  const key = t.home.env.ANTHROPIC_API_KEY;
  const { id: thread } = await t.start(await t.addProject(), t.model.on("Doomed", [fail(401, `Bad key ${key}`)]));
  await t.api.threads.send({ thread, prompt: { text: "Next" } });
  const turn = await t.settled(thread);
  expect(turn).toMatchObject({ status: "failed", prompt: { text: "Doomed" }, error: { httpStatus: 401 } });
  expect((await t.view(thread)).state.queue).toHaveLength(1);

  await t.api.app.updateSettings({ protocolLog: true });
  await t.say(thread, t.model.on("Show the key", [bash(`echo is ${key}`)], [say(`It is ${key}`, { chunks: 9 })]));
  await t.api.app.updateSettings({ protocolLog: false });
  const log = textOf(t.engine.home.logs, "protocol.log");
  expect(log).toContain("Show the key");
  expect(JSON.stringify(await t.view(thread)) + log).not.toContain(key);
});

test("bad input is refused with its cause, and makes no thread", async () => {
  const project = await t.addProject();
  await expect(t.start(project, " ")).rejects.toThrow("empty");
  await expect(t.start(project, "é".repeat(limits.promptBytes / 2 + 1))).rejects.toThrow("limit of 1 MiB");
  await expect(t.start(project, "x", { agent: "nobody" })).rejects.toThrow('no agent "nobody"');
  await expect(t.start(project, "x", { options: { model: "gpt-0" } })).rejects.toThrow('no model "gpt-0"');
  expect(await t.api.threads.list({ project: project.id })).toEqual([]);
});

test("an agent that ignores stop is cut off by a deadline, while other threads go on", async () => {
  const { thread, session } = await startStubborn();
  session.emit({
    type: "item",
    item: { id: "a", kind: "tool", call: { kind: "command", command: "x" }, status: "running", output: "" },
  });
  const stopped = t.api.threads.stop({ thread });
  await t.threadWith(await t.addProject(), ["true"]);
  await stopped;
  session.emit({ type: "turn.ended", outcome: "failed" });
  expect(await t.settled(thread)).toMatchObject({ status: "interrupted", items: [{ status: "stopped" }] });
  expect(session.isClosed).toBe(true);
});

test("a huge tool result is capped and marked, and a turn that the agent starts is checkpointed", async () => {
  const { thread, session } = await startStubborn();
  const output = `start${"漢".repeat(17_000_000)}end`;
  session.emit({
    type: "item",
    item: { id: "a", kind: "tool", call: { kind: "command", command: "x" }, status: "done", output },
  });
  session.emit({ type: "turn.ended", outcome: "completed" });
  session.emit({ type: "turn.started", reason: "A background task ended" });
  expect(
    await session.ask({ kind: "approval", call: { kind: "command", command: "x" } }, new AbortController().signal),
  ).toEqual({ kind: "allow" });
  symlinkSync("a.txt", join(session.cwd, "link"));
  session.emit({ type: "closed", error: { message: "It died" } });
  expect(await t.settled(thread)).toMatchObject({ origin: "agent", status: "failed", files: [{ path: "link" }] });

  const [{ items, files }] = await t.api.threads.turns({ thread });
  expect(files).toEqual([]);
  expect(items[0].output).toMatch(/^start[^]+bytes left out[^]+end$/);
  expect(Buffer.byteLength(items[0].output)).toBeLessThanOrEqual(limits.toolOutputBytes);
});

test("a refused restore leaves the agent's background tasks running, and one that is made ends them", async () => {
  const { thread, session } = await startStubborn();
  session.emit({ type: "state", state: { tasks: [{ id: "dev", description: "Dev server" }] } });
  session.emit({ type: "turn.ended", outcome: "completed" });
  await expect.poll(async () => (await t.api.threads.get({ thread })).status).toBe("idle");
  await expect(t.api.checkpoints.restore({ thread, turn: 7, scope: "both" })).rejects.toThrow("no turn 7");
  await expect(t.api.checkpoints.undo({ thread })).rejects.toThrow("nothing to undo");
  expect(session.isClosed).toBeUndefined();
  await t.api.checkpoints.restore({ thread, turn: 0, scope: "both" });
  expect(session.isClosed).toBe(true);
});

test("a long silence gets a notice, which any sign of life clears", async () => {
  await t.api.app.updateSettings({ silenceSeconds: 1 });
  const { thread, session } = await startStubborn();
  await expect.poll(async () => (await t.view(thread)).state.silentSince).not.toBeNull();
  session.emit({ type: "delta", id: "a", kind: "text", text: "Here" });
  expect((await t.view(thread)).state.silentSince).toBeNull();
  session.emit({ type: "turn.ended", outcome: "completed" });
  expect((await t.settled(thread)).status).toBe("completed");
  await t.api.threads.delete({ thread });
});
