import type { QueuedMessage, ThreadView } from "#shared/threads.ts";
import type { Turn, TurnHeader } from "#shared/timeline.ts";
import { readHistory, toRestoreRecord } from "../operations/history.ts";
import { readItems } from "../store/items.ts";
import { readQueue } from "../store/queue.ts";
import { readTurns, type TurnRecord } from "../store/turns.ts";
import { terminalTabs } from "../terminals/tabs.ts";
import { isAwaitingPaidUsageConsent } from "./paid-usage.ts";
import type { Thread } from "./thread.ts";
import { whatIsMissing } from "./workspace.ts";

const turnsInSnapshot = 20;

export function toHeader(turn: TurnRecord): TurnHeader {
  const {
    parentId: _parentId,
    rewindPoint: _rewindPoint,
    session: _session,
    source: _source,
    recoveryId: _recoveryId,
    ...header
  } = turn;
  return header;
}

export function viewTurns(thread: Thread, range: { before?: number; limit?: number } = {}): Turn[] {
  const { db } = thread.engine;
  const live = thread.turn ?? thread.unsaved?.turn;
  return readTurns(db, thread.id, range).map((turn) =>
    turn.id === live?.record.id
      ? { ...toHeader(live.record), items: live.rows.items }
      : { ...toHeader(turn), items: readItems(db, turn.id) },
  );
}

export function viewQueue({ engine, id, steeringIds, editHolds }: Thread): QueuedMessage[] {
  const heldIds = new Set(editHolds.values().map((hold) => hold.id));
  return readQueue(engine.db, id).map((message) => ({
    ...message,
    delivery: steeringIds.has(message.id) ? "steering" : heldIds.has(message.id) ? "editing" : "queued",
  }));
}

export function viewThread(thread: Thread): ThreadView {
  const { db } = thread.engine;
  return {
    thread: thread.summary,
    state: {
      ...thread.session,
      queue: viewQueue(thread),
      isAwaitingPaidUsageConsent: isAwaitingPaidUsageConsent(thread),
      grants: thread.record.grants,
      terminals: terminalTabs(thread),
      restores: readHistory(db, thread.id).map(toRestoreRecord),
      usage: thread.record.usage,
      silentSince: thread.turn?.silentSince ?? null,
      setupFailure: thread.record.setupFailure ?? null,
      missing: whatIsMissing(thread),
    },
    turns: viewTurns(thread, { limit: turnsInSnapshot }),
  };
}

/** For changes that no single event describes, such as a restore. */
export function announceView(thread: Thread): void {
  thread.feed.emit({ type: "snapshot", view: viewThread(thread) });
}

export function requireTurn(thread: Thread, number: number): TurnRecord {
  const [turn] = readTurns(thread.engine.db, thread.id, { before: number + 1, limit: 1 });
  if (turn?.number === number) return turn;
  throw new Error(`Thread ${thread.id} has no turn ${number}.${turn ? ` Its last is turn ${turn.number}.` : ""}`);
}

export function requireCheckpoint(turn: TurnRecord, side: "before" | "after"): string {
  const commit = turn[side];
  if (commit) return commit;
  if (turn.status === "running") throw new Error(`Turn ${turn.number} is still running.`);
  const cause =
    turn.checkpointError ??
    (turn.pruned ? "It was pruned." : `None was taken${turn.imported ? ", as it was imported" : ""}.`);
  throw new Error(`There is no checkpoint from ${side} turn ${turn.number}. ${cause}`);
}
