import { realpathSync } from "node:fs";
import { sep } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import type { HistorySource } from "#shared/api/history.ts";
import { messageOf } from "#shared/errors.ts";
import type { PastSession, Report } from "../agents/history.ts";
import type { Engine } from "../engine.ts";
import { removeProject } from "../projects/projects.ts";
import {
  deleteImport,
  importOf,
  type ImportRecord,
  readImportedSessionIds,
  readImports,
  readOwnCursors,
  writeImport,
} from "../store/imports.ts";
import type { ProjectRecord } from "../store/projects.ts";
import { deleteThread } from "../store/threads.ts";
import { addBlankThread } from "../threads/blank.ts";
import type { Thread } from "../threads/thread.ts";
import { projectsFor } from "./places.ts";

// The quick first half of an import: a thread for each session, as yet without its turns.

const sliceMs = 3;

export interface Survey {
  count: number;
  problems: string[];
  /** Sessions that have no thread yet. */
  fresh: PastSession[];
  /** Sessions whose thread is behind them. */
  behind: { session: PastSession; record: ImportRecord }[];
}

/** Compares what the agent has with what Skein has. It changes nothing. */
export function survey(engine: Engine, agent: string): Promise<Survey> {
  const { db, history, secrets, threads } = engine;
  return history.reader.use(async (reader) => {
    await reader.learnSecrets(secrets.values);
    const { sessions, problems } = await reader.list(agent);
    // Read after the listing, so that a session which Skein began meanwhile is among them.
    const own = new Set(await reader.sessionsOf(agent, readOwnCursors(db, agent)));
    const records = new Map(readImports(db, agent).map((record) => [record.session.id, record]));
    const dataFolder = realpathSync(engine.home.root) + sep;
    const theirs = sessions.filter(({ id, folder }) => !own.has(id) && !folder.startsWith(dataFolder));
    const behind = theirs.flatMap((session) => {
      const record = records.get(session.id);
      if (!record || !threads.has(record.threadId)) return [];
      const isCurrent = !record.pending && record.readStamp === session.stamp && record.session.title === session.title;
      return isCurrent ? [] : { session, record };
    });
    const importedIds = readImportedSessionIds(db, agent);
    return { count: sessions.length, problems, fresh: theirs.filter(({ id }) => !importedIds.has(id)), behind };
  });
}

export function listSources(engine: Engine): Promise<HistorySource[]> {
  const definitions = engine.agents.definitions.filter(({ history }) => history);
  return Promise.all(
    definitions.map(({ id: agent, name }) =>
      survey(engine, agent).then(
        ({ fresh, behind }) => {
          const unread = behind.filter(({ record }) => record.readStamp === null);
          return { agent, name, fresh: fresh.length + unread.length, problem: null };
        },
        (error) => ({ agent, name, fresh: 0, problem: messageOf(error) }),
      ),
    ),
  );
}

/** Works through the list a few milliseconds at a time, each slice as one transaction. */
export async function inSlices<Value>(engine: Engine, values: Value[], work: (value: Value) => void): Promise<void> {
  for (let index = 0; index < values.length; await breathe()) {
    const end = performance.now() + sliceMs;
    engine.db.transaction(() => {
      do work(values[index++]!);
      while (index < values.length && performance.now() < end);
    });
  }
}

/** Makes a thread for each session, in the same order. */
export async function addThreads(
  engine: Engine,
  agent: string,
  sessions: PastSession[],
  report: Report,
): Promise<Thread[]> {
  const projects = await projectsFor(engine, [...new Set(sessions.map(({ folder }) => folder))], report);
  const added: Thread[] = [];
  await inSlices(engine, sessions, (one) => added.push(addThread(engine, agent, projects.get(one.folder)!, one)));
  return added;
}

function addThread(engine: Engine, agent: string, project: ProjectRecord, session: PastSession): Thread {
  // Finding a free port takes a while, so the thread gets one when it is first used.
  const thread = addBlankThread(engine, project, { agent, inPlace: true, baseBranch: null, baseCommit: null }, 0);
  const { title, updatedAt, archived } = session;
  writeImport(engine.db, { agent, threadId: thread.id, session, readStamp: null, pending: true });
  thread.update({ spare: false, title, titled: true, updatedAt, folder: archived ? "archived" : "ready" });
  return thread;
}

/** Takes threads off the list again whose turns never came, and projects that were added for them alone. */
export async function withdraw(engine: Engine, threads: Thread[], oldProjects: Set<string>): Promise<void> {
  await inSlices(engine, threads, ({ id, isLocked }) => {
    // One that the user has deleted stays deleted, and one that they have just opened is arriving.
    if (!engine.threads.has(id) || isLocked || importOf(engine.db, id)?.readStamp !== null) return;
    deleteThread(engine.db, id);
    deleteImport(engine.db, id);
    engine.threads.delete(id);
    engine.overview.emit({ type: "thread.removed", id });
  });
  const inUse = new Set(engine.threads.values().map(({ record }) => record.projectId));
  for (const id of new Set(threads.map(({ record }) => record.projectId))) {
    const project = engine.projects.get(id);
    if (project && !inUse.has(id) && !oldProjects.has(id)) await removeProject(engine, project);
  }
}
