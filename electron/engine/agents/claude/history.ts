import { createReadStream, existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import split from "split2";
import { z } from "zod";
import { messageOf } from "#shared/errors.ts";
import type { AgentHost } from "../agent.ts";
import type { History, PastSession, PastTurn, Report } from "../history.ts";
import { parseCursor } from "./cursor.ts";
import { type Entry, entrySchema, promptOf, toTurns } from "./history-turns.ts";
import { readProfiles } from "./profiles.ts";
import { configFolder } from "./program.ts";

// Claude Code's transcripts: a file of JSON lines for each session, which only ever grows.

/** Claude Code repeats a session's title, so that it is always this near the end. */
const tailBytes = 64 * 1024;

async function* readEntries(file: string, report?: Report, start = 0): AsyncGenerator<Entry> {
  const stream = createReadStream(file, { start });
  const lines = stream.pipe(split());
  stream.on("error", (error) => lines.destroy(error));
  let number = 0;
  let damaged = 0;
  try {
    for await (const line of lines as AsyncIterable<string>) {
      // Reported a line late, since the last one may simply not be finished yet.
      if (damaged) report?.(`Line ${damaged} of ${file} is damaged and was left out.`);
      damaged = 0;
      number++;
      if (!line.trim()) continue;
      try {
        const entry = entrySchema.parse(JSON.parse(line.trim()));
        if (!entry.isSidechain) yield entry;
      } catch {
        damaged = number;
      }
    }
  } finally {
    stream.destroy();
  }
}

/** Looks only at both ends of the file. A session in which nothing was asked of the model is not worth a thread. */
async function describe(file: string): Promise<PastSession | undefined> {
  const { size, mtimeMs } = await stat(file);
  let folder: string | undefined;
  let prompt: string | undefined;
  let isConversation = false;
  let isReadable = size === 0;
  for await (const entry of readEntries(file)) {
    isReadable = true;
    folder ??= entry.cwd;
    const said = promptOf(entry);
    const isPrompt = said !== undefined && !said.startsWith("/");
    if (said) prompt = said;
    isConversation = isPrompt || entry.type === "assistant";
    if (isConversation) break;
  }
  if (!isReadable) throw new Error("It is no transcript.");
  if (!folder || !isConversation) return undefined;
  const last: Partial<Entry> = {};
  for await (const entry of readEntries(file, undefined, Math.max(0, size - tailBytes))) {
    for (const key of ["customTitle", "aiTitle", "summary"] as const) last[key] = entry[key] ?? last[key];
    if (entry.uuid && entry.message) last.timestamp = entry.timestamp;
  }
  const title = last.customTitle ?? last.aiTitle ?? last.summary ?? prompt ?? "";
  const updatedAt = last.timestamp || Math.round(mtimeMs);
  return { id: basename(file, ".jsonl"), file, folder, title, updatedAt, archived: false, stamp: `${size} ${mtimeMs}` };
}

/** The entries that lead to the last one, also across compactions. A rewind leaves the others in the file. */
async function liveBranch(file: string, report: Report): Promise<Set<string>> {
  const links = new Map<string, { parent?: string | null; answer?: string }>();
  // A parent that is missing was a damaged line, for which the line before its first child stands in.
  const standIns = new Map<string, string | undefined>();
  let last: string | undefined;
  for await (const { uuid, parentUuid, logicalParentUuid, message } of readEntries(file, report)) {
    if (!uuid || links.has(uuid)) continue;
    const parent = parentUuid ?? logicalParentUuid;
    links.set(uuid, { parent, answer: message?.id });
    if (parent && !links.has(parent)) standIns.getOrInsert(parent, last);
    last = uuid;
  }
  const live = new Set<string>();
  for (let uuid = last; uuid && !live.has(uuid);) {
    const { parent, answer } = links.get(uuid)!;
    live.add(uuid);
    // The calls of one answer can branch off from each other.
    if (answer) live.add(answer);
    uuid = parent ? (links.has(parent) ? parent : standIns.get(parent)) : undefined;
  }
  return live;
}

export async function createHistory(host: AgentHost): Promise<History> {
  await readProfiles(host);
  return {
    async list(report) {
      const root = join(configFolder(host.env), "projects");
      const sessions = new Map<string, PastSession>();
      for (const project of existsSync(root) ? await readdir(root, { withFileTypes: true }) : []) {
        if (!project.isDirectory()) continue;
        const folder = join(root, project.name);
        const unreadable = (path: string) => (error: unknown) => report(`${path} was left out: ${messageOf(error)}`);
        for (const name of (await readdir(folder).catch(unreadable(folder))) ?? []) {
          if (!name.endsWith(".jsonl") || !z.guid().safeParse(basename(name, ".jsonl")).success) continue;
          const session = await describe(join(folder, name)).catch(unreadable(join(folder, name)));
          // A session that went on in another folder can have a file in both.
          if (session && session.updatedAt >= (sessions.get(session.id)?.updatedAt ?? 0))
            sessions.set(session.id, session);
        }
      }
      return [...sessions.values()];
    },
    async *read(session, report): AsyncGenerator<PastTurn> {
      yield* toTurns(readEntries(session.file), await liveBranch(session.file, report), session);
    },
    sessionOf: (cursor) => parseCursor(cursor).session,
  };
}
