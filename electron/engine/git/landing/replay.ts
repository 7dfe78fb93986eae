import { existsSync } from "node:fs";
import { fileList } from "#shared/errors.ts";
import { git, gitList, type GitOptions } from "../runner.ts";
import { removeWorktree } from "../worktrees.ts";
import { inRepositoryTurn } from "../worktrees/registry.ts";
import { contains, countCommits } from "./position.ts";

// No other branch may move, and every commit is kept as it is.
const plainRebase = ["updateRefs", "autoSquash", "autoStash", "rebaseMerges"].map((key) => `rebase.${key}=false`);

export class ReplayConflictError extends Error {}

/**
 * The commits from `forkPoint` to `head` rebased onto `onto`, by way of a worktree at `scratch`, so that no real one is ever mid-rebase.
 * A conflict that a later commit resolved would come up again, so each commit's own side wins. The caller knows the
 * tree that the whole must have, and commits the difference.
 */
export async function replay(
  root: string,
  { head, forkPoint, onto, scratch }: Record<"head" | "forkPoint" | "onto" | "scratch", string>,
  user: GitOptions,
): Promise<string> {
  if ((await countCommits(root, "--no-merges", head, `^${onto}`, `^${forkPoint}`)) === 0) return onto;
  if (
    forkPoint === onto &&
    (await contains(root, head, onto)) &&
    (await countCommits(root, "--merges", head, `^${onto}`)) === 0
  )
    return head;
  // The scratch worktree lacks a hooks folder that is ignored.
  const hooks = await git(root, ["rev-parse", "--path-format=absolute", "--git-path", "hooks"], user);
  const config = [...plainRebase, "rerere.enabled=false", `core.hooksPath=${hooks}`];
  await removeScratch(root, scratch);
  try {
    await inRepositoryTurn(root, () =>
      git(root, ["worktree", "add", "--detach", "--no-checkout", "--", scratch, head]),
    );
    await git(scratch, ["read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"], { env: user.env });
    await git(scratch, ["rebase", "--quiet", "--strategy-option=theirs", "--onto", onto, forkPoint], {
      ...user,
      config,
    }).catch(async (error: unknown) => {
      const files = await gitList(scratch, ["diff-files", "-z", "--name-only", "--diff-filter=U"]);
      if (files.length === 0) throw error;
      const advice = "The thread's commits do not apply one by one, so land it by squash or merge.";
      throw new ReplayConflictError(`${advice} They conflict in:${fileList(files)}`);
    });
    return await git(scratch, ["rev-parse", "HEAD"]);
  } finally {
    await removeScratch(root, scratch);
  }
}

export async function removeScratch(repoRoot: string, path: string): Promise<void> {
  if (existsSync(path)) await removeWorktree({ repoRoot, path, branch: null });
}
