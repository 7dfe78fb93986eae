import { Radar } from "./across/radar.ts";
import type { AgentDefinition } from "./agents/agent.ts";
import { Roster } from "./agents/roster.ts";
import type { Engine } from "./engine.ts";
import { Feed } from "./feed.ts";
import { openPrivateStore } from "./git/private/store.ts";
import { HistoryState } from "./history/state.ts";
import type { Home } from "./home.ts";
import { type Log, openLog } from "./log.ts";
import { Secrets } from "./secrets.ts";
import { Database } from "./store/database.ts";
import { readProjects } from "./store/projects.ts";
import { readSettings } from "./store/settings.ts";
import { readThreads } from "./store/threads.ts";
import { recover } from "./threads/recovery.ts";
import { deleteSpare } from "./threads/delete.ts";
import { stopThread } from "./threads/stop.ts";
import { Thread } from "./threads/thread.ts";
import { releaseThread } from "./threads/session.ts";

/** The caller must own the data folder. */
export async function startEngine(
  home: Home,
  env: Record<string, string>,
  definitions: AgentDefinition[],
): Promise<Engine> {
  openPrivateStore(home.privateStore);
  const db = new Database(home.database);
  const secrets = new Secrets(env);
  const errors = openLog(home.logs, "engine", secrets);
  db.onDamagedRow = ({ message }) => errors({ error: message });
  const protocol = openLog(home.logs, "protocol", secrets);
  const protocolLog: Log = (entry) => void (engine.settings.protocolLog && protocol(entry));
  const engine: Engine = {
    home,
    db,
    env,
    secrets,
    protocolLog,
    settings: readSettings(db),
    agents: new Roster({ definitions, db, folder: home.agents, env, secrets, protocolLog }),
    projects: new Map(readProjects(db).map((project) => [project.id, project])),
    threads: new Map(),
    paidUsageConsents: new Map(),
    checkpoints: new Map(),
    history: new HistoryState(home, env),
    radar: new Radar(() => engine),
    overview: new Feed(),
    stopping: false,
    shutdown: new AbortController(),
    report: (error) => errors({ error: error instanceof Error ? error.stack : String(error) }),
  };
  for (const record of readThreads(db)) {
    // The row of its project can be damaged.
    if (engine.projects.has(record.projectId)) engine.threads.set(record.id, new Thread(engine, record));
  }
  await recover(engine);
  return engine;
}

/** Whether stopping now would cut something short. */
export function isWorking(engine: Engine): boolean {
  return engine.history.isImporting || engine.threads.values().some((thread) => thread.isWorking);
}

/** Running turns end as interrupted, each with its checkpoint. */
export async function stopEngine(engine: Engine): Promise<void> {
  engine.stopping = true;
  engine.shutdown.abort(new Error("Skein is quitting."));
  await engine.history.stop();
  const settle = async (thread: Thread): Promise<void> => {
    if (thread.record.spare) return deleteSpare(thread);
    await stopThread(thread);
    await thread.lock(() => releaseThread(thread));
    thread.unsaved?.save();
  };
  await Promise.all(engine.threads.values().map((thread) => settle(thread).catch(engine.report)));
  await engine.radar.idle();
  await Promise.all([engine.agents.dispose(), ...engine.checkpoints.values().map((folder) => folder.close())]);
  engine.db.close();
}
