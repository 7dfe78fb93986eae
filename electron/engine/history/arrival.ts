import { setImmediate as breathe } from "node:timers/promises";
import { messageOf } from "#shared/errors.ts";
import { addUsage } from "#shared/timeline.ts";
import type { Report } from "../agents/history.ts";
import { addItemJson, deleteTurn, importOf, writeImport } from "../store/imports.ts";
import { readLastOperation } from "../store/operations.ts";
import { writeThread } from "../store/threads.ts";
import { appendTurn, readStartedTurns, readTurns, type TurnRecord, writeTurn } from "../store/turns.ts";
import { freePort } from "../threads/blank.ts";
import { exclusively } from "../threads/exclusive.ts";
import { memoryOf } from "../threads/memory.ts";
import type { Thread } from "../threads/thread.ts";
import { announceView } from "../threads/view.ts";
import type { ImportedTurn, Piece } from "./reader.ts";

// Bringing a session's turns into its thread.

interface Options {
  report?: Report;
  signal?: AbortSignal;
  /** Runs before each batch is stored. */
  pace?(length: number): Promise<void>;
}

/** Gets an imported thread ready for use, ahead of its place in the import. For any other, there is nothing to await. */
export function readyImported(thread: Thread): Promise<void> | undefined {
  const { engine } = thread;
  const pending = importOf(engine.db, thread.id)?.pending;
  if (!pending && thread.record.port !== 0) return undefined;
  return (async () => {
    if (pending) {
      await engine.history.reader.use((reader) => reader.learnSecrets(engine.secrets.values));
      await bringIn(thread).catch((error: unknown) => {
        throw new Error(`This thread's conversation could not be imported: ${messageOf(error)}`);
      });
    }
    if (thread.record.port !== 0) return;
    const port = await freePort(engine);
    if (engine.threads.has(thread.id)) thread.update({ port });
  })();
}

/** Whether the thread changed. */
export function bringIn(thread: Thread, options: Options = {}): Promise<boolean> {
  const { arrivals } = thread.engine.history;
  const arrival = exclusively(thread, "import into it", () => read(thread, options));
  arrivals.set(thread.id, arrival);
  return arrival.finally(() => arrivals.get(thread.id) === arrival && arrivals.delete(thread.id));
}

async function read(thread: Thread, { report, signal, pace }: Options): Promise<boolean> {
  const { db, history } = thread.engine;
  const record = importOf(db, thread.id)!;
  if (!record.pending && record.readStamp === record.session.stamp) return false;
  const writer = new Writer(thread, () => writeImport(db, { ...record, pending: true }), report);
  await history.reader.use(async (reader) => {
    try {
      for (let done = false; !done;) {
        signal?.throwIfAborted();
        const batch = await reader.pull(thread.id, record.agent, record.session);
        // Replies that arrive together would otherwise be stored in one go.
        await breathe();
        await pace?.(batch.length);
        db.transaction(() => {
          for (const piece of batch.pieces) writer.take(piece);
          if (!batch.done) return;
          writer.finish(record.pending);
          writeImport(db, { ...record, readStamp: record.session.stamp, pending: false });
        });
        // Frees them now. The collector would let them pile up first.
        for (const piece of batch.pieces) if (piece.type === "item") piece.json.buffer.transfer(0);
        done = batch.done;
      }
    } finally {
      reader.release(thread.id).catch(() => {});
    }
  });
  // Nobody can be watching a thread that has not arrived before.
  if (writer.changed && record.readStamp !== null) {
    thread.update({ updatedAt: Math.max(thread.record.updatedAt, record.session.updatedAt) });
    announceView(thread);
  }
  return writer.changed;
}

/**
 * A thread in which nothing has happened mirrors its session. Once a turn has run in it or it has been restored, it
 * loses nothing: the session's new turns are added at its end.
 */
class Writer {
  changed = false;
  readonly #thread: Thread;
  readonly #beforeChange: () => void;
  readonly #report: Report | undefined;
  readonly #mirrors: boolean;
  /** Imported turns that the session has not shown yet, oldest first. */
  #unmatched: TurnRecord[];
  /** The turn whose rows are arriving. It gets its `source` last, so one that was cut off can be told. */
  #open: TurnRecord | undefined;

  constructor(thread: Thread, beforeChange: () => void, report: Report | undefined) {
    const { db } = thread.engine;
    this.#thread = thread;
    this.#beforeChange = beforeChange;
    this.#report = report;
    const turns = readStartedTurns(db, thread.id).sort((a, b) => a.id - b.id);
    for (const turn of turns) if (turn.imported && !turn.source) deleteTurn(db, turn.id);
    this.#unmatched = turns.filter((turn) => turn.source);
    this.#mirrors = turns.every((turn) => turn.imported) && !readLastOperation(db, thread.id);
  }

  take(piece: Piece): void {
    const { db } = this.#thread.engine;
    if (piece.type === "problem") this.#report?.(piece.text);
    else if (piece.type === "turn") this.#begin(piece.turn);
    else if (this.#open && piece.type === "end") writeTurn(db, this.#open);
    else if (this.#open && piece.type === "item") addItemJson(db, this.#open.id, piece.id, piece.json);
  }

  finish(wasPending: boolean): void {
    const thread = this.#thread;
    const { db } = thread.engine;
    this.#dropUnmatched();
    if (!this.changed && !wasPending) return;
    const { agent } = thread.record;
    const turns = readStartedTurns(db, thread.id);
    const none = { inputTokens: 0, cachedTokens: 0, outputTokens: 0 };
    thread.resetSession();
    // No list shows either of these, so thousands of arrivals need not each redraw the sidebar.
    thread.record = {
      ...thread.record,
      usage: turns.reduce((total, turn) => addUsage(total, turn.usage), none),
      // A fork, so that the user's own session stays as it is.
      ...(this.#mirrors && { memory: memoryOf(readTurns(db, thread.id), agent) }),
    };
    writeThread(db, thread.record);
  }

  #begin(turn: ImportedTurn): void {
    const thread = this.#thread;
    const index = this.#unmatched.findIndex(({ source }) => source === turn.source);
    this.#open = undefined;
    if (this.#mirrors ? index === 0 : index >= 0) return void this.#unmatched.splice(index, 1);
    this.#dropUnmatched();
    this.#noteChange();
    // Skein's fork of the session does not know what was said in the original since, and gets a digest of that.
    const rewindPoint = this.#mirrors ? turn.rewindPoint : undefined;
    const { agent, memory } = thread.record;
    const added = appendTurn(thread.engine.db, thread.id, { ...turn, agent, rewindPoint, source: undefined });
    if (!this.#mirrors && memory.digestFrom === null)
      thread.update({ memory: { ...memory, digestFrom: added.number } });
    this.#open = { ...added, source: turn.source };
  }

  /** These have grown since, or the user has edited them away. */
  #dropUnmatched(): void {
    if (!this.#mirrors || this.#unmatched.length === 0) return;
    this.#noteChange();
    for (const turn of this.#unmatched.splice(0)) deleteTurn(this.#thread.engine.db, turn.id);
  }

  #noteChange(): void {
    if (!this.changed) this.#beforeChange();
    this.changed = true;
  }
}
