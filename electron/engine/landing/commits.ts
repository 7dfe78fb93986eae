import type { Strategy } from "#shared/landing.ts";
import { setPosition } from "../git/landing/position.ts";
import { replay } from "../git/landing/replay.ts";
import { commitAsUser, listCommittedPaths } from "../git/landing/staging.ts";
import { mergeTrees } from "../git/merge.ts";
import { treeOf } from "../git/objects.ts";
import type { GitOptions } from "../git/runner.ts";
import { isDiverged } from "../operations/baseline.ts";
import type { Journal } from "../operations/journal.ts";
import type { Thread } from "../threads/thread.ts";
import { writeMessage } from "./message.ts";
import { isUncommitted, type Plan } from "./plan.ts";
import { applyBaseChanges } from "./transaction.ts";
import { getScratchDirectory } from "./user.ts";
import type { Evidence } from "./verify.ts";

// Every commit is made in the thread's own worktree, where hooks find the files and the installed packages.

/** Whether the thread's commits hold changes that are not its work, so that no strategy can keep them. */
export async function isSquashOnly({ record }: Thread, { workspace, excludedPaths }: Plan): Promise<boolean> {
  const { git } = workspace;
  const { head, forkPoint } = git;
  if (record.inPlace) return false;
  if (!head || !forkPoint || isDiverged(git)) return true;
  if (excludedPaths.length === 0 || head === forkPoint) return false;
  return !new Set(await listCommittedPaths(record.root, head, forkPoint)).isDisjointFrom(new Set(excludedPaths));
}

interface CommitOptions {
  strategy: Strategy;
  message?: string;
  user: GitOptions;
}

/** Leaves the thread's branch and files at `commit`, which the base is to have. `hookEdits` is what hooks changed in it. */
export async function makeCommits(
  thread: Thread,
  journal: Journal,
  plan: Plan,
  { strategy, message, user }: CommitOptions,
): Promise<{ commit: string; hookEdits: Evidence[] }> {
  const { root, branch } = thread.record;
  const { base, tip, trees } = plan;
  const { head, merging, forkPoint } = plan.workspace.git;
  const hookEdits: Evidence[] = [];
  const describe = async (from: string, to: string): Promise<string> =>
    message ?? writeMessage(thread, from, to, user.signal);
  const commitTree = async (tree: string, text: string): Promise<string> => {
    const commit = await commitAsUser(root, tree, text, user);
    hookEdits.push({ from: tree, to: commit });
    return commit;
  };

  if (strategy === "merge" && head && tip) {
    const hasNewCommit = isUncommitted(plan);
    const own = hasNewCommit
      ? await commitTree(trees.work, await describe(merging ? trees.start : trees.head, trees.work))
      : head;
    // A hook may have changed the work.
    const { tree, conflicts } = await mergeTrees(root, own, tip);
    if (conflicts.length > 0) throw new Error(`A hook changed ${conflicts[0]}, which now conflicts with ${base}.`);
    await applyBaseChanges(thread, journal, plan, { from: await treeOf(root, own), to: tree });
    await setPosition(root, { head: tip, merging: own });
    return { commit: await commitTree(tree, (!hasNewCommit && message) || `Merge branch '${branch}'`), hookEdits };
  }

  const replays = strategy === "rebase" && head && tip && forkPoint;
  const scratch = getScratchDirectory(thread);
  const parent = replays ? await replay(root, { head, forkPoint, onto: tip, scratch }, user) : tip;
  const parentTree = parent === tip ? trees.tip : await treeOf(root, parent);
  const text = await describe(parentTree, trees.merged);
  await applyBaseChanges(thread, journal, plan, { from: trees.work, to: trees.merged });
  await setPosition(root, { head: parent, merging: null });
  return { commit: parent && parentTree === trees.merged ? parent : await commitTree(trees.merged, text), hookEdits };
}
