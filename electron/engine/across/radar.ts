import { isDeepStrictEqual } from "node:util";
import pLimit, { type LimitFunction } from "p-limit";
import type { Conflict } from "#shared/races.ts";
import type { Engine } from "../engine.ts";
import { branchTips } from "../git/merge.ts";
import { isWithin } from "../git/paths.ts";
import { filterExisting } from "../operations/baseline.ts";
import { ConflictCache } from "../store/conflict-cache.ts";
import { listThreads, type Thread } from "../threads/thread.ts";
import { listConflictsBetween, listConflictsWithBase, readWork, type Sweep, type Work } from "./thread-work.ts";

/** Lets the turn's end reach the window first, and gathers turns that end together. */
const delayMs = 200;

interface Watch {
  root: string;
  queue: LimitFunction;
  timer?: NodeJS.Timeout;
}

/** Tells which threads of a project would conflict with each other or with their base. No turn ever waits for it. */
export class Radar {
  readonly #engine: () => Engine;
  readonly #watches = new Map<string, Watch>();

  constructor(engine: () => Engine) {
    this.#engine = engine;
  }

  /** Sweeps the thread's project soon, in the background. */
  refresh(thread: Thread): void {
    if (!hasBase(thread)) return;
    const { projectId } = thread.record;
    const watch = this.#watch(projectId);
    watch.timer ??= setTimeout(() => {
      watch.timer = undefined;
      const engine = this.#engine();
      if (watch.queue.pendingCount > 0) return;
      this.sweep(projectId, false).catch((error: unknown) => engine.shutdown.signal.aborted || engine.report(error));
    }, delayMs).unref();
  }

  /** Rejects when the engine stops. What it has computed by then is kept for the next sweep. */
  sweep(projectId: string, rescan: boolean): Promise<Conflict[]> {
    const watch = this.#watch(projectId);
    return watch.queue(async () => {
      const engine = this.#engine();
      const { signal } = engine.shutdown;
      signal.throwIfAborted();
      const { root } = watch;
      const cache = new ConflictCache(engine.db, root);
      const threads = (): Thread[] => listThreads(engine).filter((one) => hasBase(one) && one.project.root === root);
      const conflicts = await findConflicts(threads(), { root, rescan, cache, signal });
      cache.prune(Array.from(engine.projects.values(), (project) => project.root));
      for (const thread of threads()) tell(thread, conflicts);
      return conflicts;
    });
  }

  /** Settles once no sweep is under way. */
  async idle(): Promise<void> {
    await Promise.all(this.#watches.values().map(({ queue }) => queue(() => {})));
  }

  /** Projects that are folders of one checkout land on the same branches, so they are swept together. */
  #watch(projectId: string): Watch {
    const root = this.#engine().projects.get(projectId)?.root ?? "";
    return this.#watches.getOrInsertComputed(root, () => ({ root, queue: pLimit(1) }));
  }
}

/** Imported threads, of which there may be thousands, have none. */
function hasBase({ record }: Thread): boolean {
  return !record.inPlace || record.baseBranch !== null || record.baseCommit !== null;
}

async function findConflicts(all: Thread[], options: Omit<Sweep, "tips" | "missingCommits">): Promise<Conflict[]> {
  const threads = all.filter((thread) => thread.record.folder === "ready").reverse();
  if (threads.length === 0) return [];
  const { root, cache, signal } = options;
  const commits = cache.listCommits();
  const [tips, existingCommits] = await Promise.all([branchTips(root), filterExisting(root, commits)]);
  const sweep = { ...options, tips, missingCommits: new Set(commits).difference(existingCommits) };
  const works: Work[] = [];
  for (const thread of threads) {
    // One thread whose directory cannot be read must not fail the sweep for the others.
    const work = await readWork(sweep, thread).catch((error: unknown) => {
      signal.throwIfAborted();
      thread.engine.report(error);
    });
    if (work) works.push(work);
  }

  const conflicts: Conflict[] = [];
  for (const [index, a] of works.entries()) {
    const { id, baseBranch, root: directory } = a.thread.record;
    if (baseBranch) conflicts.push({ a: id, b: baseBranch, files: await listConflictsWithBase(sweep, a) });
    for (const b of works.slice(index + 1)) {
      if (b.thread.record.baseBranch !== baseBranch || b.thread.record.root === directory) continue;
      if (overlap(a.pathSet, b.pathSet))
        conflicts.push({ a: id, b: b.thread.id, files: await listConflictsBetween(sweep, a, b) });
    }
  }
  return conflicts.filter(({ files }) => files.length > 0);
}

/** A file also clashes with a folder of its name. */
function overlap(a: Set<string>, b: Set<string>): boolean {
  return a.values().some((path) => isWithin(b, path)) || b.values().some((path) => isWithin(a, path));
}

/** Rivals in a race are meant to conflict, so the thread is not marked for them. */
function tell(thread: Thread, all: Conflict[]): void {
  const { id, race } = thread.record;
  const conflicts = all
    .flatMap(({ a, b, files }) => (a === id ? [{ with: b, files }] : b === id ? [{ with: a, files }] : []))
    .filter((conflict) => !race || thread.engine.threads.get(conflict.with)?.record.race !== race);
  if (!isDeepStrictEqual(conflicts, thread.record.conflicts ?? [])) thread.update({ conflicts });
}
