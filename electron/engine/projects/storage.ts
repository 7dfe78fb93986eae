import { lstat, readdir } from "node:fs/promises";
import { join } from "node:path";
import type { ProjectStorage } from "#shared/threads.ts";
import type { Engine } from "../engine.ts";
import { statIfPresent } from "../git/paths.ts";
import { getPrivatePath } from "../git/private/store.ts";
import { checkpointBytes, dropUnreferenced } from "../git/refs.ts";
import { deleteUnneededRefs, restoreMissingRefs } from "../operations/refs.ts";
import { readLastOperation, readOperations, writeOperation } from "../store/operations.ts";
import type { ProjectRecord } from "../store/projects.ts";
import { readStartedTurns, readTurns, type TurnRecord, writeTurn } from "../store/turns.ts";
import { listThreads, type Thread } from "../threads/thread.ts";
import { runNext } from "../threads/turn.ts";
import { announceView } from "../threads/view.ts";
import { checkpointsOf } from "../threads/workspace.ts";
import { collectPrivateContent, listThreadKeys } from "./private-content.ts";

const dayMs = 24 * 60 * 60 * 1000;

export async function measureStorage(engine: Engine, project: ProjectRecord): Promise<ProjectStorage> {
  const threads = listThreads(engine, project.id).filter(({ record }) => !record.inPlace);
  const storage = { checkpointBytes: await checkpointBytes(project.root), worktreeBytes: 0, archiveBytes: 0 };
  for (const key of await listThreadKeys(engine, listThreads(engine, project.id)))
    storage.checkpointBytes += statIfPresent(getPrivatePath(key))?.size ?? 0;
  for (const { id, record } of threads) {
    storage.worktreeBytes += await folderBytes(record.root);
    storage.archiveBytes += await folderBytes(join(engine.home.archives, id));
  }
  return storage;
}

/** Links are not followed, and what vanishes meanwhile counts as nothing. */
async function folderBytes(folder: string): Promise<number> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const sizeOf = (name: string): Promise<number> =>
    lstat(join(folder, name)).then(
      ({ size }) => size,
      () => 0,
    );
  const sizes = await Promise.all(entries.filter((entry) => !entry.isDirectory()).map(({ name }) => sizeOf(name)));
  let bytes = sizes.reduce((sum, size) => sum + size, 0);
  for (const entry of entries) if (entry.isDirectory()) bytes += await folderBytes(join(folder, entry.name));
  return bytes;
}

/** Returns how many checkpoints were dropped. */
export async function prune(engine: Engine, project: ProjectRecord, olderThanDays: number): Promise<number> {
  const cutoff = Date.now() - olderThanDays * dayMs;
  const dropped = new Set<string>();
  for (const thread of listThreads(engine, project.id)) {
    if (thread.isLocked || !readLastOperation(engine.db, thread.id)) continue;
    await thread.lock(async () => {
      // The database lets go first: a crash then leaves a ref too many, never a turn whose snapshot is gone.
      engine.db.durably(() => markPruned(thread, cutoff));
      // An open scanner keeps all the private content that it has seen.
      if (!thread.turn) await checkpointsOf(thread).close();
      await restoreMissingRefs([thread]);
      for (const commit of await deleteUnneededRefs(thread)) dropped.add(commit);
    });
    // A message that arrived meanwhile waited for the lock.
    setImmediate(() => Promise.try(runNext, thread).catch(engine.report));
    announceView(thread);
  }
  await dropUnreferenced(project.root, [...dropped]);
  await collectPrivateContent(engine).catch(engine.report);
  return dropped.size;
}

/** The operations stay in the log, which tells what has landed. Only their snapshots are released. */
function markPruned(thread: Thread, cutoff: number): void {
  const { db } = thread.engine;
  const live = readTurns(db, thread.id);
  const [first, latest] = [live.find((turn) => turn.before), live.findLast((turn) => turn.after)];
  const turns = new Map<number | null, TurnRecord>(readStartedTurns(db, thread.id).map((turn) => [turn.id, turn]));
  const operations = readOperations(db, thread.id);
  for (const operation of operations) {
    const turn = turns.get(operation.turnId);
    const endedAt = turn ? (turn.endedAt ?? Infinity) : operation.at;
    // A script's snapshot tells its outputs from later edits to them.
    const isScript = operation.kind === "setup" || operation.kind === "check";
    if (endedAt > cutoff || (turn && turn.id === latest?.id) || isScript) continue;
    const keepsBefore = !!turn && turn.id === first?.id;
    // The next operation derives its git state from the last state.
    const isLast = operation === operations.at(-1);
    const { before, after } = operation;
    writeOperation(db, {
      ...operation,
      before: before && (keepsBefore || (isLast && (!after || !after.git)) ? before : { ...before, isPruned: true }),
      after: after && (isLast ? after : { ...after, isPruned: true }),
    });
    if (turn?.before)
      writeTurn(db, { ...turn, before: keepsBefore ? turn.before : undefined, after: undefined, pruned: true });
  }
}
