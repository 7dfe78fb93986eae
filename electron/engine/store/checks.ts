import type { z } from "zod";
import type { Database } from "./database.ts";
import { DocumentFormat } from "./documents.ts";
import { checkSchema } from "./schemas/checks.ts";

const format = new DocumentFormat("checks", checkSchema);

export type CheckRecord = z.infer<typeof checkSchema>;

/** The thread's last run of the check command. */
export function readCheck(db: Database, threadId: string): CheckRecord | undefined {
  return db.validDocuments(format, "SELECT thread_id AS rowKey, data FROM checks WHERE thread_id = ?", threadId)[0];
}

export function writeCheck(db: Database, threadId: string, check: CheckRecord): void {
  db.run("REPLACE INTO checks VALUES (?, ?)", threadId, JSON.stringify(check));
}
