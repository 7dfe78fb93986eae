import type { AgentEvent } from "#shared/events.ts";
import { type AgentSession, MemoryLost, type SessionOptions } from "../agents/agent.ts";
import { addOwnCursor } from "../store/imports.ts";
import { closeTerminals } from "../terminals/tabs.ts";
import { ask } from "./requests.ts";
import type { Thread } from "./thread.ts";
import { checkpointsOf, threadEnv } from "./workspace.ts";

const idleMs = 10 * 60 * 1000;

/** A thread's hold on its agent. */
export interface Connection {
  session: Promise<AgentSession>;
  isOpen: boolean;
  /** As the project stood when the session opened. */
  trusted: boolean;
}

/** The thread's session, opened or resumed if need be. */
export function connect(thread: Thread, onEvent: (event: AgentEvent) => void): Promise<AgentSession> {
  const { engine, project } = thread;
  if (thread.connection?.trusted === project.trusted) return thread.connection.session;
  const { agent } = thread.record;
  const disconnected = disconnect(thread);
  const isCurrent = (): boolean => thread.connection === connection;
  const options: Omit<SessionOptions, "resume"> = {
    cwd: thread.cwd,
    projectPath: project.path,
    trusted: project.trusted,
    env: threadEnv(thread),
    wantsTitle: !thread.record.titled,
    emit(event) {
      engine.protocolLog({ thread: thread.id, event });
      if (event.type === "cursor") Promise.try(addOwnCursor, engine.db, agent, event.cursor).catch(engine.report);
      if (isCurrent()) Promise.try(onEvent, event).catch(engine.report);
    },
    ask: (request, signal) => ask(thread, isCurrent() ? thread.turn : null, request, signal),
  };
  const session = disconnected.then(() => open(thread, options));
  const connection: Connection = { session, isOpen: false, trusted: project.trusted };
  thread.connection = connection;
  session.then(
    () => (connection.isOpen = true),
    () => isCurrent() && (thread.connection = null),
  );
  releaseWhenIdle(thread);
  return session;
}

async function open(thread: Thread, options: Omit<SessionOptions, "resume">): Promise<AgentSession> {
  const agent = await thread.engine.agents.load(thread.record.agent);
  const { resume } = thread.record.memory;
  try {
    return await agent.open({ ...options, resume });
  } catch (error) {
    if (!(error instanceof MemoryLost)) throw error;
    // Unless a restore has replaced the memory meanwhile.
    if (thread.record.memory.resume === resume) thread.update({ memory: { resume: null, digestFrom: 1 } });
    return agent.open({ ...options, resume: null });
  }
}

/** Closes the session. The next turn resumes it. */
export function disconnect(thread: Thread): Promise<void> {
  const { connection } = thread;
  if (!connection) return thread.disconnected;
  thread.connection = null;
  thread.updateSession({ tasks: [] });
  const closed = connection.session.then((session) => session.close()).catch(thread.engine.report);
  // A session that is still opening runs nothing yet, and may hang for long.
  if (connection.isOpen) thread.disconnected = closed;
  return thread.disconnected;
}

/** Ends all that the thread runs and watches. */
export async function releaseThread(thread: Thread): Promise<void> {
  clearTimeout(thread.idleTimer);
  await Promise.all([
    disconnect(thread),
    thread.setupScript?.stop(),
    thread.check?.stop(),
    thread.reviewer?.stop(),
    closeTerminals(thread),
  ]);
  thread.setupScript = null;
}

/** An agent and a watcher cost memory, so a thread that is left alone gives both up. */
export function releaseWhenIdle(thread: Thread): void {
  clearTimeout(thread.idleTimer);
  thread.idleTimer = setTimeout(() => {
    if (thread.isWorking) return releaseWhenIdle(thread);
    void disconnect(thread);
    const sharers = thread.engine.threads.values().filter((other) => other.record.root === thread.record.root);
    if (!sharers.some((other) => other.connection)) checkpointsOf(thread).close().catch(thread.engine.report);
  }, idleMs).unref();
}
