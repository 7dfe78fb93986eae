import { fileList } from "#shared/errors.ts";
import { checkoutOf } from "../git/landing/base.ts";
import { inTheWay } from "../git/landing/files.ts";
import { contains, unfinishedIn } from "../git/landing/position.ts";
import { workTree } from "../git/landing/staging.ts";
import { readManifest } from "../git/manifest.ts";
import { mergeWithBase } from "../git/merge.ts";
import { treeOf } from "../git/objects.ts";
import { overlayPaths } from "../git/tree-edit.ts";
import { isDiverged, type Workspace } from "../operations/baseline.ts";
import { listScriptOutputs, listUnresolvedPaths } from "../operations/own-work.ts";
import { observeWorkspace } from "../operations/state.ts";
import { readStartedTurns } from "../store/turns.ts";
import { releaseWhenIdle } from "../threads/session.ts";
import type { Thread } from "../threads/thread.ts";
import { listChangedPaths } from "../threads/turn-checkpoints.ts";
import { requireFolder } from "../threads/workspace.ts";
import { withFilters } from "./user.ts";

/** A thread's work beside its base. Making one changes nothing. */
export interface Plan {
  workspace: Workspace;
  /** Aborts the user's filters, in making the plan and in applying it. */
  signal?: AbortSignal;
  /** For a thread that works in place, the branch that is checked out. */
  base: string | null;
  tip: string | null;
  /** `tip` has the fork point, so the base has not been rewritten or reset since. */
  hasForkPoint: boolean;
  /**
   * `start` is the baseline, `disk` the files, `work` those without the scripts' outputs, and `merged` the result of
   * landing: the change from `start` to `work`, applied to `tip`.
   */
  trees: Record<"start" | "head" | "tip" | "disk" | "work" | "merged", string>;
  /** The scripts' outputs. */
  excludedPaths: string[];
  /** Changed files over the size cap, which no tree has. */
  oversizedPaths: string[];
  /** Files that are still in conflict from an earlier merge. */
  unresolved: string[];
  /** `unresolved` if it is non-empty; otherwise the paths that conflict in `trees.merged`. */
  conflicts: string[];
}

export async function makePlan(thread: Thread, signal?: AbortSignal): Promise<Plan> {
  requireFolder(thread);
  const { root, inPlace, baseBranch, folder } = thread.record;
  if (folder !== "ready") throw new Error(`Thread ${thread.id} has no worktree yet.`);
  releaseWhenIdle(thread);
  const workspace = await observeWorkspace(thread);
  const { snapshot, git } = workspace;
  const { baseTip: tip, forkPoint, baseline, head } = git;
  const treesByCommit = new Map<string | null, Promise<string>>();
  const readTree = (commit: string | null): Promise<string> =>
    treesByCommit.getOrInsertComputed(commit, () => treeOf(root, commit));
  const [start, headTree, tipTree, hasForkPoint, outputs, { uncovered }] = await Promise.all([
    readTree(baseline),
    readTree(head),
    readTree(tip),
    !!tip && !!forkPoint && (tip === forkPoint || contains(root, tip, forkPoint)),
    listScriptOutputs(thread, snapshot, root),
    readManifest(root, snapshot),
  ]);
  const oversized = uncovered.filter(({ reason }) => reason === "too-large").map(({ path }) => path);
  const selection = { only: inPlace ? listOwnPaths(thread) : undefined, skipped: new Set(oversized) };
  const disk = await workTree(root, start, withFilters(thread, signal), selection);
  const work = outputs.size > 0 ? await overlayPaths(root, disk, start, outputs) : disk;
  const [merge, unresolved] = await Promise.all([
    start === tipTree || !tip
      ? { tree: work, conflicts: [] }
      : mergeWithBase(root, { base: start, ours: work, theirs: tipTree }),
    listUnresolvedPaths(root, git, { from: start, to: work }),
  ]);
  return {
    workspace,
    signal,
    base: inPlace ? git.branch : baseBranch,
    tip,
    hasForkPoint,
    trees: { start, head: headTree, tip: tipTree, disk, work, merged: merge.tree },
    excludedPaths: [...outputs].sort(),
    oversizedPaths: inPlace ? [] : oversized,
    unresolved,
    conflicts: unresolved.length > 0 ? unresolved : merge.conflicts,
  };
}

/** In the user's own checkout, every other file is the user's business. */
export function listOwnPaths({ engine, id }: Thread): Set<string> {
  return new Set(readStartedTurns(engine.db, id).flatMap((turn) => listChangedPaths(turn.files)));
}

export function isUncommitted({ trees, workspace }: Plan): boolean {
  return trees.work !== trees.head || workspace.git.merging !== null;
}

/** The files and HEAD both derive from the base's tip. */
export function isUpToDate({ tip, workspace: { git } }: Plan): boolean {
  return !tip || (git.forkPoint === tip && !isDiverged(git));
}

/** Throws unless a commit can be made in the thread's directory. A merge in its own worktree is concluded by one. */
export async function requireCommittable({ record }: Thread): Promise<void> {
  const unfinished = await unfinishedIn(record.root);
  if (unfinished && (record.inPlace || unfinished !== "merge")) throw inProgress(unfinished, record.root);
}

function inProgress(command: string, directory: string): Error {
  return new Error(`A ${command} is in progress in ${directory}. Finish or abort it first.`);
}

export function requireWithinSizeCap({ engine }: Thread, { oversizedPaths }: Plan): void {
  if (oversizedPaths.length === 0) return;
  const cause = `These files are larger than the limit of ${engine.settings.maxFileMegabytes} MB`;
  throw new Error(
    `${cause}. Ignore or remove them, or stage them with \`git add\` to include them:${fileList(oversizedPaths)}`,
  );
}

export function requireBase({ record }: Thread, { base, tip }: Plan): string {
  if (!base && record.inPlace) throw new Error("Your checkout is not on a branch. Switch to one first.");
  if (!base) throw new Error("This thread did not start from a branch. Choose the branch to land it on.");
  // A thread that began before the repository's first commit makes its base.
  if (tip || !record.baseCommit || record.inPlace) return base;
  throw new Error(`This thread started from ${base}, which no longer exists. Choose another branch to land it on.`);
}

/** The checkout that has the base, if any, and the work in it that landing would disturb. Throws if it is busy. */
export async function inspectBase(
  thread: Thread,
  base: string,
  move: { from: string; to: string },
): Promise<{ checkout: string | null; files: string[] }> {
  const checkout = await checkoutOf(thread.project.root, base);
  if (!checkout || checkout === thread.record.root) return { checkout: null, files: [] };
  const unfinished = await unfinishedIn(checkout);
  if (unfinished) throw inProgress(unfinished, checkout);
  const busy = thread.engine.threads.values().find(({ record, turn }) => turn && record.root === checkout);
  if (busy) throw new Error(`Thread ${busy.id} is running a turn in ${checkout}. Wait for it, or stop it.`);
  return { checkout, files: await inTheWay(checkout, move, withFilters(thread)) };
}

export async function requireClearBase(...target: Parameters<typeof inspectBase>): Promise<string | null> {
  const { checkout, files } = await inspectBase(...target);
  if (files.length === 0) return checkout;
  const cause = `this would overwrite uncommitted work in ${checkout}`;
  throw new Error(`Nothing was changed, because ${cause}. Commit, stash or move these first:${fileList(files)}`);
}
