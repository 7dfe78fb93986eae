import type { Database } from "./database.ts";

const hasImage = (table: string): string => `instr(${table}.data, '"mime":') > 0`;

/**
 * The ids of the images in the turns, queued messages and steers of one thread, or of all. Rows are searched as text,
 * so that a damaged row keeps its images.
 */
export function readAttachmentIds(db: Database, threadId?: string): Set<string> {
  const scope = threadId === undefined ? "@threadId IS NULL" : "thread_id = @threadId";
  // Imported turns have no images, and can hold most of the items.
  const sql = `SELECT data FROM turns WHERE ${scope} AND ${hasImage("turns")}
    UNION ALL SELECT items.data FROM turns CROSS JOIN items ON turn_id = turns.id
    WHERE ${scope} AND turns.data ->> 'imported' IS NULL AND ${hasImage("items")}`;
  const rows = db.all<{ data: string }>(sql, { threadId: threadId ?? null });
  return new Set(rows.flatMap(({ data }) => data.match(/(?<="id":")[0-9a-f]{64}\.\w+(?=")/g) ?? []));
}
