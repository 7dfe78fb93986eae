import { fileList } from "#shared/errors.ts";
import { listThreadsInDirectory } from "../operations/go-back.ts";
import { getTurnState } from "../operations/history.ts";
import { readOperations } from "../store/operations.ts";
import type { Conversation, RecordedState } from "../store/schemas/operations.ts";
import { lastTurn, readStartedTurns, readTurns, type TurnRecord } from "../store/turns.ts";
import { memoryOf } from "./memory.ts";
import type { Thread } from "./thread.ts";
import { requireCheckpoint, requireTurn } from "./view.ts";

/** A moment in a thread: the turns up to it and after it. */
export interface Point {
  kept: TurnRecord[];
  later: TurnRecord[];
  /** Throws if it has no checkpoint. */
  getState(): RecordedState;
}

export function requireTurnState(thread: Thread, turn: TurnRecord, side: "before" | "after"): RecordedState {
  return getTurnState(thread.engine.db, turn, side, requireCheckpoint(turn, side));
}

export function findPoint(thread: Thread, number: number, side: "before" | "after"): Point {
  const turn = requireTurn(thread, number);
  const turns = readTurns(thread.engine.db, thread.id);
  const keptCount = side === "after" ? number : number - 1;
  const later = turns.slice(keptCount);
  // A turn that failed before its first checkpoint changed nothing, so the files were as at a neighbour.
  const neighbour =
    side === "after" ? turns.findLast((t) => t.number <= number && t.before) : later.find((t) => t.before);
  const source = turn.before || turn.pruned || turn.imported || turn.status === "running" ? turn : (neighbour ?? turn);
  return { kept: turns.slice(0, keptCount), later, getState: () => requireTurnState(thread, source, side) };
}

/** The end of turn `number`. The end of turn 0 is the start of the first. */
export function findEndOfTurn(thread: Thread, number: number): Point {
  if (number > 0) return findPoint(thread, number, "after");
  const { db } = thread.engine;
  // After a restore to 0, the first turn is among those that were set aside.
  const first = !lastTurn(db, thread.id) && readStartedTurns(db, thread.id).findLast((turn) => turn.number === 1);
  if (!first) return findPoint(thread, 1, "before");
  return { kept: [], later: [], getState: () => requireTurnState(thread, first, "before") };
}

/** The conversation that ends at `point`. Null if it already does. */
export function getConversationAt(thread: Thread, { kept, later }: Point): Conversation | null {
  if (later.length === 0) return null;
  return { tipTurnId: kept.at(-1)?.id ?? null, resumeState: memoryOf(kept, thread.record.agent) };
}

/**
 * Of `paths`, those that other threads in the same checkout changed after the state numbered `sequence`.
 * Throws if one of them is also in `ownPaths`.
 */
export function findOtherThreadPaths(
  thread: Thread,
  sequence: number,
  paths: string[],
  ownPaths: string[],
): Set<string> {
  // The checkout may have thousands of imported threads that never ran a turn here.
  const others = listThreadsInDirectory(thread).filter(({ record }) => record.lastOutcome !== null);
  const changed = others
    .flatMap((other) => readOperations(thread.engine.db, other.id))
    .flatMap(({ kind, after, paths }) => (kind === "turn" && (after?.sequence ?? 0) > sequence ? paths : []));
  const theirs = new Set(changed).intersection(new Set(paths));
  const contested = [...theirs.intersection(new Set(ownPaths))];
  if (contested.length === 0) return theirs;
  throw new Error(`Nothing was changed, because another thread in this folder also changed:${fileList(contested)}`);
}
