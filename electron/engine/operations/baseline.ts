import { findContainedPaths } from "../git/containment.ts";
import { contains, type Position } from "../git/landing/position.ts";
import { commitTree, describeObjects, treeOf } from "../git/objects.ts";
import { countReflogEntries, readReflog } from "../git/reflog.ts";
import { gitList } from "../git/runner.ts";
import { diffTrees, overlayPaths } from "../git/tree-edit.ts";
import type { GitState } from "../store/schemas/operations.ts";

// HEAD alone does not tell which version of the base a thread's files derive from: `git reset --soft main` moves it
// and leaves the files, and a restore in place does the opposite. So the baseline follows HEAD only at the paths where
// the files did. Where that cannot be decided it stays at the older version, whose worst result is a conflict.

export type BaseRelation = Pick<GitState, "baseTip" | "forkPoint" | "baseline">;

/** The files and the git state at one moment. */
export interface Workspace {
  snapshot: string;
  git: GitState;
}

interface Observation extends Position {
  snapshot: string;
  baseBranch: string | null;
  baseTip: string | null;
  inPlace: boolean;
}

const reflogLimit = 1000;
/** Reflog subjects of commands that move the files together with HEAD. */
const movesFiles =
  /^(commit|merge|pull|rebase|cherry-pick|revert|checkout|am|Branch|skein: land)\b(?!.*'ours' strategy)/;

/** Whether the files derive from another version of the base than HEAD does. */
export const isDiverged = ({ forkPoint, baseline }: BaseRelation): boolean => baseline !== forkPoint;

/** The baseline that has `tree`: `forkPoint` itself if it can be. */
export async function toBaseline(root: string, tree: string, forkPoint: string | null): Promise<string | null> {
  if (tree === (await treeOf(root, forkPoint))) return forkPoint;
  return commitTree(root, tree, forkPoint ? [forkPoint] : [], "Skein baseline\n");
}

/** The newest commit that `position` shares with any of `baseCommits`, preferring the history of the first. */
export async function findForkPoint(
  root: string,
  { head, merging }: Position,
  baseCommits: (string | null)[],
): Promise<string | null> {
  const candidates = [...new Set(baseCommits)].filter((commit) => commit !== null);
  if (!head || candidates.length === 0) return null;
  if (!merging && candidates.includes(head)) return head;
  const next = merging ? await commitTree(root, `${head}^{tree}`, [head, merging], "Skein merge\n") : head;
  const bases = await gitList(root, ["merge-base", "--all", next, ...candidates], { exitCodes: [0, 1] });
  if (bases.length > 1) for (const base of bases) if (await contains(root, candidates[0]!, base)) return base;
  return bases[0] ?? null;
}

/** Commits that HEAD has gained since `previous` from a version of the base that has been rewritten since. */
async function findRewrittenBaseCommits(root: string, previous: GitState, current: Observation): Promise<string[]> {
  const { head, merging, baseBranch, baseTip } = current;
  const hasMoved = head !== previous.head || merging !== previous.merging;
  if (!hasMoved || !head || !baseBranch || !baseTip) return [];
  const excluded = [baseTip, previous.head].flatMap((commit) => (commit ? [`^${commit}`] : []));
  const [gained, reflog] = await Promise.all([
    gitList(root, ["rev-list", "--ignore-missing", head, ...(merging ? [merging] : []), ...excluded, "--"]),
    readReflog(root, `refs/heads/${baseBranch}`, reflogLimit),
  ]);
  const formerTips = new Set([previous.baseTip, ...reflog.map(({ commit }) => commit)]);
  return gained.filter((commit) => formerTips.has(commit));
}

/** Whether the reflog shows that the files followed HEAD from `previousHead` to `forkPoint`. Without one, false. */
async function hasMovedFiles(root: string, previousHead: string | null, forkPoint: string): Promise<boolean> {
  const entries = await readReflog(root, "HEAD", reflogLimit);
  for (const [index, { commit, subject }] of entries.entries()) {
    if (commit === previousHead) return true;
    const older = entries[index + 1]?.commit;
    if (movesFiles.test(subject) || older === commit) continue;
    // A reset among the thread's own commits, as in a squash, does not concern the base.
    if (!older || !(await contains(root, older, forkPoint)) || !(await contains(root, commit, forkPoint))) return false;
  }
  return false;
}

/** Whether a reset, a stash or a checkout has run since the reflog had `previousLength` entries. */
async function hasDiscardedFiles(root: string, previousLength = 0): Promise<boolean> {
  const newCount = (await countReflogEntries(root, "HEAD")) - previousLength;
  if (newCount <= 0) return newCount < 0;
  return (await readReflog(root, "HEAD", newCount)).some(({ subject }) => /^(reset|checkout):/.test(subject));
}

