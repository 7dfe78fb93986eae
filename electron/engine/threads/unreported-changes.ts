import { changedFiles } from "../git/diff.ts";
import { commitCheckpoint, mergePrivateLists, readManifest } from "../git/manifest.ts";
import { setRef } from "../git/refs.ts";
import { overlayPaths } from "../git/tree-edit.ts";
import { toKeepRef } from "../operations/refs.ts";
import { readLastOperation, writeOperation } from "../store/operations.ts";
import { lastTurn, writeTurn } from "../store/turns.ts";
import type { Thread } from "./thread.ts";
import { announceView } from "./view.ts";
import { checkpointsOf } from "./workspace.ts";

// No watcher reports a write through a memory map. So after each turn every file's stats are read, off the turn's
// critical path, and its checkpoint is corrected before anything reads it for a review, a landing or an archive.

/** Lets the turn's end reach the window, and a queued message start, first. */
const scanDelayMs = 250;

const scans = new WeakMap<Thread, () => Promise<void>>();

/** Schedules the scan for the turn whose last checkpoint has just been taken. */
export function scheduleUnreportedScan(thread: Thread): void {
  const capturedAt = Date.now();
  let running: Promise<void> | undefined;
  const run = (): Promise<void> => (running ??= correctLastTurn(thread, capturedAt).catch(thread.engine.report));
  scans.set(thread, run);
  setTimeout(
    () => scans.get(thread) === run && !thread.engine.stopping && !thread.isLocked && run(),
    scanDelayMs,
  ).unref();
}

/** Resolves once the scan for the thread's last turn has run. */
export async function awaitUnreportedScan(thread: Thread): Promise<void> {
  await scans.get(thread)?.();
}

async function correctLastTurn(thread: Thread, capturedAt: number): Promise<void> {
  const { db } = thread.engine;
  const { root } = thread.record;
  if (!thread.engine.threads.has(thread.id)) return;
  const checkpoints = checkpointsOf(thread);
  const changes = await checkpoints.findUnreportedChanges();
  const paths = new Set(changes.keys().filter((path) => changes.get(path)! <= capturedAt));
  if (paths.size === 0 || thread.engine.stopping) return;
  const [turn, operation] = [lastTurn(db, thread.id), readLastOperation(db, thread.id)];
  if (!turn?.before || !turn.after || !operation?.after || operation.turnId !== turn.id) return;

  const { commit: current } = await checkpoints.capture(null);
  const [manifest, currentManifest] = await Promise.all([readManifest(root, turn.after), readManifest(root, current)]);
  const tree = await overlayPaths(root, turn.after, current, paths);
  const head = operation.after.git?.head;
  const after = await commitCheckpoint(root, tree, head ? [head] : [], {
    ...manifest,
    private: mergePrivateLists(manifest, currentManifest),
  });
  const files = await changedFiles(root, turn.before, after);
  // A later turn or operation has built on the old checkpoint, and counts the change as made by hand.
  const isStillLast = (): boolean => !thread.turn && readLastOperation(db, thread.id)?.id === operation.id;
  if (!isStillLast()) return;
  await setRef(root, toKeepRef(thread, after), after);
  if (!isStillLast()) return;
  db.transaction(() => {
    writeTurn(db, { ...lastTurn(db, thread.id)!, after, files });
    writeOperation(db, {
      ...operation,
      after: { ...operation.after!, snapshot: after },
      paths: [...new Set([...operation.paths, ...paths])],
    });
  });
  announceView(thread);
}
