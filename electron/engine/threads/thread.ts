import { join, relative } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import { emptySessionState, type SessionState } from "#shared/agents.ts";
import type { ThreadEvent } from "#shared/events.ts";
import type { ThreadState, ThreadSummary } from "#shared/threads.ts";
import type { Supervised } from "../agents/process/supervise.ts";
import type { Engine } from "../engine.ts";
import { Feed } from "../feed.ts";
import type { ProjectRecord } from "../store/projects.ts";
import { type ThreadRecord, writeThread } from "../store/threads.ts";
import { readLastSession } from "../store/turns.ts";
import type { Terminal } from "../terminals/terminal.ts";
import type { RunningCheck } from "./check.ts";
import type { LiveTurn } from "./live-turn.ts";
import type { Connection } from "./session.ts";

/** A thread's stored record, and what it has going on in this process. */
export class Thread {
  readonly engine: Engine;
  record: ThreadRecord;
  readonly feed = new Feed<ThreadEvent>();
  /** Held for whatever remakes the folder or the history. No turn starts meanwhile. */
  readonly lock: LimitFunction = pLimit(1);
  /** Aborts the operation that holds `lock`, with its git processes and hooks. */
  operation: AbortController | null = null;
  turn: LiveTurn | null = null;
  /** The last turn, while its end could not be stored. */
  unsaved: { turn: LiveTurn; save(): void } | null = null;
  connection: Connection | null = null;
  /** Settles once the last session is closed and its commands have ended. */
  disconnected: Promise<void> = Promise.resolve();
  /** The queue moves on by itself only after a turn that completed, or when the user sends. */
  queueFlows = false;
  /** The queued messages that the agent has and the model has not got yet. */
  readonly steeringIds = new Set<number>();
  /** One for each editor that is open on a queued message. */
  readonly editHolds = new Set<{ id: number }>();
  /** Under way while its worktree is being made. */
  making: Promise<void> | null = null;
  /** What went amiss in making it, for the first turn to show. */
  folderWarning: string | null | undefined;
  /** Kept after it exits, because it may have left a server running. */
  setupScript: Supervised | null = null;
  check: RunningCheck | null = null;
  /** By id. One that is closed stays until its processes have ended. */
  readonly terminals = new Map<string, Terminal>();
  /** Another agent that is reading its changes. */
  reviewer: { stop(): Promise<void> } | null = null;
  idleTimer: NodeJS.Timeout | undefined;
  #session: SessionState | undefined;

  constructor(engine: Engine, record: ThreadRecord) {
    this.engine = engine;
    this.record = record;
  }

  get id(): string {
    return this.record.id;
  }

  get project(): ProjectRecord {
    return this.engine.projects.get(this.record.projectId)!;
  }

  get cwd(): string {
    return join(this.record.root, relative(this.project.root, this.project.path));
  }

  get isArchived(): boolean {
    return this.record.folder === "archived" || this.record.folder === "unarchiving";
  }

  get isLocked(): boolean {
    return this.lock.activeCount + this.lock.pendingCount > 0;
  }

  get isWorking(): boolean {
    return (
      Boolean(this.turn || this.unsaved || this.check || this.reviewer) ||
      this.isLocked ||
      Boolean(this.#session?.tasks.length)
    );
  }

  get summary(): ThreadSummary {
    const { id, projectId, title, agent, model, effort, mode, root, inPlace, branch, baseBranch } = this.record;
    const { port, pinned, unread, updatedAt, lastOutcome, race, conflicts, checkedAt } = this.record;
    const active = this.turn?.requests.size ? "waiting" : "running";
    const status = this.turn ? active : this.isArchived ? "archived" : "idle";
    const place = { root, cwd: this.cwd, inPlace, branch, baseBranch, port };
    const marks = { pinned, unread, updatedAt, lastOutcome, race, conflicts, checkedAt, checking: this.check !== null };
    return { id, projectId, title, agent, status, model, effort, mode, ...place, ...marks };
  }

  get session(): SessionState {
    return (this.#session ??= { ...emptySessionState, ...readLastSession(this.engine.db, this.id) });
  }

  updateSession(changes: Partial<SessionState>): void {
    this.#session = { ...this.session, ...changes };
    this.announceState(changes);
  }

  /** Falls back to the state that the last turn left. */
  resetSession(): void {
    this.#session = undefined;
  }

  /** Stores the changes and tells every client. */
  update(changes: Partial<ThreadRecord>): void {
    const record = { ...this.record, ...changes };
    writeThread(this.engine.db, record);
    this.record = record;
    this.announce();
  }

  announce(): void {
    if (this.record.spare) return;
    const thread = this.summary;
    this.feed.emit({ type: "thread", thread });
    this.engine.overview.emit({ type: "threads", threads: [thread] }, { canWait: true });
  }

  announceState(state: Partial<ThreadState>): void {
    this.feed.emit({ type: "state", state });
  }

  /** The hidden ref that keeps one of this thread's snapshots. With no name, the prefix of them all. */
  ref(name = ""): string {
    return `refs/skein/${this.id}/${name}`;
  }
}

/** Newest first. */
export function listThreads(engine: Engine, projectId?: string): Thread[] {
  return [...engine.threads.values()]
    .filter(({ record }) => !record.spare && (projectId === undefined || record.projectId === projectId))
    .sort((a, b) => b.record.updatedAt - a.record.updatedAt);
}

export function findThread(engine: Engine, prefix: string): Thread {
  const exact = engine.threads.get(prefix);
  const matches =
    exact?.record.spare === false ? [exact] : listThreads(engine).filter(({ id }) => id.startsWith(prefix));
  const [thread] = matches;
  if (!thread) throw new Error(`There is no thread "${prefix}".`);
  if (matches.length > 1) throw new Error(`"${prefix}" could be ${matches.map(({ id }) => id).join(" or ")}.`);
  return thread;
}
