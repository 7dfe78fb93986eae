import type { RestoreRecord } from "#shared/changes.ts";
import type { Database } from "../store/database.ts";
import { readNonTurnOperations, readTurnOperation } from "../store/operations.ts";
import type { Operation, RecordedState } from "../store/schemas/operations.ts";
import type { TurnRecord } from "../store/turns.ts";

export type HistoryEntry = Operation & { before: RecordedState; after: RecordedState };

const goBackKinds = new Set<Operation["kind"]>(["restore", "revert", "undo", "redo"]);
const mergingKinds = new Set<Operation["kind"]>(["update", "commit", "land"]);

export const isGoBack = ({ kind }: Operation): boolean => goBackKinds.has(kind);

/** An operation whose effect stands, as opposed to an undo or to one that was undone. */
export const isInForce = ({ kind, isUndone }: Operation): boolean => !isUndone && kind !== "undo";

/** The operations that the user can undo, newest first. */
export function readHistory(db: Database, threadId: string): HistoryEntry[] {
  return readNonTurnOperations(db, threadId)
    .filter((operation): operation is HistoryEntry => {
      const { kind, paths, before, after, isInherited } = operation;
      if (!before || !after || before.isPruned || isInherited) return false;
      return isGoBack(operation) || (mergingKinds.has(kind) && paths.length > 0);
    })
    .reverse();
}

export function toRestoreRecord(operation: Operation): RestoreRecord {
  const { id, kind, label, at, isUndone = false, requiresSummary = false, paths } = operation;
  return {
    id,
    kind: kind === "restore" || kind === "undo" || kind === "redo" ? kind : "revert",
    label,
    at,
    undone: isUndone,
    rebuildsMemory: requiresSummary,
    fileCount: paths.filter((path) => !path.endsWith("/")).length,
  };
}

/** The state on one side of `turn`, whose checkpoint there is `snapshot`. */
export function getTurnState(
  db: Database,
  turn: TurnRecord,
  side: "before" | "after",
  snapshot: string,
): RecordedState {
  const operation = readTurnOperation(db, turn.id);
  const state = operation?.[side];
  if (state) return { ...state, snapshot };
  // The disk was full when the turn ended, and only the turn itself was stored later.
  const { sequence = 0, resumeState = { resume: null, digestFrom: null } } = operation?.before ?? {};
  return { sequence, parentSequence: sequence || null, snapshot, git: null, tipTurnId: turn.id, resumeState };
}

/** A change to the files that Skein did not derive from the base or from an earlier state. */
export interface Edit {
  author: "turn" | "user" | "script";
  /** Null where it is the start of the thread. A pruned state's snapshot may be gone. */
  from: RecordedState | null;
  to: RecordedState;
  /** Undefined where format 1 did not record them. */
  paths: string[] | undefined;
}

const editAuthors: Partial<Record<Operation["kind"], Edit["author"]>> = {
  turn: "turn",
  revert: "user",
  setup: "script",
  check: "script",
  commit: "script",
};

/** Every edit in `operations`, oldest first, with the hand edits between them. */
export function listEdits(operations: Operation[]): Edit[] {
  const edits: Edit[] = [];
  let previous: RecordedState | null = null;
  for (const { kind, before, after, paths, handEditedPaths } of operations) {
    if (!before) continue;
    if (kind !== "fork" && before.snapshot !== previous?.snapshot)
      edits.push({ author: "user", from: previous, to: before, paths: handEditedPaths });
    const author = editAuthors[kind];
    if (author && after) edits.push({ author, from: before, to: after, paths });
    previous = after ?? before;
  }
  return edits;
}
