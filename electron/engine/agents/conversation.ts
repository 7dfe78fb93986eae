import { raceSignal } from "race-signal";
import type { AgentEvent } from "#shared/events.ts";
import { reduceItems } from "#shared/reducer.ts";
import type { Answer, Item, Request } from "#shared/timeline.ts";
import type { AgentSession, SessionOptions } from "./agent.ts";

// What an adapter can build from plain turns, where its agent has no call for it.

/** Like `ask`, but gives up as soon as the signal aborts. */
export function askUntil({ ask }: SessionOptions, request: Request, signal: AbortSignal): Promise<Answer> {
  const { promise, resolve, reject } = Promise.withResolvers<Answer>();
  const withdraw = (): void => resolve({ kind: "deny" });
  if (signal.aborted) return Promise.resolve({ kind: "deny" });
  signal.addEventListener("abort", withdraw);
  ask(request, signal).then(resolve, reject);
  return promise.finally(() => signal.removeEventListener("abort", withdraw));
}

/** For an agent that ends its own turn on a plan: the message with which ours goes on, if it does. */
export function afterPlan(answer: Answer): { text: string; planning: boolean } | undefined {
  if (answer.kind === "allow")
    return { text: `The plan is approved. Implement it.${answer.note ? `\n\n${answer.note}` : ""}`, planning: false };
  return answer.kind === "deny" && answer.reason ? { text: answer.reason, planning: true } : undefined;
}

export const approvalNote = (note: string): string => `The user approved the plan, with this note: ${note}`;

export const refusalNote = (reason: string): string => `That call was refused, for this reason: ${reason}`;

/** `generateText` as the only turn of a session in which every request is refused. */
export async function oneAnswer(
  open: (options: SessionOptions) => Promise<AgentSession>,
  { cwd, prompt, model, signal }: { cwd: string; prompt: string; model: string | null; signal?: AbortSignal },
): Promise<string> {
  signal?.throwIfAborted();
  const ending = Promise.withResolvers<AgentEvent & { type: "turn.ended" | "closed" }>();
  let items: Item[] = [];
  const session = await open({
    ...outsideProjects(cwd),
    emit(event) {
      if (event.type === "turn.ended" || event.type === "closed") ending.resolve(event);
      else if (event.type === "item" || event.type === "delta" || event.type === "item.removed") {
        items = reduceItems(items, event);
      }
    },
  });
  try {
    signal?.throwIfAborted();
    await raceSignal(session.send({ text: prompt, images: [] }, { model, effort: null, planning: false }), signal);
    const { error } = await raceSignal(ending.promise, signal);
    if (error) throw new Error(error.message);
    return items.findLast((item): item is Item & { text: string } => item.kind === "text")?.text ?? "";
  } finally {
    await session.close();
  }
}

/** The options of a session that belongs to no thread. */
export function outsideProjects(cwd: string): SessionOptions {
  const ask = async (): Promise<Answer> => ({ kind: "deny", reason: "Answer without tools." });
  return { cwd, projectPath: cwd, trusted: false, env: {}, resume: null, wantsTitle: false, emit() {}, ask };
}
