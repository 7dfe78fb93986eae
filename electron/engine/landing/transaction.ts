import pLimit, { type LimitFunction } from "p-limit";
import { fileList } from "#shared/errors.ts";
import { whileWritingObjects } from "../git/gate.ts";
import { moveFiles, untrackedInTheWay } from "../git/landing/files.ts";
import { diffTrees, overlayPaths } from "../git/tree-edit.ts";
import { prepareWorkspace } from "../operations/go-back.ts";
import { type Journal, type Result, runOperation } from "../operations/journal.ts";
import { backupRefName } from "../operations/refs.ts";
import type { Operation } from "../store/schemas/operations.ts";
import { betweenTurns } from "../threads/exclusive.ts";
import type { Thread } from "../threads/thread.ts";
import { awaitUnreportedScan } from "../threads/unreported-changes.ts";
import { checkpointsOf } from "../threads/workspace.ts";
import type { Plan } from "./plan.ts";
import { withFilters } from "./user.ts";

const landingLocks = new Map<string, LimitFunction>();

/** Runs one landing of a repository at a time. The lock is their own, so that a slow hook keeps no new thread waiting. */
export function withLandingLock<T>({ project }: Thread, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const lock = landingLocks.getOrInsertComputed(project.commonDir, () => pLimit(1));
  const { promise, resolve, reject } = Promise.withResolvers<T>();
  // A landing that is stopped while it waits does not wait for the others to end.
  const onAbort = (): void => reject(signal.reason);
  signal.addEventListener("abort", onAbort);
  lock(() => {
    signal.removeEventListener("abort", onAbort);
    signal.throwIfAborted();
    return work();
  }).then(resolve, reject);
  return promise;
}

/** Has the thread to itself. `work` gets a signal that aborts with `callSignal`, with Stop and on shutdown. */
export function withThread<T>(
  thread: Thread,
  action: string,
  callSignal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  return betweenTurns(thread, action, async (threadSignal) => {
    const signal = AbortSignal.any([threadSignal, ...(callSignal ? [callSignal] : [])]);
    await prepareWorkspace(thread);
    await awaitUnreportedScan(thread);
    // What is committed is read from disk, so the snapshot must not lack a write that was made since the turn.
    await checkpointsOf(thread).findUnreportedChanges();
    return whileWritingObjects(thread.project.commonDir, () => work(signal)).catch((error: unknown) => {
      // The error of a killed git says less than the reason for killing it.
      threadSignal.throwIfAborted();
      throw error;
    });
  });
}

/** Runs `apply` as one operation that begins in the state of `plan`, with whatever has been written since. */
export async function transact(
  thread: Thread,
  header: Pick<Operation, "kind" | "label">,
  { workspace }: Pick<Plan, "workspace">,
  apply: (journal: Journal) => Promise<Result>,
): Promise<Operation> {
  const { commit: snapshot } = await checkpointsOf(thread).capture(thread.ref(backupRefName));
  return runOperation(thread, header, { ...workspace, snapshot }, apply);
}

/** Gives the thread's files, which are as in the tree `from` apart from the scripts' outputs, the content of `to`. */
export async function applyBaseChanges(
  thread: Thread,
  journal: Journal,
  { base, trees, excludedPaths, signal }: Plan,
  { from, to }: { from: string; to: string },
): Promise<void> {
  if (from === to) return;
  const { root } = thread.record;
  // Where the base changes a file that a script left, the base's version replaces it.
  const changed = excludedPaths.length > 0 ? await diffTrees(root, from, to) : new Map();
  const replaced = new Set(excludedPaths.filter((path) => changed.has(path)));
  const move = { from: replaced.size > 0 ? await overlayPaths(root, from, trees.disk, replaced) : from, to };
  const ignored = await untrackedInTheWay(root, move);
  if (ignored.length > 0) {
    const cause = `${base} has files that would overwrite untracked or ignored ones in the thread's folder`;
    throw new Error(`Nothing was changed, because ${cause}. Move these away first:${fileList(ignored)}`);
  }
  journal.writeIntent({ move });
  await moveFiles(root, move, withFilters(thread, signal));
}
