import { randomInt } from "node:crypto";
import { mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import getPort, { portNumbers } from "get-port";
import type { Engine } from "../engine.ts";
import type { ProjectRecord } from "../store/projects.ts";
import { type ThreadRecord, writeThread } from "../store/threads.ts";
import { Thread } from "./thread.ts";

// Without the look-alikes 0, 1, i, l and o, since ids are typed.
const idCharacters = "23456789abcdefghjkmnpqrstuvwxyz";

export function newId(taken: Map<string, unknown>): string {
  const id = Array.from({ length: 6 }, () => idCharacters[randomInt(idCharacters.length)]).join("");
  return taken.has(id) ? newId(taken) : id;
}

/** Below the ranges from which systems pick ports for outgoing connections, so it is likely to stay free. */
export function freePort(engine: Engine): Promise<number> {
  const exclude = engine.threads.values().flatMap((thread) => (thread.isArchived ? [] : [thread.record.port]));
  return getPort({ port: portNumbers(20_000, 29_999), exclude: [...exclude] });
}

export type Start = Pick<ThreadRecord, "agent" | "inPlace" | "baseBranch" | "baseCommit">;

/** Stores a thread with no prompt and no worktree yet. It stays a hidden spare until it is claimed. */
export function addBlankThread(engine: Engine, project: ProjectRecord, start: Start, port: number): Thread {
  const id = newId(engine.threads);
  mkdirSync(engine.home.worktrees, { recursive: true });
  const folderName = `${project.name.replace(/[^\p{L}\p{N}_-]+/gu, "-").slice(0, 40)}-${id}`;
  const { defaultMode } = engine.settings;
  const record: ThreadRecord = {
    ...start,
    id,
    projectId: project.id,
    spare: true,
    title: "New thread",
    titled: false,
    model: null,
    effort: null,
    mode: defaultMode,
    modeAfterPlan: defaultMode === "plan" ? "edit" : defaultMode,
    // Git and the agents report real paths, so ours must be one too.
    root: start.inPlace ? project.root : join(realpathSync(engine.home.worktrees), folderName),
    folder: start.inPlace ? "ready" : "unmade",
    needsSetup: !start.inPlace,
    branch: start.inPlace ? start.baseBranch : null,
    port,
    pinned: false,
    unread: false,
    lastOutcome: null,
    updatedAt: Date.now(),
    memory: { resume: null, digestFrom: null },
    grants: [],
    usage: { inputTokens: 0, cachedTokens: 0, outputTokens: 0 },
  };
  writeThread(engine.db, record);
  const thread = new Thread(engine, record);
  engine.threads.set(id, thread);
  return thread;
}
