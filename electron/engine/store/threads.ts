import type { z } from "zod";
import type { Database } from "./database.ts";
import { DocumentFormat } from "./documents.ts";
import { threadSchema } from "./schemas/threads.ts";

export type ThreadRecord = z.infer<typeof threadSchema>;
export type Memory = ThreadRecord["memory"];

const format = new DocumentFormat("threads", threadSchema);

export function readThreads(db: Database): ThreadRecord[] {
  return db.validDocuments(format, "SELECT id AS rowKey, data FROM threads");
}

export function writeThread(db: Database, thread: ThreadRecord): void {
  const sql = "INSERT INTO threads VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET data = excluded.data";
  db.run(sql, thread.id, thread.projectId, JSON.stringify(thread));
}

export function deleteThread(db: Database, id: string): void {
  db.run("DELETE FROM threads WHERE id = ?", id);
}
