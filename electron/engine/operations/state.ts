import { resolveObjects } from "../git/objects.ts";
import { countReflogEntries } from "../git/reflog.ts";
import { currentBranch } from "../git/repository.ts";
import { allocateSequence, readLastOperation } from "../store/operations.ts";
import type { GitState, RecordedState } from "../store/schemas/operations.ts";
import { lastTurn } from "../store/turns.ts";
import type { Thread } from "../threads/thread.ts";
import { checkpointsOf } from "../threads/workspace.ts";
import { advanceBaseline, type BaseRelation, isDiverged, type Workspace } from "./baseline.ts";
import { deriveBaseRelation } from "./format-1.ts";
import { findLastLanding, subtractLanding } from "./landed.ts";

/** A state that was recorded with its git state. */
export type State = RecordedState & Workspace;

export type HeadState = Pick<GitState, "head" | "merging" | "branch" | "isThreadBranch" | "baseTip">;

/** The state that the thread's last operation left, or else the one that it began with. */
export function readLastState({ engine, id }: Thread): RecordedState | null {
  const operation = readLastOperation(engine.db, id);
  return operation?.after ?? operation?.before ?? null;
}

export async function readHeadState(thread: Thread): Promise<HeadState> {
  return (await readHeadAndStash(thread)).headState;
}

/** Asking whether there is a stash costs no further git process. */
export async function readHeadAndStash({ record }: Thread): Promise<{ headState: HeadState; hasStash: boolean }> {
  const { root, inPlace, baseBranch } = record;
  const baseNames = inPlace ? ["HEAD"] : baseBranch ? [`refs/heads/${baseBranch}`] : [];
  const [[head = null, merging = null, stashTip = null, baseTip = null], branch] = await Promise.all([
    resolveObjects(root, ["HEAD", "MERGE_HEAD", "refs/stash", ...baseNames]),
    currentBranch(root),
  ]);
  const isThreadBranch = !inPlace && branch !== null && branch === record.branch;
  return { headState: { head, merging, baseTip, branch, isThreadBranch }, hasStash: stashTip !== null };
}

/** The git state of a thread whose files are `snapshot`, derived from its last recorded state. Nothing is stored. */
export async function deriveGitState(
  thread: Thread,
  snapshot: string,
  headState: HeadState,
  previous = readLastState(thread),
): Promise<GitState> {
  const { root, inPlace, baseBranch, baseCommit } = thread.record;
  const { head, baseTip } = headState;
  let relation: BaseRelation;
  if (previous && !previous.git) relation = await deriveBaseRelation(thread, root, { ...headState, snapshot });
  else if (!previous && inPlace) relation = { baseTip, forkPoint: head, baseline: head };
  else {
    const initial = {
      head: baseCommit,
      merging: null,
      baseTip: baseCommit,
      forkPoint: baseCommit,
      baseline: baseCommit,
    };
    let git = previous?.git ?? { ...headState, ...initial };
    // A landing that the user took off the base with `git reset` is the thread's work again.
    const landing = !inPlace && baseTip !== git.baseTip && findLastLanding(thread)?.landing;
    if (landing && baseTip && landing.from === baseTip) git = await subtractLanding(root, git, landing, "reset");
    const observation = { ...headState, snapshot, baseBranch, inPlace };
    relation = await advanceBaseline(root, { snapshot: previous?.snapshot ?? snapshot, git }, observation);
  }
  const { delegatedMerge } = previous?.git ?? previous?.format1Git ?? {};
  // Resetting the merge away ends it.
  const isStillMerged = !previous?.git || relation.baseline === previous.git.baseline;
  return withReflogLength(root, {
    ...headState,
    ...relation,
    delegatedMerge: isStillMerged ? delegatedMerge : undefined,
  });
}

export async function withReflogLength(root: string, git: GitState): Promise<GitState> {
  return { ...git, reflogLength: isDiverged(git) ? await countReflogEntries(root, "HEAD") : undefined };
}

/** Reads the thread's files and git state as they are now. `ref` keeps the snapshot. */
export async function observeWorkspace(thread: Thread, ref: string | null = null): Promise<Workspace> {
  const [{ commit: snapshot }, headState] = await Promise.all([
    checkpointsOf(thread).capture(ref),
    readHeadState(thread),
  ]);
  return { snapshot, git: await deriveGitState(thread, snapshot, headState) };
}

/** Gives `workspace` its sequence number and the thread's present conversation. */
export function toState(thread: Thread, workspace: Workspace, parentSequence: number | null): State {
  const { db } = thread.engine;
  const conversation = { tipTurnId: lastTurn(db, thread.id)?.id ?? null, resumeState: thread.record.memory };
  const { snapshot, git } = workspace;
  return { sequence: allocateSequence(db), parentSequence, snapshot, git, ...conversation };
}
