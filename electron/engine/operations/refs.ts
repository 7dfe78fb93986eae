import { readRefs, writeRefs } from "../git/refs.ts";
import { type NewOperation, readOperations, readPendingOperations } from "../store/operations.ts";
import { readReview } from "../store/review.ts";
import type { RecordedState } from "../store/schemas/operations.ts";
import { readStartedTurns } from "../store/turns.ts";
import type { Thread } from "../threads/thread.ts";
import { filterExisting, isDiverged } from "./baseline.ts";

// The database says which commits a thread needs. The hidden refs only keep them from `git gc`, and can be written again.

/** Keeps the snapshot that an operation began with, until the operation commits. */
export const backupRefName = "backup";
/** Keeps the snapshot that it ends with, until then. */
export const resultRefName = "result";
/** The names that `deleteUnneededRefs` may delete: a turn's, a state's, and those of format 1. */
const managedName = /^(\d+[ab]|k[0-9a-f]{16}|r\d+h?|backup|result|landing|conflicts|start)$/;

/** The commits of `state` that its snapshot does not reach. */
function listGitCommits(state: RecordedState | null): string[] {
  if (!state || state.isPruned) return [];
  const { git, format1Git } = state;
  const baseline = git && isDiverged(git) ? git.baseline : null;
  return [git?.merging, baseline, (git ?? format1Git)?.delegatedMerge?.commit].filter((commit) => commit != null);
}

/** The commits of `operation` that its snapshots do not reach. */
function listUnreachedCommits({ before, after, stash = [] }: NewOperation): string[] {
  return [...[before, after].flatMap(listGitCommits), ...stash.map(({ commit }) => commit)];
}

/** The commits that `operation` needs. */
function listOperationCommits(operation: NewOperation): string[] {
  const { turnId, before, after } = operation;
  const commits = listUnreachedCommits(operation);
  for (const state of [before, after]) if (state && !state.isPruned) commits.push(state.snapshot);
  // A checkpoint's parent is HEAD, but the result of going back may be an older checkpoint or a merge.
  if (turnId === null && after?.git?.head && !after.isPruned && after.git.head !== before?.git?.head)
    commits.push(after.git.head);
  return commits;
}

export const toKeepRef = (thread: Thread, commit: string): string => thread.ref(`k${commit.slice(0, 16)}`);

/** Keeps the commits that `operation` needs. */
export function keepOperation(thread: Thread, operation: NewOperation): Promise<void> {
  const { turnId } = operation;
  // A turn's checkpoints have refs of their own.
  const commits = turnId === null ? listOperationCommits(operation) : listUnreachedCommits(operation);
  const refs = new Map<string, string | null>(commits.map((commit) => [toKeepRef(thread, commit), commit]));
  if (turnId === null) for (const name of [backupRefName, resultRefName]) refs.set(thread.ref(name), null);
  return writeRefs(thread.project.root, refs);
}

/** Each commit that the database names for the thread, with the ref that is to keep it. */
function listExpectedRefs(thread: Thread): Map<string, string> {
  const { db } = thread.engine;
  const refsByCommit = new Map<string, string>();
  const turns = readStartedTurns(db, thread.id);
  for (const { id, after } of turns) if (after) refsByCommit.getOrInsert(after, thread.ref(`${id}a`));
  for (const { id, before } of turns) if (before) refsByCommit.getOrInsert(before, thread.ref(`${id}b`));
  const pending = readPendingOperations(db).filter(({ threadId }) => threadId === thread.id);
  for (const commit of [...readOperations(db, thread.id), ...pending].flatMap(listOperationCommits))
    refsByCommit.getOrInsert(commit, toKeepRef(thread, commit));
  const { reviewed } = readReview(db, thread.id);
  if (reviewed) refsByCommit.getOrInsert(reviewed.commit, thread.ref("reviewed"));
  return refsByCommit;
}

export function listNeededCommits(thread: Thread): string[] {
  return [...listExpectedRefs(thread).keys()];
}

/** Writes the missing refs of `threads`, which share a repository. Safe during a turn or an operation. */
export async function restoreMissingRefs(threads: Thread[]): Promise<void> {
  const [first] = threads;
  if (!first) return;
  const { root } = first.project;
  const existing = await readRefs(root, threads.length === 1 ? first.ref() : "refs/skein/");
  const keptByPrefix = Map.groupBy(existing, ([ref]) => ref.slice(0, ref.lastIndexOf("/") + 1));
  const missing = threads.flatMap((thread) => {
    if (!thread.engine.threads.has(thread.id)) return [];
    const kept = new Set(keptByPrefix.get(thread.ref())?.map(([, commit]) => commit));
    return [...listExpectedRefs(thread)].filter(([commit]) => !kept.has(commit));
  });
  const stored = await filterExisting(
    root,
    missing.map(([commit]) => commit),
  );
  await writeRefs(root, new Map(missing.flatMap(([commit, ref]) => (stored.has(commit) ? [[ref, commit]] : []))));
}

/** Deletes the refs whose commits the database no longer names, and returns those commits. Needs the thread's lock. */
export async function deleteUnneededRefs(thread: Thread): Promise<string[]> {
  const { root } = thread.project;
  const existing = await readRefs(root, thread.ref());
  const expected = listExpectedRefs(thread);
  // A running turn's ref is written before the database names its commit.
  const runningName = thread.turn && new RegExp(`^(${thread.turn.record.id}[ab]|k.*)$`);
  const unneeded = [...existing].filter(([ref, commit]) => {
    const name = ref.slice(thread.ref().length);
    return managedName.test(name) && !expected.has(commit) && !runningName?.test(name);
  });
  await writeRefs(root, new Map(unneeded.map(([ref]) => [ref, null])));
  return unneeded.map(([, commit]) => commit);
}
