import type { RestoreRecord } from "#shared/changes.ts";
import { changedPaths } from "../git/diff.ts";
import { resolveState } from "../operations/format-1.ts";
import { type GoBack, goBack } from "../operations/go-back.ts";
import { isSameHead } from "../operations/head.ts";
import { type HistoryEntry, isInForce, readHistory } from "../operations/history.ts";
import { readOperations, writeOperation } from "../store/operations.ts";
import type { Operation } from "../store/schemas/operations.ts";
import { readStartedTurns, readTurns, type TurnRecord } from "../store/turns.ts";
import { memoryOf } from "./memory.ts";
import { findOtherThreadPaths } from "./point.ts";
import { markRecovery } from "./recover-losses.ts";
import { withoutChange } from "./revert.ts";
import type { Thread } from "./thread.ts";

/** Takes back operation `id`, or else the last one in force. Only paths that it concerns are touched. */
export function undo(thread: Thread, id?: number): Promise<RestoreRecord> {
  return goBack(thread, "undo", () => {
    const { db } = thread.engine;
    const entries = readHistory(db, thread.id);
    let entry = entries.find((one) => (id === undefined ? isInForce(one) : one.id === id && !one.isUndone));
    // If it was undone and redone, only the last of those operations holds the work that was done in between.
    for (const later of entries.toReversed()) if (entry && later.undoes === entry.id) entry = later;
    if (!entry) throw new Error(`There is nothing to undo in thread ${thread.id}.`);

    // Undoing an undo puts in force again what that had taken back, and so on down the line.
    const chain = [entry];
    for (const other of entries) if (other.id === chain.at(-1)?.undoes) chain.push(other);
    const kind = entry.kind === "undo" ? "redo" : "undo";
    return {
      kind,
      label: `${kind === "undo" ? "Undid" : "Redid"}: ${chain.at(-1)?.label}`,
      undoes: entry.id,
      store() {
        chain.forEach((link, depth) => writeOperation(db, { ...link, isUndone: depth % 2 === 0 }));
        if (chain.at(-1)!.kind === "revert") markRecovery(thread, chain.at(-1)!.id, kind === "redo");
      },
      ...(entry.movesConversation ? planRewind(thread, entry, entries) : planFileUndo(thread, entry, chain.at(-1)!)),
    };
  });
}

type UndoPlan = Pick<GoBack, "conversation" | "selectFiles" | "turns">;

/** Later turns stay, so what they or the user did to the same files since is merged and not overwritten. */
function planFileUndo(thread: Thread, { before, after, paths }: HistoryEntry, original: HistoryEntry): UndoPlan {
  return {
    conversation: null,
    async selectFiles(current) {
      const { root } = thread.record;
      const changedSince = new Set(await changedPaths(root, after.snapshot, current.snapshot));
      const target = paths.some((path) => changedSince.has(path))
        ? await withoutChange(thread, before.snapshot, after.snapshot, current.snapshot)
        : before.snapshot;
      const [from, to] = await Promise.all([resolveState(thread, before, root), resolveState(thread, after, root)]);
      // A commit stays when what its hook did to the files is undone.
      const movesHead = original.kind !== "commit" && !isSameHead(from.git, to.git) && isSameHead(current.git, to.git);
      return { target, paths, reference: { state: before, movesHead, isSource: original.kind === "restore" } };
    },
  };
}

function hasMovedHead({ before, after }: Operation): boolean {
  return !!before && !!after && (!before.git || !after.git || !isSameHead(before.git, after.git));
}

/** Turns that ran after the restore are set aside, and their files and commits go back with them. */
function planRewind(thread: Thread, entry: HistoryEntry, entries: HistoryEntry[]): UndoPlan {
  const { db } = thread.engine;
  const { before } = entry;
  const { tipTurnId } = before;
  const started = new Map(readStartedTurns(db, thread.id).map((turn) => [turn.id, turn]));
  const kept: TurnRecord[] = [];
  for (let turn = started.get(tipTurnId ?? 0); turn; turn = started.get(turn.parentId ?? 0)) kept.unshift(turn);

  const setAside = readTurns(db, thread.id).filter((turn) => kept[turn.number - 1]?.id !== turn.id);
  const setAsideIds = new Set<number | null>(setAside.map(({ id }) => id));
  const later = readOperations(db, thread.id).filter(({ id }) => id > entry.id);
  const takenBack = [
    entry,
    ...entries.filter((other) => other.id > entry.id && isInForce(other)),
    ...later.filter(({ turnId }) => setAsideIds.has(turnId)),
  ];
  const paths = [...new Set(takenBack.flatMap((operation) => operation.paths))];
  // The saved resume state is exact, unless a later turn advanced that session.
  const hasAdvanced = later.some(({ turnId }) => started.get(turnId ?? 0)?.parentId === tipTurnId);
  return {
    conversation: { tipTurnId, resumeState: hasAdvanced ? memoryOf(kept, thread.record.agent) : before.resumeState },
    turns: setAside,
    async selectFiles() {
      findOtherThreadPaths(thread, before.sequence, paths, paths);
      const reference = { state: before, movesHead: takenBack.some(hasMovedHead), isSource: true };
      return { target: before.snapshot, paths, reference };
    },
  };
}
