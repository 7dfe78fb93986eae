import { cp, mkdir } from "node:fs/promises";
import { join } from "node:path";
import { statIfPresent } from "../git/paths.ts";
import { isUnlinked, relinkWorktree } from "../git/worktrees/relink.ts";
import { removeAll } from "../git/worktrees/remove.ts";
import { readLastState } from "../operations/state.ts";
import { readPendingOperation } from "../store/operations.ts";
import type { Thread } from "./thread.ts";
import { whatIsMissing, worktreeOf } from "./workspace.ts";

const hasWorktree = (thread: Thread): boolean =>
  !thread.record.inPlace && thread.record.folder === "ready" && whatIsMissing(thread) !== "repository";

/** Whether the worktree's files are there, but git no longer knows them as a worktree, as after `rm .git`. */
export function needsRelink(thread: Thread): boolean {
  return hasWorktree(thread) && isUnlinked(thread.record.root) && !readPendingOperation(thread.engine.db, thread.id);
}

export async function relinkIfNeeded(thread: Thread): Promise<void> {
  if (!needsRelink(thread)) return;
  const { branch, baseCommit } = thread.record;
  await relinkWorktree({ ...worktreeOf(thread), branch, commit: readLastState(thread)?.git?.head ?? baseCommit });
  thread.announceState({ missing: null });
}

/** Moves a repository that `git init` made in place of the worktree's `.git` to the data directory. Returns its new path. */
export async function moveForeignRepository(thread: Thread): Promise<string | null> {
  const dotGit = join(thread.record.root, ".git");
  if (!hasWorktree(thread) || !statIfPresent(dotGit)?.isDirectory()) return null;
  const destination = join(thread.engine.home.root, "replaced", `${thread.id}-${Date.now()}.git`);
  await mkdir(destination, { recursive: true });
  await cp(dotGit, destination, { recursive: true, verbatimSymlinks: true });
  await removeAll(dotGit);
  return destination;
}
