import { existsSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { pathsBetween } from "../merge.ts";
import { statIfPresent } from "../paths.ts";
import { gitDirOf } from "../repository.ts";
import { git, gitList, type GitOptions } from "../runner.ts";
import { branchTip } from "../worktrees/branches.ts";
import { takeBackFiles } from "./files.ts";
import { contains } from "./position.ts";
import { stageFrom } from "./staging.ts";
import { treeOf } from "../objects.ts";

/** A move of a branch, and of the checkout that has it: a fast-forward, or the reset that undoes one. */
export interface Advance {
  branch: string;
  checkout: string | null;
  from: string | null;
  to: string;
  /** `to` is an ancestor of `from`. */
  isBackward?: boolean;
  at: number;
}

const lockWaitMs = 5000;
const lockPollMs = 50;
/** When, from our start, a lock must have been made to be ours. Some disks round times down to two seconds. */
const ownLockMs = { from: -2000, to: 30_000 };

/** The worktree that has the branch checked out, or that is detached only to rebase or bisect it. */
export async function checkoutOf(root: string, branch: string): Promise<string | null> {
  let path = "";
  for (const line of await gitList(root, ["worktree", "list", "--porcelain", "-z"])) {
    if (line.startsWith("worktree ")) path = resolve(line.slice("worktree ".length));
    if (!existsSync(join(path, ".git"))) continue;
    if (line === `branch refs/heads/${branch}` || (line === "detached" && (await returnsTo(path, branch)))) return path;
  }
  return null;
}

async function returnsTo(checkout: string, branch: string): Promise<boolean> {
  // A worktree that is just being made or removed cannot be read, and is not being rebased.
  const gitDir = await gitDirOf(checkout).catch(() => null);
  if (!gitDir) return false;
  return ["rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"]
    .map((name) => join(gitDir, name))
    .some((file) => existsSync(file) && [branch, `refs/heads/${branch}`].includes(readFileSync(file, "utf8").trim()));
}

/** Git refuses if the branch is no longer at `from`, or if uncommitted work in the checkout is in the way. */
export async function advance(root: string, step: Advance, user: GitOptions): Promise<void> {
  const { branch, checkout, from, to, isBackward } = step;
  if (checkout && isBackward) {
    // Unlike `git reset --keep`, this leaves what is staged at other paths.
    await git(checkout, ["update-index", "-q", "--refresh"], { ...user, exitCodes: [0, 1] });
    await git(checkout, ["read-tree", "-m", "-u", "--no-recurse-submodules", from!, to], user);
  }
  if (!checkout || isBackward) {
    const reason = isBackward ? "skein: undo landing" : "skein: land";
    await git(checkout ?? root, ["update-ref", "-m", reason, `refs/heads/${branch}`, to, from ?? ""], user);
    return;
  }
  // The user's `mergeOptions` and `autoStash` are for merges of their own.
  const flags = ["--quiet", "--ff-only", "--commit", "--no-squash", "--no-autostash", "--no-overwrite-ignore"];
  await git(checkout, ["merge", ...flags, to], { ...user, env: { ...user.env, GIT_REFLOG_ACTION: "skein: land" } });
}

/** After a failure or a crash: true if the branch did move. If not, its checkout is put back as it was. */
export async function settleAdvance(root: string, step: Advance, user: GitOptions): Promise<boolean> {
  const checkout = step.checkout === (await checkoutOf(root, step.branch)) ? step.checkout : null;
  // While the engine lives it has waited for its git, so a lock is someone else's.
  if (checkout && step.at < performance.timeOrigin)
    await outlastLock(join(await gitDirOf(checkout), "index.lock"), step.at);
  const tip = await branchTip(root, step.branch);
  if (tip && (step.isBackward ? !(await contains(root, tip, step.from!)) : await contains(root, tip, step.to)))
    return true;
  if (!checkout || tip !== step.from) return false;
  const from = await treeOf(root, step.from);
  await takeBackFiles(checkout, { from, to: step.to }, user);
  const [changed, differing] = await Promise.all([
    pathsBetween(root, from, step.to),
    gitList(checkout, ["diff-index", "-z", "--cached", "--name-only", step.to]),
  ]);
  // What the user has staged since stays staged.
  await stageFrom(checkout, from, [...new Set(changed).difference(new Set(differing))]);
  return false;
}

/** Our git may still be at work. If it died with the engine, it has left its lock behind. */
async function outlastLock(lock: string, startedAt: number): Promise<void> {
  const isOurs = (): boolean => {
    const madeAfterMs = (statIfPresent(lock)?.mtimeMs ?? Infinity) - startedAt;
    return madeAfterMs > ownLockMs.from && madeAfterMs < ownLockMs.to;
  };
  for (let waitedMs = 0; waitedMs < lockWaitMs && isOurs(); waitedMs += lockPollMs) await setTimeout(lockPollMs);
  if (isOurs()) rmSync(lock, { force: true });
}
