import type { FileChange } from "#shared/changes.ts";
import { messageOf } from "#shared/errors.ts";
import { changedFiles } from "../git/diff.ts";
import { readStash, type StashEntry } from "../git/stash.ts";
import { describeStart, recoverPendingOperation } from "../operations/journal.ts";
import { keepOperation, restoreMissingRefs } from "../operations/refs.ts";
import { deriveGitState, type HeadState, readHeadAndStash, readHeadState, toState } from "../operations/state.ts";
import { appendOperation, readTurnOperation, writeOperation } from "../store/operations.ts";
import { readTurns, type TurnRecord } from "../store/turns.ts";
import type { LiveTurn } from "./live-turn.ts";
import { findLosses } from "./losses.ts";
import { moveForeignRepository, relinkIfNeeded } from "./repair.ts";
import type { Thread } from "./thread.ts";
import { scheduleUnreportedScan } from "./unreported-changes.ts";
import { checkpointsOf } from "./workspace.ts";

export function listChangedPaths(files: FileChange[]): string[] {
  return files.flatMap(({ path, oldPath }) => (oldPath ? [path, oldPath] : [path]));
}

/** Records the state that the turn begins in. */
export async function checkpointBefore(thread: Thread, turn: LiveTurn): Promise<void> {
  const { db } = thread.engine;
  const { id, number, parentId } = turn.record;
  const checkpoints = checkpointsOf(thread);
  try {
    await recoverPendingOperation(thread);
    const [previous] = readTurns(db, thread.id, { before: number, limit: 1 });
    const [{ commit: snapshot }, { headState, hasStash }] = await Promise.all([
      checkpoints.capture(thread.ref(`${id}b`), previous?.after),
      readHeadAndStash(thread),
    ]);
    const stash = hasStash ? await readStash(thread.record.root) : undefined;
    const git = await deriveGitState(thread, snapshot, headState);
    const start = await describeStart(thread, { kind: "turn", label: "" }, { snapshot, git });
    const operation = { ...start, turnId: id, stash, before: { ...start.before, tipTurnId: parentId } };
    await keepOperation(thread, operation);
    appendOperation(db, operation);
    turn.update({ before: snapshot });
  } catch (error) {
    throw new Error(`The turn did not start, because the folder could not be checkpointed: ${messageOf(error)}`);
  }
  void checkpoints.warm();
}

/** Records the state that the turn leaves, and returns the keys to store with the turn. */
export async function checkpointAfter(thread: Thread, turn: LiveTurn): Promise<Partial<TurnRecord>> {
  const { db, report } = thread.engine;
  const { id, before } = turn.record;
  if (!before) return {};
  try {
    const movedTo = await moveForeignRepository(thread);
    if (movedTo)
      turn.rows.notice(
        "warning",
        `The turn replaced the worktree's .git with a new repository, which was moved to ${movedTo}.`,
      );
    await relinkIfNeeded(thread);
    const [{ commit, uncovered }, headState] = await Promise.all([
      checkpointsOf(thread).capture(thread.ref(`${id}a`)),
      readHeadState(thread),
    ]);
    const [files, { ignoredFiles, stashEntries }] = await Promise.all([
      changedFiles(thread.project.root, before, commit),
      findLosses(thread, { before, after: commit }, readTurnOperation(db, id)?.stash ?? []),
    ]);
    await recordTurnEnd(thread, turn, commit, headState, { paths: listChangedPaths(files), stash: stashEntries }).catch(
      report,
    );
    scheduleUnreportedScan(thread);
    // The agent may have deleted hidden refs. Until `git gc` runs, their commits are still there.
    setImmediate(() => thread.engine.stopping || restoreMissingRefs([thread]).catch(report));
    const hasLosses = ignoredFiles.length + stashEntries.length > 0;
    const losses = hasLosses ? { ignoredFiles, stashEntries: stashEntries.map(({ message }) => message) } : undefined;
    return { after: commit, uncovered, files, losses };
  } catch (error) {
    return { checkpointError: messageOf(error) };
  }
}

async function recordTurnEnd(
  thread: Thread,
  turn: LiveTurn,
  snapshot: string,
  headState: HeadState,
  changes: { paths: string[]; stash: StashEntry[] },
): Promise<void> {
  const { db } = thread.engine;
  const started = readTurnOperation(db, turn.record.id);
  if (!started?.before) return;
  const git = await deriveGitState(thread, snapshot, headState, started.before);
  // A conflict in a binary or deleted file has no markers, so a completed turn counts as its resolution.
  if (turn.ending?.outcome === "completed") git.delegatedMerge = undefined;
  const operation = { ...started, ...changes, after: toState(thread, { snapshot, git }, started.before.sequence) };
  await keepOperation(thread, { ...operation, before: null });
  writeOperation(db, operation);
}
