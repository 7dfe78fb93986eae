import type { Api } from "#shared/api/contract.ts";
import type { ThreadEvent } from "#shared/events.ts";
import { reduceThread } from "#shared/reducer.ts";
import type { QueuedMessage, ThreadSummary, ThreadView } from "#shared/threads.ts";
import { answerText, isOpenRequest, type Turn } from "#shared/timeline.ts";
import { askUser } from "./ask.ts";
import { toTurnEventJson } from "./json/threads.ts";
import { note, print, printJson } from "./output.ts";
import { TurnPrinter } from "./turn-printer.ts";

export interface Run {
  thread: ThreadSummary;
  /** Absent for a new thread's first turn. */
  turnId?: number;
}

/** `whole` prints an answer only once it is complete, so that those of a race do not run into each other. */
export type Style = "stream" | "whole" | "json";

/** Prints a turn as it runs and answers its requests. Gives null if it was interrupted before it began. */
export async function followTurn(api: Api, run: Run, style: Style, interrupt: AbortSignal): Promise<Turn | null> {
  const thread = run.thread.id;
  const printer = new TurnPrinter(run.thread.cwd);
  const asking = new Map<string, AbortController>();
  let view: ThreadView | undefined;
  const ourTurn = (): Turn | undefined => view?.turns.find((turn) => (run.turnId ?? turn.id) === turn.id);
  // What fails here does so because the turn has moved on, which the stream tells next.
  const attempt = (call: Promise<unknown>): void => void call.catch(() => {});
  const ourMessage = (): QueuedMessage | undefined => view?.state.queue.find(({ id }) => (run.turnId ?? id) === id);
  let isStopping = false;
  // Tried again on each event, because the message may become a turn just as it is withdrawn.
  const stop = (): void => {
    const queued = ourMessage();
    if (queued) attempt(api.threads.queue.remove({ thread, id: queued.id }));
    if (isStopping || ourTurn()?.status !== "running") return;
    isStopping = true;
    attempt(api.threads.stop({ thread }));
  };
  interrupt.addEventListener("abort", stop);
  let toldStatus: string | undefined;

  for await (const events of await api.threads.watch({ thread })) {
    const isFirst = !view;
    for (const event of events) {
      view = reduceThread(view, event);
      const turn = ourTurn();
      for (const own of turn ? eventsOf(turn, event) : []) {
        const json = style === "json" && toTurnEventJson(thread, own);
        if (json) printJson(json);
        if (style === "stream") printer.print(own);
      }
      if (event.type === "state" && event.state.silentSince)
        note("The agent has been silent for a while. Ctrl+C stops it.");
    }
    if (interrupt.aborted) stop();
    // Such as the message of a run that was cut off while it waited.
    for (const { prompt } of isFirst ? view!.state.queue.filter((other) => other !== ourMessage()) : [])
      note(`Also in the thread's queue, and will run too: ${prompt.text.slice(0, 60).split("\n")[0]}`);

    const turn = ourTurn();
    const open = turn?.items.filter(isOpenRequest) ?? [];
    for (const [id, controller] of asking) if (!open.some((item) => item.id === id)) controller.abort();
    for (const { id, request } of open.filter((item) => !asking.has(item.id))) {
      const controller = new AbortController();
      asking.set(id, controller);
      printer.endLine();
      attempt(
        askUser(request, run.thread.cwd, controller.signal).then((answer) =>
          api.threads.answer({ thread, item: id, answer }),
        ),
      );
    }

    if (turn && turn.status !== "running") {
      printer.endLine();
      if (style === "whole") print(`## ${run.thread.agent} (${thread})\n\n${answerText(turn)}\n\n`);
      return turn;
    }
    if (turn) continue;
    const [queued, status] = [ourMessage(), view?.thread.status];
    if (!queued && interrupt.aborted) return null;
    if (!queued) throw new Error("The message did not run: it was taken out of the queue, or the thread was deleted.");
    if (status === "archived") {
      await api.threads.queue.remove({ thread, id: queued.id });
      throw new Error(`The message did not run, because thread ${thread} was archived. Unarchive it first.`);
    }
    if (status === "idle" && view!.state.isAwaitingPaidUsageConsent) {
      if (toldStatus !== "paid-usage")
        note("The agent bills extra usage, so the queue is paused. Resume it in the window, or press Ctrl+C.");
      toldStatus = "paid-usage";
      continue;
    }
    if (status !== toldStatus && status !== "idle")
      note(
        status === "waiting"
          ? `The turn ahead waits for an answer. Give it in the window, or end it: skein stop ${thread}`
          : "Queued behind the turn that is running.",
      );
    toldStatus = status;
    // The queue pauses when the turn ahead is stopped or fails, and nobody else may be there to resume it.
    const isPaused = status === "idle" && view?.turns.at(-1)?.status !== "running";
    if (isPaused && !interrupt.aborted) attempt(api.threads.queue.resume({ thread }));
  }
  throw new Error("The engine stopped before the turn ended.");
}

/** The events of this turn that `event` stands for. A snapshot stands for all that came before it. */
function eventsOf({ items, ...turn }: Turn, event: ThreadEvent): ThreadEvent[] {
  if (event.type === "snapshot") {
    return [{ type: "turn", turn }, ...items.map((item) => ({ type: "item", item, turnId: turn.id }) as const)];
  }
  const turnId = event.type === "turn" ? event.turn.id : "turnId" in event && event.turnId;
  return turnId === turn.id ? [event] : [];
}
