import { once } from "node:events";
import type { QueuedMessage } from "#shared/threads.ts";
import { readQueue, type StoredMessage, writeQueue } from "../store/queue.ts";
import { acceptPaidUsage } from "./paid-usage.ts";
import type { Thread } from "./thread.ts";
import { runNext } from "./turn.ts";
import { viewQueue } from "./view.ts";

export function announceQueue(thread: Thread): void {
  thread.announceState({ queue: viewQueue(thread) });
}

export function requireQueued(thread: Thread, id: number): QueuedMessage {
  const message = viewQueue(thread).find((queued) => queued.id === id);
  if (!message) throw new Error("That message is no longer in the queue.");
  return message;
}

function rejectSteering(thread: Thread, id: number): void {
  if (thread.steeringIds.has(id))
    throw new Error("The agent already has this message. Stop the turn to get it back before the model reads it.");
}

function changeQueue(thread: Thread, change: (queue: StoredMessage[]) => StoredMessage[]): void {
  writeQueue(thread.engine.db, thread.id, change(readQueue(thread.engine.db, thread.id)));
  announceQueue(thread);
}

export function editMessage(thread: Thread, id: number, text: string): void {
  const { prompt } = requireQueued(thread, id);
  rejectSteering(thread, id);
  if (!text.trim() && prompt.images.length === 0) throw new Error("The message is empty.");
  changeQueue(thread, (queue) => queue.map((old) => (old.id === id ? { id, prompt: { ...prompt, text } } : old)));
}

export function moveMessage(thread: Thread, id: number, toIndex: number): void {
  const { prompt } = requireQueued(thread, id);
  changeQueue(thread, (queue) => queue.filter((other) => other.id !== id).toSpliced(toIndex, 0, { id, prompt }));
  runNext(thread);
}

export function removeMessage(thread: Thread, id: number): void {
  rejectSteering(thread, id);
  changeQueue(thread, (queue) => queue.filter((message) => message.id !== id));
  runNext(thread);
}

/** Keeps message `id` and those behind it from being sent until `signal` aborts, as it does when the client is gone. */
export async function* holdMessage(thread: Thread, id: number, signal: AbortSignal): AsyncGenerator<null> {
  requireQueued(thread, id);
  rejectSteering(thread, id);
  if (signal.aborted) return;
  const hold = { id };
  const released = once(signal, "abort").then(() => {
    thread.editHolds.delete(hold);
    announceQueue(thread);
    runNext(thread);
  });
  thread.editHolds.add(hold);
  announceQueue(thread);
  const reported = released.catch(thread.engine.report);
  yield null;
  await reported;
}

export function resumeQueue(thread: Thread): void {
  acceptPaidUsage(thread);
  thread.queueFlows = true;
  runNext(thread);
}
