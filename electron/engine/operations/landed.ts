import { mergeBase, mergeWithBase } from "../git/merge.ts";
import { treeOf } from "../git/objects.ts";
import { overlayCheckpointPaths, overlayPaths } from "../git/tree-edit.ts";
import { readNonTurnOperations, readOperations } from "../store/operations.ts";
import type { GitState, Landing, Operation, RecordedState } from "../store/schemas/operations.ts";
import type { Thread } from "../threads/thread.ts";
import { filterExisting, findForkPoint, toBaseline, type Workspace } from "./baseline.ts";
import { resolveState } from "./format-1.ts";

// What has landed is the base's. So a state from before a landing is brought back with that work in its baseline, and
// a state from before the undoing of a landing without it.

export type LandingOperation = Operation & { landing: Landing; before: RecordedState; after: RecordedState };

/** Oldest first, with the undone and the inherited ones. */
export function readLandings({ engine, id }: Thread): LandingOperation[] {
  return readNonTurnOperations(engine.db, id).filter((operation): operation is LandingOperation => !!operation.landing);
}

/** The thread's newest landing that has not been undone. */
export function findLastLanding(thread: Thread): LandingOperation | undefined {
  return readLandings(thread).findLast(({ landing, isInherited }) => !landing.undo && !isInherited);
}

/** `state` and the states that its files derive from, newest first. */
export function listLineage(operations: Operation[], state: RecordedState): RecordedState[] {
  const states = operations.flatMap(({ before, after }) => [before, after]).filter((other) => other !== null);
  const bySequence = new Map<number | null, RecordedState>(states.map((other) => [other.sequence, other]));
  const lineage = [state];
  for (let next = bySequence.get(state.parentSequence); next; next = bySequence.get(next.parentSequence))
    lineage.push(next);
  return lineage;
}

/** `git` with the changes of `landing` counted as the thread's own again. */
export async function subtractLanding(
  root: string,
  git: GitState,
  { from, to }: Landing,
  method: "reset" | "revert",
): Promise<GitState> {
  const olderForkPoint = from && git.forkPoint && (await mergeBase(root, git.forkPoint, from));
  const merged = await mergeWithBase(root, { base: to, ours: git.baseline, theirs: from });
  const tree = await overlayPaths(root, merged.tree, olderForkPoint, new Set(merged.conflicts));
  const forkPoint = method === "reset" ? olderForkPoint : git.forkPoint;
  return { ...git, baseTip: null, forkPoint, baseline: await toBaseline(root, tree, forkPoint) };
}

/** The three-way merge at `paths`. Every other path, and one that conflicts, is as in `ours`. */
async function mergePaths(root: string, sides: Parameters<typeof mergeWithBase>[1], paths: string[]): Promise<string> {
  const { tree, conflicts } = await mergeWithBase(root, sides);
  return overlayPaths(root, sides.ours, tree, new Set(paths).difference(new Set(conflicts)));
}

/** `git` with those own changes of `ancestor` counted as the base's that `landing` took, or took later versions of. */
async function addLandedWork(
  root: string,
  git: GitState,
  ancestor: Workspace,
  { to, paths }: Landing,
): Promise<GitState> {
  const base = ancestor.git.baseline;
  let landed = await overlayCheckpointPaths(root, base, ancestor.snapshot, new Set(paths));
  if (landed === (await treeOf(root, base))) return git;
  if ((await filterExisting(root, [to])).has(to)) {
    // A change that was reverted before the landing is still the thread's.
    const withUnlanded = await mergePaths(root, { base, ours: to, theirs: landed }, paths);
    if (withUnlanded !== (await treeOf(root, to)))
      landed = await mergePaths(root, { base: withUnlanded, ours: landed, theirs: to }, paths);
  }
  const tree = await mergePaths(root, { base, ours: git.baseline, theirs: landed }, paths);
  return { ...git, baseline: await toBaseline(root, tree, git.forkPoint) };
}

/**
 * `git` with its fork point at the commits that `landing` put on the base, and the same baseline. The base can have
 * those commits without their changes, if they were reverted before or after the landing.
 */
async function pinBaseline(root: string, git: GitState, { to }: Landing): Promise<GitState> {
  const forkPoint = await findForkPoint(root, git, [to, git.forkPoint]);
  if (forkPoint === git.forkPoint) return git;
  return { ...git, forkPoint, baseline: await toBaseline(root, await treeOf(root, git.baseline), forkPoint) };
}

async function isStored(root: string, { isPruned, snapshot, git }: RecordedState): Promise<boolean> {
  if (!isPruned) return true;
  const commits = [snapshot, git?.baseline ?? snapshot];
  const stored = await filterExisting(root, commits);
  return commits.every((commit) => stored.has(commit));
}

/** `state` as it is brought back today, given the landings that were made or undone since. */
export async function applyLaterLandings(thread: Thread, state: RecordedState, root: string): Promise<Workspace> {
  let { git } = await resolveState(thread, state, root);
  const { snapshot, sequence } = state;
  for (const { landing, before, after } of readLandings(thread)) {
    const { undo } = landing;
    if (sequence >= (undo ?? after).sequence) continue;
    const isLandingStored = (await filterExisting(root, [landing.to])).size > 0;
    const canPin = isLandingStored && !thread.record.inPlace;
    if (!undo) {
      const operations = readOperations(thread.engine.db, thread.id);
      const landedSequences = new Set(listLineage(operations, before).map((other) => other.sequence));
      const ancestor = listLineage(operations, state).find((other) => landedSequences.has(other.sequence));
      if (!ancestor || !(await isStored(root, ancestor))) continue;
      git = await addLandedWork(root, git, await resolveState(thread, ancestor, root), landing);
      if (canPin) git = await pinBaseline(root, git, landing);
    } else if (!isLandingStored) continue;
    else if (sequence >= after.sequence) git = await subtractLanding(root, git, landing, undo.method);
    else if (undo.method === "revert" && canPin) git = await pinBaseline(root, git, landing);
  }
  return { snapshot, git };
}
