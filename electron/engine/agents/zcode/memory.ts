import { randomUUID } from "node:crypto";
import { z } from "zod";
import { MemoryLost } from "../agent.ts";
import { RpcError } from "../process/json-rpc.ts";
import type { Lease } from "./pool.ts";
import { isTransient, type Server } from "./server.ts";
import type { Snapshot } from "./snapshot.ts";

/** A fork renames every message, so a rewind point names the session that ran the turn, and its last answer. */
const cursorSchema = z.object({ sessionId: z.string(), cwd: z.string(), messageId: z.string().optional() });
export type Cursor = z.output<typeof cursorSchema>;

const page = z.object({
  rows: z.array(
    z.object({
      rowId: z.number(),
      entityId: z.string().optional(),
      assistantResponseId: z.string().optional(),
      actions: z.object({ canFork: z.boolean().optional() }).optional(),
    }),
  ),
  atLogEpoch: z.string(),
  hasMore: z.boolean(),
});

const history = z.object({
  messages: z.array(
    z.object({
      info: z.object({
        id: z.string().optional(),
        messageId: z.string().optional(),
        role: z.string(),
        semantics: z.object({ uiVisibility: z.string() }).optional(),
      }),
      parts: z.array(z.object({ type: z.string(), text: z.string().optional() })),
    }),
  ),
});

export function writeCursor(cursor: Cursor): string {
  return JSON.stringify(cursor);
}

export function readCursor(text: string): Cursor {
  try {
    return cursorSchema.parse(JSON.parse(text));
  } catch {
    throw new MemoryLost("This is not a ZCode session.");
  }
}

export async function resume({ server, catalog }: Lease, { sessionId, cwd }: Cursor): Promise<Snapshot> {
  await catalog.supply(cwd);
  return server.load("session/resume", { sessionId }).catch((error: unknown) => {
    const lost = error instanceof RpcError && !isTransient(error);
    throw lost ? new MemoryLost(`ZCode cannot resume the session: ${error.message}`) : error;
  });
}

async function findAnswer(
  server: Server,
  { sessionId, messageId }: Cursor,
): Promise<{ target: object; epoch: string }> {
  for (let beforeRowId: number | undefined; ;) {
    const params = { sessionId, limit: 200, beforeRowId };
    const { rows, atLogEpoch, hasMore } = page.parse(await server.request("v4/conversation/rowsRange", params));
    const row = rows.findLast(
      (one) => one.actions?.canFork && [one.entityId, one.assistantResponseId].includes(messageId),
    );
    if (row) return { target: { rowId: row.rowId, entityId: row.entityId }, epoch: atLogEpoch };
    if (!hasMore || !rows[0]) throw new Error("it has no such answer");
    beforeRowId = rows[0].rowId;
  }
}

/** Runs `work` while the session is loaded, as it already is if a thread has it open. */
function withSession<T>(lease: Lease, point: Cursor, work: () => Promise<T>): Promise<T> {
  const { server } = lease;
  return lease.exclusive(point.sessionId, async () => {
    const borrowed = !server.listeners.has(point.sessionId);
    if (borrowed) await resume(lease, point);
    try {
      return await work();
    } catch (error) {
      throw server.alive ? new MemoryLost(`ZCode cannot go back to that turn: ${(error as Error).message}`) : error;
    } finally {
      if (borrowed) await server.closeSession(point.sessionId);
    }
  });
}

/** Without the capability, a fork would silently go on working in its parent's folder. */
export function canFork(server: Server, point: Cursor, cwd: string): boolean {
  return point.cwd === cwd || !!server.capabilities?.worktreeCwd;
}

/** Makes a new session in `cwd` that knows everything up to the point. No file is touched. */
export function fork(lease: Lease, point: Cursor, cwd: string): Promise<Cursor> {
  const worktreeCreation = { path: cwd, sha: "HEAD", ref: null, output: "" };
  const targetCwd = point.cwd === cwd ? undefined : { cwd, childSessionId: `sess_${randomUUID()}`, worktreeCreation };
  return withSession(lease, point, async () => {
    const { target, epoch } = await findAnswer(lease.server, point);
    const envelope = { baseRevision: 0, baseLogEpoch: epoch };
    const child = await lease.server.command(point.sessionId, "forkAssistant", { target, targetCwd }, envelope);
    return { sessionId: cursorSchema.pick({ sessionId: true }).parse(child).sessionId, cwd };
  });
}

/** What was said up to the point, without tool calls, as a history that a new session can import. */
export function exportHistory(lease: Lease, point: Cursor): Promise<object> {
  return withSession(lease, point, async () => {
    const all = history.parse(await lease.server.request("session/messages", { sessionId: point.sessionId })).messages;
    const end = all.findIndex(({ info }) => (info.messageId ?? info.id) === point.messageId);
    if (end < 0) throw new Error("it has no such answer");
    const messages = all.slice(0, end + 1).flatMap(({ info, parts }) => {
      const content = parts.flatMap(({ type, text }) => (type === "text" && text) || []).join("\n\n");
      return content && info.semantics?.uiVisibility !== "hidden" ? [{ role: info.role, content }] : [];
    });
    // The only source that ZCode accepts.
    return { source: "claudeCode", messages };
  });
}
