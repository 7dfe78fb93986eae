import { rm } from "node:fs/promises";
import type { DeletePreview } from "#shared/threads.ts";
import { removeUnusedImages } from "../attachments.ts";
import { changedPaths } from "../git/diff.ts";
import { deleteRefs, dropUnreferenced, readRefs } from "../git/refs.ts";
import { diffTrees, overlayCheckpointPaths } from "../git/tree-edit.ts";
import { describeLoss, removeWorktree } from "../git/worktrees.ts";
import { filterExisting } from "../operations/baseline.ts";
import { listThreadsInDirectory } from "../operations/go-back.ts";
import { isGoBack, readHistory } from "../operations/history.ts";
import { applyLaterLandings } from "../operations/landed.ts";
import { readLastState } from "../operations/state.ts";
import { readAttachmentIds } from "../store/attachments.ts";
import { collectPrivateContent } from "../projects/private-content.ts";
import { deleteThread as deleteRecord } from "../store/threads.ts";
import { countLiveTurns } from "../store/turns.ts";
import { archiveOf } from "./archive.ts";
import { hasFolder } from "./compare.ts";
import { exclusively } from "./exclusive.ts";
import { releaseThread } from "./session.ts";
import type { Thread } from "./thread.ts";
import { snapshotNow } from "./work.ts";
import { checkpointsOf, indexFolder, whatIsMissing, worktreeOf } from "./workspace.ts";

export async function previewDelete(thread: Thread): Promise<DeletePreview> {
  const { inPlace, folder, branch } = thread.record;
  const turns = countLiveTurns(thread.engine.db, thread.id);
  const noLoss = { turns, uncommittedFiles: [], ignoredFiles: [], unmergedCommits: [], undoOnlyFiles: [] };
  if (folder === "unmade" || whatIsMissing(thread) === "repository") return noLoss;
  const [undoOnlyFiles, loss] = await Promise.all([
    listUndoOnlyFiles(thread),
    inPlace ? {} : describeLoss({ ...archiveOf(thread), branch }),
  ]);
  return { ...noLoss, ...loss, undoOnlyFiles };
}

/** The files of which a restore, a revert or an undo replaced a version that neither the base nor the thread has now. */
async function listUndoOnlyFiles(thread: Thread): Promise<string[]> {
  const { root } = thread.project;
  const entries = readHistory(thread.engine.db, thread.id).filter((entry) => isGoBack(entry) && entry.paths.length > 0);
  if (entries.length === 0) return [];
  const current = hasFolder(thread) ? await snapshotNow(thread) : readLastState(thread)!.snapshot;
  const stored = await filterExisting(root, [current, ...entries.map(({ before }) => before.snapshot)]);
  const files = new Set<string>();
  for (const { before, paths } of entries.filter(({ before }) => stored.has(current) && stored.has(before.snapshot))) {
    const replaced = new Set(paths).intersection(new Set(await changedPaths(root, current, before.snapshot)));
    if (replaced.size === 0) continue;
    const { baseline } = (await applyLaterLandings(thread, before, root)).git;
    const [versusCurrent, own] = await Promise.all([
      diffTrees(root, current, before.snapshot),
      overlayCheckpointPaths(root, baseline, before.snapshot, replaced).then((tree) => diffTrees(root, baseline, tree)),
    ]);
    // A path that neither tree has is an ignored file.
    for (const path of replaced)
      if (!path.endsWith("/") && (own.get(path)?.to || !versusCurrent.has(path))) files.add(path);
  }
  return [...files].sort();
}

export function deleteThread(thread: Thread): Promise<void> {
  return exclusively(thread, "delete it", () => remove(thread));
}

/** A spare that has been claimed meanwhile stays. */
export function deleteSpare(thread: Thread): Promise<void> {
  return thread.lock(async () => {
    if (thread.record.spare && thread.engine.threads.has(thread.id)) await remove(thread);
  });
}

async function remove(thread: Thread): Promise<void> {
  const { engine, project } = thread;
  await thread.making?.catch(() => {});
  await releaseThread(thread);
  if (listThreadsInDirectory(thread).length === 0) {
    await checkpointsOf(thread).close();
    await rm(indexFolder(thread), { recursive: true, force: true });
  }
  // Without its repository, a worktree may be the only copy of the files, and nobody could be told what it holds.
  const hasRepository = whatIsMissing(thread) !== "repository";
  const refs = hasRepository ? await readRefs(project.root, thread.ref()) : new Map<string, string>();
  if (hasRepository) {
    if (!thread.record.inPlace) await removeWorktree({ ...worktreeOf(thread), branch: thread.record.branch });
    await deleteRefs(project.root, [...refs.keys()]);
    await rm(archiveOf(thread).archiveFolder, { recursive: true, force: true });
  }
  const imageIds = readAttachmentIds(engine.db, thread.id);
  deleteRecord(engine.db, thread.id);
  engine.threads.delete(thread.id);
  if (listThreadsInDirectory(thread).length === 0) engine.checkpoints.delete(thread.record.root);
  thread.announceState({ queue: [] });
  engine.overview.emit({ type: "thread.removed", id: thread.id });
  if (!thread.record.spare) await removeUnusedImages(engine.home, engine.db, imageIds).catch(engine.report);
  if (!thread.record.spare) await collectPrivateContent(engine).catch(engine.report);
  if (!hasRepository) return;
  const freed = dropUnreferenced(project.root, [...refs.values()]).catch(engine.report);
  // Objects are deleted only while no operation builds on any, and one may be in a hook for long.
  const isRepositoryBusy = engine.threads
    .values()
    .some((other) => other.operation && other.project.commonDir === project.commonDir);
  if (!isRepositoryBusy) await freed;
}
