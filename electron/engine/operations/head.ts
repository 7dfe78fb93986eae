import { contains, type Position, quitUnfinished, setPosition } from "../git/landing/position.ts";
import { listStagedPaths, stageFrom } from "../git/landing/staging.ts";
import { mergeTrees, pathsBetween } from "../git/merge.ts";
import { treeOf } from "../git/objects.ts";
import { currentBranch } from "../git/repository.ts";
import { git } from "../git/runner.ts";
import { createBranch } from "../git/worktrees.ts";
import { attachHead, branchTip, isCheckedOut } from "../git/worktrees/branches.ts";
import type { Thread } from "../threads/thread.ts";
import type { HeadState } from "./state.ts";

export function isSameHead(a: HeadState, b: HeadState): boolean {
  const isSameBranch =
    a.isThreadBranch || b.isThreadBranch ? a.isThreadBranch === b.isThreadBranch : a.branch === b.branch;
  return a.head === b.head && a.merging === b.merging && isSameBranch;
}

/** A branch that the agent or the user switched to is not Skein's to rewrite, so the thread continues on a new one. */
export async function ensureThreadBranch(thread: Thread): Promise<void> {
  const { root, branch, title } = thread.record;
  if ((await currentBranch(root)) !== branch) thread.update({ branch: await createBranch(root, title) });
}

/** Moves HEAD and the index of the thread's worktree from `current` to `target`. The files stay as they are. */
export async function moveHead(thread: Thread, current: HeadState, target: HeadState): Promise<void> {
  const { root } = thread.record;
  const wasUnfinished = await quitUnfinished(root);
  if (target.head) await selectBranch(thread, current, { ...target, head: target.head });
  await setPosition(root, target);

  const [from, to] = await Promise.all([treeOf(root, current.head), writeIndexTree(root, target)]);
  const [changed, staged] = await Promise.all([pathsBetween(root, from, to), listStagedPaths(root, from)]);
  // What a merge or a rebase staged goes with it. What was staged by hand stays.
  const paths =
    wasUnfinished || current.merging ? new Set([...changed, ...staged]) : new Set(changed).difference(new Set(staged));
  await stageFrom(root, to, [...paths]);
}

async function writeIndexTree(root: string, { head, merging }: Position): Promise<string> {
  return head && merging ? (await mergeTrees(root, head, merging)).tree : treeOf(root, head);
}

/** Points HEAD at a branch that may be moved to `target.head`: only the thread's own, unless it is there already. */
async function selectBranch(thread: Thread, current: HeadState, target: HeadState & { head: string }): Promise<void> {
  const { root, branch: threadBranch } = thread.record;
  if (target.branch === null) return void (await git(root, ["update-ref", "--no-deref", "HEAD", target.head]));
  const isAvailable = async (branch: string): Promise<boolean> =>
    branch === current.branch || !(await isCheckedOut(root, branch));
  if (
    !target.isThreadBranch &&
    (await branchTip(root, target.branch)) === target.head &&
    (await isAvailable(target.branch))
  )
    return attachHead(root, target.branch);
  if (current.isThreadBranch) return;

  const tip = await branchTip(root, threadBranch);
  // The snapshot of `current` keeps only the commits that its HEAD reaches.
  const losesNoCommit =
    !tip || (await contains(root, target.head, tip)) || (!!current.head && (await contains(root, current.head, tip)));
  if (threadBranch && losesNoCommit && (await isAvailable(threadBranch))) return attachHead(root, threadBranch);
  await git(root, ["update-ref", "--no-deref", "HEAD", target.head]);
  await ensureThreadBranch(thread);
}
