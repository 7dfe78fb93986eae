import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import Sqlite from "better-sqlite3";
import { z } from "zod";
import { messageOf } from "#shared/errors.ts";
import type { AgentHost } from "../agent.ts";
import type { History, PastSession, PastTurn, Report } from "../history.ts";
import { readConfig } from "./config.ts";
import { type Message, messageSchema, partSchema, toTurns } from "./history-turns.ts";
import { homeFolder } from "./locate.ts";
import { readCursor } from "./memory.ts";
import { legacyProviders, providerFile } from "./providers.ts";

// ZCode's SQLite store. Each query is a snapshot of its own, so ZCode is never kept from writing or checkpointing.

const settings = z.object({ storage: z.object({ sessionDbPath: z.string() }).optional().catch(undefined) });

const sessionRow = z.object({
  id: z.string(),
  directory: z.string().min(1),
  title: z.string().catch(""),
  revert: z.string().nullish(),
  task_type: z.string().default("interactive"),
  time_created: z.number(),
  time_archived: z.number().nullish(),
  time_deleted: z.number().nullish(),
});

const revertSchema = z
  .object({
    targetMessageID: z.string(),
    keptMessageIDs: z.array(z.string()),
    branchCutAfterMessageID: z.string(),
    createdMessageID: z.string(),
  })
  .partial();

interface Row {
  id: string;
  data: string;
}

function storePath(env: Record<string, string>): string {
  const home = homeFolder(env);
  const chosen =
    env.ZCODE_SESSION_DB_PATH || readConfig(join(home, ".zcode/cli/config.json"), settings).storage?.sessionDbPath;
  return resolve(home, chosen?.replace(/^~[\\/]/, "") ?? ".zcode/cli/db/db.sqlite");
}

function openStore(file: string): Sqlite.Database {
  const db = new Sqlite(file, { readonly: true, fileMustExist: true });
  db.pragma("cache_size = -2000");
  return db;
}

function listSessions(file: string, report: Report): PastSession[] {
  const db = openStore(file);
  try {
    // A session's own time also moves when it is merely opened or forked.
    const lastMessage = db.prepare<[string], { id: string; time_created: number; time_updated: number }>(
      "SELECT id, time_created, time_updated FROM message WHERE session_id = ? ORDER BY sequence DESC LIMIT 1",
    );
    return db
      .prepare<[], { id: unknown }>("SELECT * FROM session")
      .all()
      .flatMap((raw) => {
        try {
          const row = sessionRow.parse(raw);
          if (row.time_deleted || !["interactive", "fork"].includes(row.task_type)) return [];
          const last = lastMessage.get(row.id);
          // A fork in which nothing was said only repeats its parent.
          if (!last || (row.task_type === "fork" && last.time_created <= row.time_created)) return [];
          const { id, title, directory: folder } = row;
          const stamp = `${last.id} ${last.time_updated} ${row.revert?.length ?? 0}`;
          return { id, file, folder, title, stamp, updatedAt: last.time_updated, archived: Boolean(row.time_archived) };
        } catch {
          report(`Session ${String(raw.id)} is damaged and was left out.`);
          return [];
        }
      });
  } finally {
    db.close();
  }
}

/** Messages that the user edited away stay in the table. This follows ZCode's own choice among them. */
function liveBranch(ids: string[], revert: z.output<typeof revertSchema>): string[] {
  const { targetMessageID: target, keptMessageIDs, branchCutAfterMessageID: cut, createdMessageID } = revert;
  if (!target || (!keptMessageIDs && !ids.includes(target))) return ids;
  const kept = keptMessageIDs ?? ids.slice(0, ids.indexOf(target));
  const from = ids.indexOf(cut ?? createdMessageID ?? "");
  return from < 0 ? kept : [...kept, ...ids.slice(cut ? from + 1 : from)];
}

function* readMessages(db: Sqlite.Database, sessionId: string, report: Report): Generator<Message> {
  function parse<Schema extends z.ZodType>(schema: Schema, what: string, row: Row): z.output<Schema> | undefined {
    try {
      return schema.parse(JSON.parse(row.data));
    } catch {
      return void report(`${what} ${row.id} is damaged and was left out.`);
    }
  }
  const session = db.prepare<[string], Row>("SELECT id, coalesce(revert, '{}') AS data FROM session WHERE id = ?");
  const idsOf = db.prepare<[string], string>("SELECT id FROM message WHERE session_id = ? ORDER BY sequence").pluck();
  const messageRow = db.prepare<[string], Row>("SELECT id, data FROM message WHERE id = ?");
  const partsOf = db.prepare<[string], Row>("SELECT id, data FROM part WHERE message_id = ? ORDER BY sequence");
  const found = session.get(sessionId);
  if (!found) throw new Error("ZCode no longer has it.");
  for (const id of liveBranch(idsOf.all(sessionId), parse(revertSchema, "The record of edits of", found) ?? {})) {
    const row = messageRow.get(id);
    const message = row && parse(messageSchema, "Message", row);
    if (!message) continue;
    const parts = message.hidden ? [] : partsOf.all(id).flatMap((part) => parse(partSchema, "Part", part) ?? []);
    yield { ...message, id, parts };
  }
}

export function createHistory(host: AgentHost): History {
  for (const nameKeys of [providerFile, legacyProviders]) {
    try {
      nameKeys(host);
    } catch {
      // Broken settings show in ZCode's status, and are no reason to withhold its history.
    }
  }
  const stores = new Map<string, { db: Sqlite.Database; readers: number }>();
  return {
    async list(report) {
      const file = storePath(host.env);
      try {
        return existsSync(file) ? listSessions(file, report) : [];
      } catch (error) {
        throw new Error(`ZCode's history at ${file} cannot be read: ${messageOf(error)}`);
      }
    },
    async *read({ id, file, folder }, report): AsyncGenerator<PastTurn> {
      // Opening parses the whole schema, so readings that overlap share a connection.
      const store = stores.getOrInsertComputed(file, () => ({ db: openStore(file), readers: 0 }));
      store.readers++;
      try {
        // Threads work in real paths, and a cursor must name the same folder as its thread.
        const cwd = existsSync(folder) ? realpathSync.native(folder) : folder;
        yield* toTurns(readMessages(store.db, id, report), { sessionId: id, cwd });
      } finally {
        if (--store.readers === 0 && stores.delete(file)) store.db.close();
      }
    },
    sessionOf: (cursor) => readCursor(cursor).sessionId,
  };
}
