import { z } from "zod";
import type { Database } from "./database.ts";
import { DocumentFormat } from "./documents.ts";
import { turnSchema } from "./schemas/turns.ts";

export type TurnRecord = z.infer<typeof turnSchema>;

const format = new DocumentFormat("turns", turnSchema);
const locatedFormat = new DocumentFormat("turns", turnSchema.extend({ threadId: z.string(), place: z.string() }));
const columns = "id AS rowKey, id, parent_id AS parentId, number, data";
const select = `SELECT ${columns} FROM turns`;

/** The thread's live turns numbered below `before`, oldest first: all of them, or the last `limit`. */
export function readTurns(db: Database, threadId: string, { before = Infinity, limit = -1 } = {}): TurnRecord[] {
  const sql = `${select} WHERE thread_id = ? AND place = 'live' AND number < ? ORDER BY number DESC LIMIT ?`;
  return db.documents(format, sql, threadId, before, limit).reverse();
}

export function lastTurn(db: Database, threadId: string): TurnRecord | undefined {
  return readTurns(db, threadId, { limit: 1 })[0];
}

/** Counts damaged turns too. */
export function countLiveTurns(db: Database, threadId: string): number {
  const sql = "SELECT count(*) AS turnCount FROM turns WHERE thread_id = ? AND place = 'live'";
  return db.all<{ turnCount: number }>(sql, threadId)[0]!.turnCount;
}

/** The session state that the last turn left. Undefined if that turn is damaged, so that the thread can be deleted. */
export function readLastSession(db: Database, threadId: string): TurnRecord["session"] {
  const sql = `${select} WHERE thread_id = ? AND place = 'live' ORDER BY number DESC LIMIT 1`;
  return db.validDocuments(format, sql, threadId)[0]?.session;
}

/** Every turn that ever started, set-aside ones included. */
export function readStartedTurns(db: Database, threadId: string): TurnRecord[] {
  return db.documents(format, `${select} WHERE thread_id = ? AND place != 'queued'`, threadId);
}

export function readRunningTurns(db: Database): (TurnRecord & { threadId: string })[] {
  const sql = `SELECT ${columns}, thread_id AS threadId, place FROM turns WHERE data ->> 'status' = 'running'`;
  return db.validDocuments(locatedFormat, sql).map(({ place: _place, ...turn }) => turn);
}

/** Undefined if the turn is absent, queued or damaged. */
export function findTurn(db: Database, id: number): (TurnRecord & { threadId: string; place: string }) | undefined {
  const sql = `SELECT ${columns}, thread_id AS threadId, place FROM turns WHERE id = ? AND place != 'queued'`;
  return db.validDocuments(locatedFormat, sql, id)[0];
}

/** Stores the turn as the thread's last. With an `id`, it takes the place of that queued message. */
export function appendTurn(
  db: Database,
  threadId: string,
  turn: Omit<TurnRecord, "id" | "number" | "parentId"> & { id?: number },
): TurnRecord {
  const last = lastTurn(db, threadId);
  const place = { parentId: last?.id ?? null, number: (last?.number ?? 0) + 1 };
  const sql = "INSERT OR REPLACE INTO turns VALUES (?, ?, ?, 'live', ?, ?)";
  const id = db.run(sql, turn.id ?? null, threadId, place.parentId, place.number, JSON.stringify(turn));
  return { ...turn, ...place, id };
}

export function writeTurn(db: Database, turn: TurnRecord): void {
  db.run("UPDATE turns SET data = ? WHERE id = ?", JSON.stringify(turn), turn.id);
}

/** Makes that turn the thread's last, with its ancestors before it, and sets every other aside. */
export function setLastTurn(db: Database, threadId: string, turnId: number | null): void {
  db.run("UPDATE turns SET place = 'aside' WHERE thread_id = ? AND place = 'live'", threadId);
  db.run(
    `WITH RECURSIVE path(id) AS (SELECT ? UNION SELECT parent_id FROM turns JOIN path USING (id))
     UPDATE turns SET place = 'live' WHERE id IN path`,
    turnId,
  );
}
