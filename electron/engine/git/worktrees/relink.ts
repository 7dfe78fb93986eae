import { existsSync, readdirSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { statIfPresent } from "../paths.ts";
import { git } from "../runner.ts";
import { attachBranchIfFree, branchTip } from "./branches.ts";
import { findRecord, inRepositoryTurn, linkWorktree, readPointer } from "./registry.ts";
import { removeAll } from "./remove.ts";

/** Whether `path` has files, but its `.git` is gone or names a record that is. */
export function isUnlinked(path: string): boolean {
  const pointer = readPointer(join(path, ".git"));
  if (pointer) return !existsSync(pointer);
  return !statIfPresent(join(path, ".git")) && !!statIfPresent(path)?.isDirectory() && readdirSync(path).length > 0;
}

/** Makes `path` a worktree again and touches none of its files. Without git's record, it is at `branch` or else at `commit`. */
export function relinkWorktree(options: {
  repoRoot: string;
  path: string;
  branch: string | null;
  commit: string | null;
}): Promise<void> {
  const { repoRoot, path, branch, commit } = options;
  return inRepositoryTurn(repoRoot, async (commonDir) => {
    if (!isUnlinked(path)) return;
    const record = findRecord(commonDir, path);
    if (record) return linkWorktree(record, path);
    // Git adds a worktree only in an empty directory.
    const scratch = await mkdtemp(join(dirname(path), ".relink-"));
    try {
      const temporary = join(scratch, basename(path));
      const head = (await branchTip(repoRoot, branch)) ?? commit ?? "HEAD";
      await git(repoRoot, ["worktree", "add", "--detach", "--no-checkout", "--", temporary, head]);
      await git(temporary, ["read-tree", "HEAD"]);
      await attachBranchIfFree(temporary, branch);
      linkWorktree(findRecord(commonDir, temporary)!, path);
    } finally {
      await removeAll(scratch);
    }
  });
}
