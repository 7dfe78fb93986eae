import { once } from "node:events";
import { expect, test } from "vitest";
import { useFakeEngine } from "../testing/fake-engine.ts";

const it = useFakeEngine();
const onePixelPng = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

const readQueue = async (thread) => (await it.view(thread)).state.queue;
const countReceived = (text) => it.agent.messages.filter((message) => message.includes(text)).length;
const sendText = async (thread, text, followUp = "queue") =>
  (await it.api.threads.send({ thread, prompt: { text }, followUp })).turnId;

/** A new thread whose turn runs until `finish` or `fail` is called, or it is stopped. */
async function startSlowTurn() {
  const [started, ended] = [Promise.withResolvers(), Promise.withResolvers()];
  const prompt = it.agent.addPrompt((_cwd, signal, control) => {
    started.resolve(control);
    return Promise.race([ended.promise, once(signal, "abort")]);
  });
  const { id } = await it.start(await it.addProject(), prompt, { agent: "fake" });
  const fail = () => ended.reject(new Error("The model failed."));
  return { thread: id, prompt, finish: ended.resolve, fail, ...(await started.promise) };
}

test("a steer that the model did not read is back in the queue after a stop", async () => {
  const { thread } = await startSlowTurn();
  await sendText(thread, "unread steer", "steer");
  expect(await readQueue(thread)).toMatchObject([{ delivery: "steering" }]);
  await it.api.threads.stop({ thread });
  expect((await it.waitForIdle(thread)).items.map(({ kind }) => kind)).not.toContain("steer");
  expect(await readQueue(thread)).toMatchObject([{ prompt: { text: "unread steer" }, delivery: "queued" }]);
  expect(countReceived("unread steer")).toBe(0);
});

test("a steer that the model did not read is in the queue after a restart", async () => {
  const { thread } = await startSlowTurn();
  await sendText(thread, "steer before quit", "steer");
  await it.restart();
  expect(await readQueue(thread)).toMatchObject([{ prompt: { text: "steer before quit" }, delivery: "queued" }]);
  expect(countReceived("steer before quit")).toBe(0);
});

test("a steer that comes too late for a completed turn is the next turn", async () => {
  const { thread, finish } = await startSlowTurn();
  await sendText(thread, "late steer", "steer");
  finish();
  expect(await it.waitForIdle(thread)).toMatchObject({ number: 2, prompt: { text: "late steer" } });
  expect(countReceived("late steer")).toBe(1);
});

test("Retry sends the steers of the turn again", async () => {
  const { thread, prompt, fail, readSteers } = await startSlowTurn();
  await sendText(thread, "use tabs", "steer");
  readSteers();
  fail();
  expect(await it.waitForIdle(thread)).toMatchObject({ status: "failed" });
  await it.api.threads.rerun({ thread, turn: 1 });
  await it.waitForIdle(thread);
  expect(it.agent.messages.at(-1)).toBe(`${prompt}\n\nuse tabs`);
});

test("Send now delivers once however often it is pressed, and the message cannot be removed meanwhile", async () => {
  const { thread, finish, readSteers } = await startSlowTurn();
  const id = await sendText(thread, "urgent message");
  const calls = [it.api.threads.queue.sendNow({ thread, id }), it.api.threads.queue.sendNow({ thread, id })];
  await Promise.race(calls);
  await expect(it.api.threads.queue.remove({ thread, id })).rejects.toThrow("The agent already has this message");
  readSteers();
  await Promise.all(calls);
  finish();
  expect(await it.waitForIdle(thread)).toMatchObject({ number: 1, status: "completed" });
  expect([countReceived("urgent message"), await readQueue(thread)]).toEqual([1, []]);
});

test("a message is held while it is edited", async () => {
  const { thread, finish } = await startSlowTurn();
  const id = await sendText(thread, "old text");
  const editor = new AbortController();
  await (await it.api.threads.queue.hold({ thread, id }, { signal: editor.signal })).next();
  finish();
  expect(await it.waitForIdle(thread)).toMatchObject({ number: 1 });
  await it.api.threads.queue.edit({ thread, id, text: "new text" });
  editor.abort();
  await expect.poll(() => countReceived("new text")).toBe(1);
  expect(countReceived("old text")).toBe(0);
});

test("a queued image is refused with the cause if the model has become text-only", async () => {
  const { thread, finish } = await startSlowTurn();
  const image = await it.api.app.addImage({ name: "pixel.png", mime: "image/png", base64: onePixelPng });
  await it.api.threads.send({ thread, prompt: { text: "see the image", images: [image] }, followUp: "queue" });
  await it.api.threads.update({ thread, model: "text-only" });
  finish();
  const error = { message: expect.stringContaining("Text only") };
  expect(await it.waitForIdle(thread)).toMatchObject({ number: 2, status: "failed", isUndelivered: true, error });
  expect(countReceived("see the image")).toBe(0);
});

test("review comments are sent with their present path and line", async () => {
  const { thread } = await it.createThread(await it.addProject(), "seq 101 160 > old.txt");
  const { from, to, snapshot, firstTurn, lastTurn } = await it.api.review.diff({ thread });
  const span = { from, to, snapshot, firstTurn, lastTurn };
  const lines = { side: "new", start: 20, end: 20 };
  const { id } = await it.api.review.addComment({ thread, span, file: { path: "old.txt" }, ...lines, text: "Why?" });
  await it.runTurn(thread, "{ seq 10; cat old.txt; } > new.txt && rm old.txt");
  await it.api.review.sendComments({ thread, ids: [id] });
  await it.waitForIdle(thread);
  expect(it.agent.messages.at(-1)).toContain("1. new.txt, line 30\n```\n120\n```\nWhy?");
});

test("paid usage is shown at once, and no queue of that agent moves until the user consents", async () => {
  const [first, second] = [await startSlowTurn(), await startSlowTurn()];
  for (const { thread } of [first, second]) await sendText(thread, `billed message ${thread}`);
  first.emit({ type: "billing", isPaidUsage: true });
  for (const { thread, finish } of [first, second]) {
    const { turns, state } = await it.view(thread);
    expect(turns[0].items).toMatchObject([{ kind: "notice", text: expect.stringContaining("extra usage") }]);
    expect(state.isAwaitingPaidUsageConsent).toBe(true);
    finish();
    expect(await it.waitForIdle(thread)).toMatchObject({ number: 1 });
  }
  await it.api.threads.queue.resume({ thread: first.thread });
  expect(await it.waitForIdle(first.thread)).toMatchObject({ number: 2 });
  expect(countReceived("billed message")).toBe(1);

  first.emit({ type: "billing", isPaidUsage: false });
  expect(await it.waitForIdle(second.thread)).toMatchObject({ number: 2 });
});
