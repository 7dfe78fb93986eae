import { existsSync } from "node:fs";
import { join } from "node:path";
import { commitCheckpoint, mergePrivateLists, readManifest } from "../git/manifest.ts";
import { mergeTrees } from "../git/merge.ts";
import { commitTree } from "../git/objects.ts";
import { diffTrees, overlayPaths } from "../git/tree-edit.ts";
import { rebuildWorktree } from "../git/worktrees.ts";
import type { Workspace } from "../operations/baseline.ts";
import { resolveState } from "../operations/format-1.ts";
import { moveHead } from "../operations/head.ts";
import { recordWorkspace } from "../operations/journal.ts";
import { runRepeatableOperation } from "../operations/repeatable.ts";
import { observeWorkspace, readHeadState } from "../operations/state.ts";
import { readLastOperation, readPendingOperation } from "../store/operations.ts";
import { exclusively } from "./exclusive.ts";
import { moveForeignRepository, needsRelink, relinkIfNeeded } from "./repair.ts";
import type { Thread } from "./thread.ts";
import { announceView } from "./view.ts";
import { checkpointsOf, ensureFolder, requireRepository, whatIsMissing, worktreeOf } from "./workspace.ts";

/** For a worktree that the user deleted. Large ignored files are gone with it, so the set-up script runs again. */
export function rebuild(thread: Thread): Promise<void> {
  return exclusively(thread, "rebuild its worktree", async () => {
    requireRepository(thread);
    const isContinued = readPendingOperation(thread.engine.db, thread.id)?.kind === "rebuild";
    await moveForeignRepository(thread);
    if (needsRelink(thread)) return relinkIfNeeded(thread);
    if (!isContinued && !whatIsMissing(thread))
      throw new Error("The thread's worktree is there, so there is nothing to rebuild.");
    const isHalfApplied = (): boolean => existsSync(join(thread.record.root, ".git")) && !whatIsMissing(thread);
    await runRepeatableOperation(thread, "rebuild", () => makeWorktreeAgain(thread, isContinued), isHalfApplied);
    announceView(thread);
  });
}

async function makeWorktreeAgain(thread: Thread, isContinued: boolean): Promise<void> {
  const operation = readLastOperation(thread.engine.db, thread.id);
  const state = operation?.after ?? operation?.before;
  const last = state && (await resolveState(thread, state, thread.project.root));
  const checkpoints = checkpointsOf(thread);
  await checkpoints.close();
  const { branch, baseCommit } = thread.record;
  await rebuildWorktree({ ...worktreeOf(thread), branch, commit: last?.git.head ?? baseCommit, isContinued });

  const { ignoredFiles } = last ? await readManifest(thread.project.root, last.snapshot) : {};
  const restoreFiles = (target: string, paths?: string[]): Promise<unknown> =>
    checkpoints.restore({
      safetyRef: thread.ref("rebuilt"),
      choose: async () => ({ target, paths, ignoredFiles }),
      beforeWrite() {},
    });
  if (operation?.before && last && !state.git && operation.turnId === null) {
    // Format 1 recorded only where a restore took its paths from, and left HEAD alone.
    await restoreFiles(operation.before.snapshot);
    await restoreFiles(last.snapshot, operation.paths);
  } else if (last) {
    const current = await readHeadState(thread);
    await restoreFiles(await mergeWithHead(thread, last, current.head));
    // Git's record of the worktree, with MERGE_HEAD, may have been pruned.
    const { head, merging } = last.git;
    if (merging && !current.merging && current.head === head) await moveHead(thread, current, { ...current, merging });
  }
  thread.update({ folder: "bare", needsSetup: true });
  await ensureFolder(thread);
  await recordWorkspace(thread, "rebuild", await observeWorkspace(thread));
}

/** The files of `last`, with what was committed, merged or rebased by hand since. On conflict, `head` is the newer. */
async function mergeWithHead(thread: Thread, { snapshot, git }: Workspace, head: string | null): Promise<string> {
  const { root } = thread.record;
  if (!head || head === git.head) return snapshot;
  const ours = await commitTree(
    root,
    `${snapshot}^{tree}`,
    [git.head, git.merging].filter((parent) => parent !== null),
    "Skein work\n",
  );
  const [merged, moved] = await Promise.all([
    mergeTrees(root, ours, head, ["merge.renormalize=true"]),
    diffTrees(root, git.head, head),
  ]);
  // A checkpoint, because it has the files of `head` as they are on disk and not as git stores them.
  const { commit: checkedOut } = await checkpointsOf(thread).capture(null);
  const versusHead = await diffTrees(root, head, merged.tree);
  const [movedPaths, conflicts] = [new Set(moved.keys()), new Set(merged.conflicts)];
  const mergedPaths = new Set(versusHead.keys()).intersection(movedPaths).difference(conflicts);
  const withHead = await overlayPaths(root, snapshot, checkedOut, movedPaths.difference(mergedPaths));
  const tree = await overlayPaths(root, withHead, merged.tree, mergedPaths);
  const manifests = await Promise.all([readManifest(root, snapshot), readManifest(root, checkedOut)]);
  return commitCheckpoint(root, tree, [head], { ...manifests[0], private: mergePrivateLists(...manifests) });
}
