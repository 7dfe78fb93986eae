import type { Database } from "./database.ts";
import { DocumentFormat } from "./documents.ts";
import { type Operation, operationSchema } from "./schemas/operations.ts";

export type NewOperation = Omit<Operation, "id" | "parentId">;

const format = new DocumentFormat("operations", operationSchema);
const select =
  "SELECT id AS rowKey, id, parent_id AS parentId, thread_id AS threadId, turn_id AS turnId, data FROM operations";

function query(db: Database, clause: string, ...values: unknown[]): Operation[] {
  return db.documents(format, `${select} ${clause}`, ...values);
}

function toJson(operation: NewOperation): string {
  return JSON.stringify({ ...operation, id: undefined, parentId: undefined, threadId: undefined, turnId: undefined });
}

/** The thread's committed operations, oldest first. */
export function readOperations(db: Database, threadId: string): Operation[] {
  return query(db, "WHERE thread_id = ? AND data ->> 'intent' IS NULL ORDER BY id", threadId);
}

/** As `readOperations`, without the turns. */
export function readNonTurnOperations(db: Database, threadId: string): Operation[] {
  return query(db, "WHERE thread_id = ? AND turn_id IS NULL AND data ->> 'intent' IS NULL ORDER BY id", threadId);
}

export function readLastOperation(db: Database, threadId: string): Operation | undefined {
  return query(db, "WHERE thread_id = ? AND data ->> 'intent' IS NULL ORDER BY id DESC LIMIT 1", threadId)[0];
}

/** Undefined for a turn that has no checkpoint, such as an imported one. */
export function readTurnOperation(db: Database, turnId: number): Operation | undefined {
  return query(db, "WHERE turn_id = ?", turnId)[0];
}

/** The operations that have written an intent and not committed, of every thread, oldest first. */
export function readPendingOperations(db: Database): Operation[] {
  return db.validDocuments(format, `${select} WHERE data ->> 'intent' IS NOT NULL ORDER BY id`);
}

export function readPendingOperation(db: Database, threadId: string): Operation | undefined {
  return query(db, "WHERE data ->> 'intent' IS NOT NULL AND +thread_id = ? ORDER BY id", threadId)[0];
}

/** Stores `operation` as the child of the thread's last one. */
export function appendOperation(db: Database, operation: NewOperation): Operation {
  const { threadId, turnId } = operation;
  const parentId = readLastOperation(db, threadId)?.id ?? null;
  const id = db.run("INSERT INTO operations VALUES (NULL, ?, ?, ?, ?)", threadId, parentId, turnId, toJson(operation));
  return { ...operation, id, parentId };
}

export function writeOperation(db: Database, operation: Operation): void {
  db.run("UPDATE operations SET data = ? WHERE id = ?", toJson(operation), operation.id);
}

export function deleteOperation(db: Database, id: number): void {
  db.run("DELETE FROM operations WHERE id = ?", id);
}

/** A number above that of every recorded state, in any thread. Unlike the clock, it never goes back. */
export function allocateSequence(db: Database): number {
  return db.all<{ value: number }>("UPDATE state_sequence SET value = value + 1 RETURNING value")[0]!.value;
}
