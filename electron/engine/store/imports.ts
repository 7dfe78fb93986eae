import type { z } from "zod";
import type { Database } from "./database.ts";
import { DocumentFormat } from "./documents.ts";
import { importSchema } from "./schemas/imports.ts";

/** Ties a session of an agent's to its thread. It outlives the thread, so that a deleted one stays away. */
export type ImportRecord = z.infer<typeof importSchema>;

const format = new DocumentFormat("imports", importSchema);
const select = "SELECT thread_id AS rowKey, data FROM imports";

export function readImports(db: Database, agent: string): ImportRecord[] {
  return db.validDocuments(format, `${select} WHERE agent = ?`, agent);
}

/** Includes the sessions whose row is damaged, which must not be imported a second time. */
export function readImportedSessionIds(db: Database, agent: string): Set<string> {
  const rows = db.all<{ session: string }>("SELECT session FROM imports WHERE agent = ?", agent);
  return new Set(rows.map(({ session }) => session));
}

export function importOf(db: Database, threadId: string): ImportRecord | undefined {
  return db.validDocuments(format, `${select} WHERE thread_id = ?`, threadId)[0];
}

export function writeImport(db: Database, record: ImportRecord): void {
  const { agent, session, threadId } = record;
  db.run("INSERT OR REPLACE INTO imports VALUES (?, ?, ?, ?)", agent, session.id, threadId, JSON.stringify(record));
}

export function deleteImport(db: Database, threadId: string): void {
  db.run("DELETE FROM imports WHERE thread_id = ?", threadId);
}

/** Notes a session as Skein's own, for good, so that no import takes it for one of the user's. */
export function addOwnCursor(db: Database, agent: string, cursor: string): void {
  db.run("INSERT OR IGNORE INTO own_cursors VALUES (?, ?)", agent, cursor);
}

export function readOwnCursors(db: Database, agent: string): string[] {
  return db.all<{ cursor: string }>("SELECT cursor FROM own_cursors WHERE agent = ?", agent).map((row) => row.cursor);
}

export function addItemJson(db: Database, turnId: number, id: string, json: Uint8Array): void {
  db.run("INSERT OR IGNORE INTO items (turn_id, id, data) VALUES (?, ?, CAST(? AS TEXT))", turnId, id, json);
}

export function deleteTurn(db: Database, id: number): void {
  db.run("DELETE FROM turns WHERE id = ?", id);
}

/** The number of the latest change to a turn. Between two ticks, every turn up to it is stored whole. */
export function lastChange(db: Database): number {
  return db.all<{ last: number }>("SELECT coalesce(max(change), 0) AS last FROM turn_changes")[0]!.last;
}
