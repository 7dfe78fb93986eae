import { findContainedPaths } from "../git/containment.ts";
import type { Position } from "../git/landing/position.ts";
import { git } from "../git/runner.ts";
import { diffTrees, overlayCheckpointPaths, overlayPaths } from "../git/tree-edit.ts";
import { branchTip } from "../git/worktrees/branches.ts";
import { readOperations } from "../store/operations.ts";
import type { RecordedState } from "../store/schemas/operations.ts";
import type { Thread } from "../threads/thread.ts";
import { type BaseRelation, findForkPoint, toBaseline, type Workspace } from "./baseline.ts";

// Format 1 recorded only checkpoints, and its restores left HEAD where it was. So HEAD says little about a state of
// that format, and the baseline is derived from the content of the files.

/** The commit that was checked out when `snapshot` was taken. The result of a revert has a checkpoint as its parent. */
async function findCheckpointHead(root: string, snapshot: string): Promise<string | null> {
  const flags = ["--max-count=1", "--first-parent", "--invert-grep", "--grep=^Skein checkpoint$"];
  return (await git(root, ["rev-list", ...flags, snapshot, "--"])) || null;
}

/** The base as it was when the thread began, with each later change that the files in `snapshot` contain. */
export async function deriveBaseRelation(
  thread: Thread,
  root: string,
  { snapshot, baseTip, ...position }: Position & { snapshot: string; baseTip: string | null },
): Promise<BaseRelation> {
  const { baseCommit, inPlace } = thread.record;
  const turns = readOperations(thread.engine.db, thread.id).filter(
    ({ kind, before }) => kind === "turn" && !before!.git,
  );
  const first = turns.find(({ before }) => !before!.isPruned)?.before;
  const firstHead = first ? await findCheckpointHead(root, first.snapshot) : baseCommit;
  // A fork's `baseCommit` was its source's HEAD, which may be a commit of the agent's.
  const knownBases = turns[0]?.isInherited ? [baseTip, firstHead] : [baseTip, baseCommit];
  const forkPoint = inPlace ? position.head : await findForkPoint(root, position, knownBases);
  const start = inPlace ? firstHead : await findForkPoint(root, { head: firstHead, merging: null }, knownBases);

  const moved = new Set((await diffTrees(root, start, forkPoint)).keys());
  const contained = await findContainedPaths(root, { from: start, to: forkPoint, checkpoint: snapshot, paths: moved });
  // Where a turn began with the base's version and ended with today's, the difference is the thread's own.
  for (const { before, after, paths } of turns) {
    const candidates = new Set(paths).intersection(moved).difference(contained);
    if (candidates.size === 0 || before!.isPruned || !after || after.isPruned) continue;
    const [changedSince, versusBase] = await Promise.all([
      diffTrees(root, after.snapshot, snapshot),
      overlayCheckpointPaths(root, forkPoint, before!.snapshot, candidates).then((tree) =>
        diffTrees(root, forkPoint, tree),
      ),
    ]);
    for (const path of candidates) if (!changedSince.has(path) && !versusBase.has(path)) contained.add(path);
  }
  const baseline = await toBaseline(root, await overlayPaths(root, start, forkPoint, contained), forkPoint);
  return { baseTip, forkPoint, baseline };
}

/** The recorded state with its git state, which is derived if format 1 recorded it. `root` is any checkout. */
export async function resolveState(thread: Thread, state: RecordedState, root: string): Promise<Workspace> {
  const { snapshot, format1Git } = state;
  if (state.git) return { snapshot, git: state.git };
  const [checkpointHead, baseTip] = await Promise.all([
    findCheckpointHead(root, snapshot),
    branchTip(root, thread.record.baseBranch),
  ]);
  const headState = { head: checkpointHead, merging: null, branch: thread.record.branch, ...format1Git };
  const relation = await deriveBaseRelation(thread, root, { ...headState, snapshot, baseTip });
  return { snapshot, git: { ...headState, ...relation, isThreadBranch: headState.branch === thread.record.branch } };
}
