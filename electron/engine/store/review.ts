import type { z } from "zod";
import type { Comment } from "#shared/review.ts";
import type { Database } from "./database.ts";
import { DocumentFormat } from "./documents.ts";
import { commentSchema } from "./schemas/comments.ts";
import { reviewSchema } from "./schemas/reviews.ts";

type ReviewRecord = z.infer<typeof reviewSchema>;

const reviewFormat = new DocumentFormat("reviews", reviewSchema);
const commentFormat = new DocumentFormat("comments", commentSchema);
const selectReview = "SELECT thread_id AS rowKey, data FROM reviews WHERE thread_id = ?";

export function readReview(db: Database, threadId: string): ReviewRecord {
  return db.validDocuments(reviewFormat, selectReview, threadId)[0] ?? {};
}

/** Throws if the stored row is damaged. */
export function changeReview(db: Database, threadId: string, changes: ReviewRecord): void {
  const [stored] = db.documents(reviewFormat, selectReview, threadId);
  db.run("REPLACE INTO reviews VALUES (?, ?)", threadId, JSON.stringify({ ...stored, ...changes }));
}

export function readComments(db: Database, threadId: string): Comment[] {
  const sql = `SELECT id AS rowKey, id, data FROM comments WHERE thread_id = ?
    ORDER BY iif(json_valid(data), data ->> 'path', NULL), iif(json_valid(data), data ->> 'end', NULL), id`;
  return db.validDocuments(commentFormat, sql, threadId);
}

export function insertComment(db: Database, threadId: string, comment: Omit<Comment, "id">): Comment {
  const id = db.run("INSERT INTO comments (thread_id, data) VALUES (?, ?)", threadId, JSON.stringify(comment));
  return { ...comment, id };
}

const chosen = "thread_id = ? AND id IN (SELECT value FROM json_each(?))";

export function changeComments(db: Database, threadId: string, ids: number[], changes: Partial<Comment>): void {
  const sql = `UPDATE comments SET data = json_patch(data, ?) WHERE ${chosen}`;
  db.run(sql, JSON.stringify(changes), threadId, JSON.stringify(ids));
}

export function deleteComments(db: Database, threadId: string, ids: number[]): void {
  db.run(`DELETE FROM comments WHERE ${chosen}`, threadId, JSON.stringify(ids));
}

export function readViewed(db: Database, threadId: string): string[] {
  return db.all<{ version: string }>("SELECT version FROM viewed WHERE thread_id = ?", threadId).map((r) => r.version);
}

export function writeViewed(db: Database, threadId: string, version: string, viewed: boolean): void {
  const sql = viewed ? "REPLACE INTO viewed VALUES (?, ?)" : "DELETE FROM viewed WHERE thread_id = ? AND version = ?";
  db.run(sql, threadId, version);
}
