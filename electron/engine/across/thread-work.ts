import { raceSignal } from "race-signal";
import type { z } from "zod";
import { mergeTrees, mergeWithBase } from "../git/merge.ts";
import { commitTree, treeOf } from "../git/objects.ts";
import { withAncestors } from "../git/paths.ts";
import { diffTrees } from "../git/tree-edit.ts";
import { filterExisting, type Workspace } from "../operations/baseline.ts";
import { resolveState } from "../operations/format-1.ts";
import { listUnresolvedPaths, writeOwnWorkTree } from "../operations/own-work.ts";
import { deriveGitState, observeWorkspace, readHeadState, readLastState } from "../operations/state.ts";
import { type ConflictCache, mergeFormat, workFormat } from "../store/conflict-cache.ts";
import type { DocumentFormat } from "../store/documents.ts";
import type { mergeSchema, workSchema } from "../store/schemas/conflict-cache.ts";
import type { RecordedState } from "../store/schemas/operations.ts";
import { releaseWhenIdle } from "../threads/session.ts";
import type { Thread } from "../threads/thread.ts";
import { whatIsMissing } from "../threads/workspace.ts";

// Merges are cached by the trees that go into them. The commits are made anew for each reading, and differ each time.

type Merge = z.infer<typeof mergeSchema>;

/** One sweep of a repository. */
export interface Sweep {
  root: string;
  /** Each local branch's commit. */
  tips: Map<string, string>;
  /** Reads each thread's files, and not only its last checkpoint. */
  rescan: boolean;
  cache: ConflictCache;
  /** Those of the cache's commits that git has pruned. */
  missingCommits: Set<string>;
  signal: AbortSignal;
}

/** A thread's own changes, committed or not. */
export interface Work extends z.infer<typeof workSchema> {
  thread: Thread;
  pathSet: Set<string>;
  /** The base branch's commit. Null if there is no such branch. */
  tip: string | null;
}

/** Null for a thread that has no work yet, or whose directory is missing. */
export async function readWork(sweep: Sweep, thread: Thread): Promise<Work | null> {
  const { root, branch, baseBranch } = thread.record;
  const state = readLastState(thread);
  if ((!state && !sweep.rescan) || whatIsMissing(thread)) return null;
  const tip = sweep.tips.get(baseBranch ?? "") ?? null;
  const isBusy = thread.turn !== null || thread.isLocked;
  const key = `work ${thread.id} ${state?.sequence} ${isBusy ? "busy" : sweep.tips.get(branch ?? "")} ${tip}`;
  const work = await getOrCompute(sweep, workFormat, key, sweep.rescan, async () => {
    const workspace = await readWorkspace(thread, sweep.rescan ? null : state, isBusy);
    const { baseline } = workspace.git;
    const [baselineTree, tree] = await Promise.all([treeOf(root, baseline), writeOwnWorkTree(thread, workspace)]);
    const [commit, changes, unresolvedPaths] = await Promise.all([
      commitTree(root, tree, baseline ? [baseline] : [], "Skein work\n"),
      diffTrees(root, baselineTree, tree),
      listUnresolvedPaths(root, workspace.git, { from: baselineTree, to: tree }),
    ]);
    return { baseline, baselineTree, tree, commit, paths: [...changes.keys()], unresolvedPaths };
  });
  return { ...work, thread, pathSet: new Set(work.paths), tip };
}

/** Takes a new checkpoint only where `state` cannot stand for the thread's files. */
async function readWorkspace(thread: Thread, state: RecordedState | null, isBusy: boolean): Promise<Workspace> {
  const { root } = thread.record;
  if (state && !state.isPruned && (await filterExisting(root, [state.snapshot])).size > 0) {
    const { snapshot, git } = state;
    // The files and HEAD of a running turn or operation are in flux.
    if (isBusy) return resolveState(thread, state, root);
    const headState = await readHeadState(thread);
    if (git?.head === headState.head && git.merging === headState.merging)
      return { snapshot, git: await deriveGitState(thread, snapshot, headState, state) };
  }
  releaseWhenIdle(thread);
  return observeWorkspace(thread);
}

export async function listConflictsWithBase(sweep: Sweep, work: Work): Promise<string[]> {
  return work.unresolvedPaths.length > 0 ? work.unresolvedPaths : (await mergeOntoTip(sweep, work)).conflicts;
}

export async function listConflictsBetween(sweep: Sweep, a: Work, b: Work): Promise<string[]> {
  // With one baseline the result does not depend on the tip, and stays valid when the base moves.
  const isSameBaseline = a.baseline === b.baseline;
  const sides = [a, b].map(({ baselineTree, tree }) => `${baselineTree} ${tree}`).sort();
  const key = `pair ${sides.join(" ")} ${isSameBaseline ? "" : a.tip}`;
  const { conflicts } = await getOrCompute<Merge>(sweep, mergeFormat, key, false, async () => {
    const getCommit = async (work: Work): Promise<string> =>
      isSameBaseline ? work.commit : (await mergeOntoTip(sweep, work)).commit!;
    const merge = mergeTrees(sweep.root, await getCommit(a), await getCommit(b));
    return { conflicts: (await raceSignal(merge, sweep.signal)).conflicts };
  });
  // The rest are between one of the two and commits of the base that only the other has.
  const [pathsOfA, pathsOfB] = [withAncestors(a.pathSet), withAncestors(b.pathSet)];
  return conflicts.filter((path) => pathsOfA.has(path) === pathsOfB.has(path));
}

async function mergeOntoTip(sweep: Sweep, work: Work): Promise<Merge> {
  const { baseline, baselineTree, tree, tip, commit, paths } = work;
  if (tip === null || tip === baseline) return { conflicts: [], commit };
  if (paths.length === 0) return { conflicts: [], commit: tip };
  return getOrCompute(sweep, mergeFormat, `base ${baselineTree} ${tree} ${tip}`, false, async () => {
    const merged = await raceSignal(
      mergeWithBase(sweep.root, { base: baseline, ours: tree, theirs: tip }),
      sweep.signal,
    );
    return { conflicts: merged.conflicts, commit: await commitTree(sweep.root, merged.tree, [tip], "Skein work\n") };
  });
}

async function getOrCompute<Result extends { commit?: string }>(
  { cache, missingCommits, signal }: Sweep,
  format: DocumentFormat<Result>,
  key: string,
  isStale: boolean,
  compute: () => Promise<Result>,
): Promise<Result> {
  signal.throwIfAborted();
  const cached = cache.get(format, key);
  if (cached && !isStale && !missingCommits.has(cached.commit ?? "")) return cached;
  const result = await compute();
  cache.set(key, result);
  return result;
}
