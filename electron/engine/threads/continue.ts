import type { Item } from "#shared/timeline.ts";
import { send } from "./messages.ts";
import type { Thread } from "./thread.ts";
import { viewTurns } from "./view.ts";

const continueText = "Continue from where you stopped.";

function isAgentOutput({ kind, id }: Item): boolean {
  return kind === "text" || kind === "reasoning" || kind === "request" || (kind === "tool" && id !== "setup");
}

/** Starts a turn that carries on from the last one, which failed or was stopped. Returns the new turn's id. */
export async function continueLastTurn(thread: Thread): Promise<number> {
  const [lastTurn] = viewTurns(thread, { limit: 1 });
  if (thread.turn) throw new Error(`There is nothing to continue: a turn is running in thread ${thread.id}.`);
  if (!lastTurn || lastTurn.status === "completed")
    throw new Error(`There is nothing to continue: the last turn of thread ${thread.id} did not fail or stop.`);
  // Without output the prompt may never have reached the agent's session, where `continueText` would refer to nothing.
  const repeatsPrompt = lastTurn.origin === "user" && (lastTurn.isUndelivered || !lastTurn.items.some(isAgentOutput));
  return send(thread, repeatsPrompt ? lastTurn.prompt : { text: continueText, images: [] }, "queue");
}
