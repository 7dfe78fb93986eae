import type { AgentEvent } from "#shared/events.ts";
import type { Answer, Request } from "#shared/timeline.ts";
import { type TurnRecord, writeTurn } from "../store/turns.ts";
import { Rows } from "./rows.ts";
import type { Thread } from "./thread.ts";
import { toHeader } from "./view.ts";

export type Ending = Omit<Extract<AgentEvent, { type: "turn.ended" }>, "type">;

export interface OpenRequest {
  request: Request;
  settle(answer: Answer | { kind: "withdrawn" }): void;
}

/** A turn from its start until its checkpoint is stored. */
export class LiveTurn {
  record: TurnRecord;
  readonly rows: Rows;
  readonly requests = new Map<string, OpenRequest>();
  /** The agent has the prompt, or started this turn itself. */
  delivered: boolean;
  /** The adapter refused the prompt. */
  isRejected = false;
  /** Each settles once its message is a row of this turn or is back in the queue. */
  readonly steers: Promise<boolean>[] = [];
  stopRequested = false;
  /** A turn of the agent's own that began just before ours was delivered. It shares this one's rows and checkpoints. */
  interlude: PromiseWithResolvers<void> | null = null;
  /** Settles once the first checkpoint is stored. Nothing is approved before. */
  checkpointed: Promise<void> = Promise.resolve();
  /** Settles once the turn is over and stored. */
  finished: Promise<void> = Promise.resolve();
  ending: Ending | null = null;
  silentSince: number | null = null;
  readonly #thread: Thread;
  readonly #ended = Promise.withResolvers<Ending>();
  readonly #silence: NodeJS.Timeout;

  constructor(thread: Thread, record: TurnRecord, rows = new Rows(thread, record.id)) {
    this.#thread = thread;
    this.record = record;
    this.rows = rows;
    this.delivered = record.origin === "agent";
    const silenceMs = thread.engine.settings.silenceSeconds * 1000;
    this.#silence = setTimeout(() => {
      if (this.requests.size === 0) this.#setSilentSince(Date.now() - silenceMs);
    }, silenceMs);
  }

  get ended(): Promise<Ending> {
    return this.#ended.promise;
  }

  /** The first call decides, whatever the agent says afterwards. */
  end(ending: Ending): void {
    if (this.ending) return;
    const wasStopped = this.stopRequested && ending.outcome === "failed";
    this.ending = wasStopped ? { ...ending, outcome: "interrupted", error: undefined } : ending;
    for (const open of this.requests.values()) open.settle({ kind: "withdrawn" });
    this.#setSilentSince(null);
    clearTimeout(this.#silence);
    this.#ended.resolve(this.ending);
  }

  /** Starts the wait for the notice about silence anew. */
  noteActivity(): void {
    if (this.ending) return;
    this.#silence.refresh();
    this.#setSilentSince(null);
  }

  update(changes: Partial<TurnRecord>): void {
    this.record = { ...this.record, ...changes };
    this.announce();
    writeTurn(this.#thread.engine.db, this.record);
  }

  announce(): void {
    this.#thread.feed.emit({ type: "turn", turn: toHeader(this.record) });
  }

  #setSilentSince(silentSince: number | null): void {
    if (this.silentSince === silentSince) return;
    this.silentSince = silentSince;
    this.#thread.announceState({ silentSince });
  }
}
