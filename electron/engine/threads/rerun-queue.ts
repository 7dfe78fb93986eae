import type { Prompt } from "#shared/timeline.ts";
import { readItems } from "../store/items.ts";
import { enqueue, readQueue, writeQueue } from "../store/queue.ts";
import type { TurnRecord } from "../store/turns.ts";
import { requireImageSupport } from "./image-support.ts";
import { acceptPaidUsage } from "./paid-usage.ts";
import type { Thread } from "./thread.ts";

/** The prompt of `turn` followed by the messages that steered it. */
function joinSteers(thread: Thread, turn: TurnRecord): Prompt {
  const steers = readItems(thread.engine.db, turn.id).flatMap((item) => (item.kind === "steer" ? [item.prompt] : []));
  const prompts = [turn.prompt, ...steers];
  return { text: prompts.map(({ text }) => text).join("\n\n"), images: prompts.flatMap(({ images }) => images) };
}

/**
 * Validates a rerun of `turn` with `newPrompt`, or else its own prompt and steers. Returns the function that queues it, which the
 * caller runs inside the transaction that sets the turn aside.
 */
export function prepareRerunQueue(thread: Thread, turn: TurnRecord, newPrompt?: Prompt): () => void {
  const { db } = thread.engine;
  if (turn.origin === "agent" && !newPrompt)
    throw new Error(`The agent started turn ${turn.number}, so it has no prompt.`);
  const prompt = newPrompt ?? joinSteers(thread, turn);
  requireImageSupport(thread, prompt);
  return () => {
    const waiting = readQueue(db, thread.id);
    writeQueue(db, thread.id, [{ id: enqueue(db, thread.id, prompt), prompt }, ...waiting]);
    acceptPaidUsage(thread);
    thread.queueFlows = true;
  };
}