/** The relation to the base after whatever turns, hand edits and git commands led from `previous` to `current`. */
export async function advanceBaseline(root: string, previous: Workspace, current: Observation): Promise<BaseRelation> {
  const old = previous.git;
  const { head, merging, baseTip, snapshot, inPlace } = current;
  const isSameHistory = head === old.head && merging === old.merging && baseTip === old.baseTip;
  const forkPoint = inPlace
    ? head
    : isSameHistory
      ? old.forkPoint
      : await findForkPoint(root, current, [
          baseTip,
          old.forkPoint,
          ...(await findRewrittenBaseCommits(root, old, current)),
        ]);
  if (forkPoint === old.forkPoint && (!isDiverged(old) || snapshot === previous.snapshot))
    return { baseTip, forkPoint, baseline: old.baseline };

  const isAncestor = async (ancestor: string | null, commit: string | null): Promise<boolean> =>
    ancestor === null || (commit !== null && (await contains(root, commit, ancestor)));
  const isForward = forkPoint === old.forkPoint || (await isAncestor(old.forkPoint, forkPoint));
  // In place, what a reset or an amend leaves uncommitted shows in the user's own `git status`.
  const followsHead = isForward
    ? head === old.head || (forkPoint !== null && (await hasMovedFiles(root, old.head, forkPoint)))
    : inPlace;
  if (followsHead && !isDiverged(old)) return { baseTip, forkPoint, baseline: forkPoint };

  const [differing, diverged, moved] = await Promise.all([
    diffTrees(root, old.baseline, forkPoint),
    diffTrees(root, old.baseline, old.forkPoint),
    diffTrees(root, old.forkPoint, forkPoint),
  ]);
  const adopted = new Set(moved.keys().filter((path) => followsHead && !diverged.has(path)));
  const uncertain = new Set(moved.keys().filter((path) => differing.has(path) && !adopted.has(path)));
  if (diverged.size > 0) {
    const [edited, versusTip] = await Promise.all([
      diffTrees(root, previous.snapshot, snapshot),
      diffTrees(root, forkPoint, baseTip),
    ]);
    // A file that was edited to HEAD's version may be a new change against what has landed. A discarded one is not.
    const wasDiscarded = await hasDiscardedFiles(root, old.reflogLength);
    for (const path of differing.keys())
      if (edited.has(path) && (wasDiscarded || !versusTip.has(path))) uncertain.add(path);
  }
  const isBackward = !isForward && (await isAncestor(forkPoint, old.forkPoint));
  const query = { from: old.baseline, to: forkPoint, checkpoint: snapshot, paths: uncertain, isBackward };
  const tree = await overlayPaths(root, old.baseline, forkPoint, adopted.union(await findContainedPaths(root, query)));
  const isUnchanged = forkPoint === old.forkPoint && tree === (await treeOf(root, old.baseline));
  return { baseTip, forkPoint, baseline: isUnchanged ? old.baseline : await toBaseline(root, tree, forkPoint) };
}

interface Blend {
  current: { snapshot: string; baseline: string | null };
  /** The state that some or all of the files go back to. */
  reference: { snapshot: string; baseline: string | null };
  /** The files afterwards. */
  result: string;
  /** The side whose baseline a path gets if its file is the same on both. */
  preferred: "current" | "reference";
  /** The only paths whose baseline may change. By default, all. */
  paths?: ReadonlySet<string>;
  forkPoint: string | null;
}

/** The baseline of files that come partly from one state and partly from another: each path keeps its own. */
export async function blendBaselines(root: string, blend: Blend): Promise<string | null> {
  const { current, reference, result, preferred, paths, forkPoint } = blend;
  const differing = [...(await diffTrees(root, current.baseline, reference.baseline)).keys()];
  if (differing.length === 0 && current.baseline === forkPoint) return forkPoint;
  const [versusCurrent, versusReference] = await Promise.all([
    diffTrees(root, current.snapshot, result),
    diffTrees(root, reference.snapshot, result),
  ]);
  const candidates = differing.filter((path) => paths?.has(path) ?? true);
  const mixed = new Set(candidates.filter((path) => versusCurrent.has(path) && versusReference.has(path)));
  const query = { from: reference.baseline, to: current.baseline, checkpoint: result, paths: mixed };
  const staying = await findContainedPaths(root, query);
  const goingBack = candidates.filter((path) =>
    versusCurrent.has(path) ? !staying.has(path) : preferred === "reference" && !versusReference.has(path),
  );
  return toBaseline(
    root,
    await overlayPaths(root, current.baseline, reference.baseline, new Set(goingBack)),
    forkPoint,
  );
}

/** The `commits` that the repository has. Nothing keeps a pruned state's commits from `git gc`. */
export async function filterExisting(root: string, commits: (string | null | undefined)[]): Promise<Set<string>> {
  const ids = commits.flatMap((commit) => (commit ? [commit] : []));
  return new Set((await describeObjects(root, [...new Set(ids)])).keys());
}
