import { appendOperation, deleteOperation, readPendingOperation } from "../store/operations.ts";
import type { Operation } from "../store/schemas/operations.ts";
import type { Thread } from "../threads/thread.ts";

/** These move or make the worktree itself. Every step of theirs can be repeated, so recovery runs them again. */
const repeatableKinds = ["archive", "unarchive", "rebuild"] as const;
export type RepeatableKind = (typeof repeatableKinds)[number];

export function isRepeatable(kind: Operation["kind"]): kind is RepeatableKind {
  return repeatableKinds.some((repeatable) => repeatable === kind);
}

/** Runs or continues such an operation behind an intent, which stays after a failure while `isHalfApplied` says so. */
export async function runRepeatableOperation(
  thread: Thread,
  kind: RepeatableKind,
  apply: () => Promise<void>,
  isHalfApplied: () => boolean = () => false,
): Promise<void> {
  const { db } = thread.engine;
  const header = { kind, label: "", threadId: thread.id, turnId: null, at: Date.now(), paths: [] };
  const { id } = db.durably(() => {
    // What a pending operation of another kind left half applied went with the worktree.
    const pending = readPendingOperation(db, thread.id);
    if (pending) deleteOperation(db, pending.id);
    return appendOperation(db, { ...header, before: null, after: null, intent: {} });
  });
  await apply().catch((error: unknown) => {
    if (!isHalfApplied()) deleteOperation(db, id);
    throw error;
  });
  deleteOperation(db, id);
}
