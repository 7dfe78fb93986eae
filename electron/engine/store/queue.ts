import { z } from "zod";
import type { Prompt } from "#shared/timeline.ts";
import type { Database } from "./database.ts";
import { DocumentFormat } from "./documents.ts";
import { promptSchema } from "./schemas/common.ts";

const messageSchema = z.object({ id: z.number(), prompt: promptSchema });
const format = new DocumentFormat("turns", messageSchema);

export type StoredMessage = z.infer<typeof messageSchema>;

export function readQueue(db: Database, threadId: string): StoredMessage[] {
  const sql = "SELECT id AS rowKey, id, data FROM turns WHERE thread_id = ? AND place = 'queued' ORDER BY number";
  return db.documents(format, sql, threadId);
}

export function deleteQueued(db: Database, id: number): void {
  db.run("DELETE FROM turns WHERE id = ? AND place = 'queued'", id);
}

/** Adds the message at the end, and returns the id that its turn will have. */
export function enqueue(db: Database, threadId: string, prompt: Prompt): number {
  return db.run(
    `INSERT INTO turns (thread_id, place, number, data)
     SELECT @threadId, 'queued', coalesce(max(number), 0) + 1, @data FROM turns
     WHERE thread_id = @threadId AND place = 'queued'`,
    { threadId, data: JSON.stringify({ prompt }) },
  );
}

/** Stores the queue as given: messages that it lacks are dropped. */
export function writeQueue(db: Database, threadId: string, queue: StoredMessage[]): void {
  db.transaction(() => {
    db.run("DELETE FROM turns WHERE thread_id = ? AND place = 'queued'", threadId);
    for (const [index, { id, prompt }] of queue.entries()) {
      db.run("INSERT INTO turns VALUES (?, ?, NULL, 'queued', ?, ?)", id, threadId, index, JSON.stringify({ prompt }));
    }
  });
}
