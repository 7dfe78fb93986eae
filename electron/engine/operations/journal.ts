import { changedPaths } from "../git/diff.ts";
import { settleAdvance } from "../git/landing/base.ts";
import { takeBackFiles } from "../git/landing/files.ts";
import { setPosition } from "../git/landing/position.ts";
import { removeScratch } from "../git/landing/replay.ts";
import { followInIndex } from "../git/landing/staging.ts";
import { pathsBetween } from "../git/merge.ts";
import { treeOf } from "../git/objects.ts";
import { deleteRefs } from "../git/refs.ts";
import { getScratchDirectory, withFilters } from "../landing/user.ts";
import {
  appendOperation,
  deleteOperation,
  type NewOperation,
  readPendingOperation,
  writeOperation,
} from "../store/operations.ts";
import type { Completion, Intent, Operation } from "../store/schemas/operations.ts";
import { lastTurn, setLastTurn } from "../store/turns.ts";
import type { Thread } from "../threads/thread.ts";
import { announceView } from "../threads/view.ts";
import { checkpointsOf } from "../threads/workspace.ts";
import { blendBaselines, type Workspace } from "./baseline.ts";
import { resolveState } from "./format-1.ts";
import { isSameHead, moveHead } from "./head.ts";
import { readLandings } from "./landed.ts";
import { backupRefName, keepOperation, resultRefName } from "./refs.ts";
import { isRepeatable } from "./repeatable.ts";
import { deriveGitState, readHeadState, readLastState, type State, toState, withReflogLength } from "./state.ts";

// Every operation runs in this order: the caller locks the thread and takes a snapshot; `apply` plans, writes its
// intent and applies it; then it is committed. One that fails or is cut off is rolled back from its intent alone.

type Header = Pick<Operation, "kind" | "label" | "undoes" | "movesConversation" | "requiresSummary">;

export interface Journal {
  /** Durably adds to the intent. `backup` replaces the snapshot of the state before, and must have a ref. */
  writeIntent(part: Intent, backup?: string): void;
}

/** A completion, with further database writes for the transaction that commits it. */
export type Result = Completion & {
  /** HEAD and the branch are as they were at the start, and need not be read again. */
  keepsHead?: boolean;
  store?(): void;
};

type Started = Operation & { before: State; intent: Intent };

/** The record of an operation that begins in `workspace`, as the successor of the thread's last state. */
export async function describeStart(
  thread: Thread,
  header: Header,
  workspace: Workspace,
): Promise<NewOperation & { before: State }> {
  const previous = readLastState(thread);
  const from = previous?.snapshot ?? (thread.record.inPlace ? workspace.git.head : thread.record.baseCommit);
  const { root } = thread.project;
  const handEditedPaths =
    from === workspace.snapshot
      ? []
      : // The previous snapshot is gone if its ref was deleted and `git gc` ran.
        await pathsBetween(root, from ?? (await treeOf(root, null)), workspace.snapshot).catch(() => undefined);
  const before = toState(thread, workspace, previous?.sequence ?? null);
  return {
    ...header,
    threadId: thread.id,
    turnId: null,
    at: Date.now(),
    before,
    after: null,
    paths: [],
    handEditedPaths,
  };
}

/** Runs `apply` as one operation: all of it or none. `workspace.snapshot` must be kept by the backup ref by the first intent. */
export async function runOperation(
  thread: Thread,
  header: Header,
  workspace: Workspace,
  apply: (journal: Journal) => Promise<Result>,
): Promise<Operation> {
  const { db, report } = thread.engine;
  const start = await describeStart(thread, header, workspace);
  let operation: Started | undefined;
  const writeIntent: Journal["writeIntent"] = (part, backup) =>
    db.durably(() => {
      const { before, intent, ...rest } = operation ?? { ...appendOperation(db, start), before: start.before };
      const next = {
        ...rest,
        before: { ...before, snapshot: backup ?? before.snapshot },
        intent: { ...intent, ...part },
      };
      writeOperation(db, next);
      operation = next;
    });
  try {
    const result = await apply({ writeIntent });
    if (!operation) writeIntent({});
    return await commitOperation(thread, operation!, result);
  } catch (error) {
    const recovered = operation && (await recoverOperation(thread, operation).catch(report));
    // The base has moved, so a hook that failed afterwards changes nothing.
    if (recovered?.isComplete) return recovered.operation!;
    throw error;
  }
}

async function commitOperation(thread: Thread, started: Started, result: Result): Promise<Operation> {
  const { db } = thread.engine;
  const { root } = thread.record;
  const { intent, ...pending } = started;
  const { before } = pending;
  const [snapshot, headState] = await Promise.all([
    result.snapshot ??
      checkpointsOf(thread)
        .capture(thread.ref(resultRefName))
        .then(({ commit }) => commit),
    result.keepsHead ? before.git : readHeadState(thread),
  ]);
  const staged = (headState.merging && intent.move?.to) || headState.head;
  // Commits are made through a copy of the index. A restore has moved the real one itself.
  if (!intent.restore && staged && !isSameHead(headState, before.git))
    await followInIndex(root, await treeOf(root, before.git.head), staged);
  const git = result.git
    ? await withReflogLength(root, { ...headState, ...result.git })
    : await deriveGitState(thread, snapshot, headState, before);
  const after = {
    ...toState(thread, { snapshot, git }, result.parentSequence ?? before.sequence),
    ...result.conversation,
  };
  const paths = result.paths ?? (await changedPaths(root, before.snapshot, snapshot));
  const operation = { ...pending, after, paths, label: result.label ?? pending.label, landing: result.landing };
  await keepOperation(thread, operation);

  const { conversation, undoneLanding } = result;
  db.durably(() => {
    writeOperation(db, operation);
    result.store?.();
    const undone = undoneLanding && readLandings(thread).find(({ id }) => id === undoneLanding.operationId);
    if (undone) {
      const undo = { method: undoneLanding.method, sequence: after.sequence };
      writeOperation(db, { ...undone, landing: { ...undone.landing, undo } });
    }
    if (conversation) setLastTurn(db, thread.id, conversation.tipTurnId);
    const status = lastTurn(db, thread.id)?.status;
    const lastOutcome = status === "running" ? null : (status ?? null);
    thread.update({ updatedAt: Date.now(), ...(conversation && { memory: conversation.resumeState, lastOutcome }) });
  });
  if (conversation) thread.resetSession();
  announceView(thread);
  return operation;
}

/** Completes an operation that has moved the base, and rolls any other back. It can be repeated from any point. */
export async function recoverOperation(
  thread: Thread,
  pending: Operation,
): Promise<{ isComplete: boolean; operation?: Operation }> {
  const { root } = thread.record;
  const before = { ...pending.before!, ...(await resolveState(thread, pending.before!, root)) };
  const started = { ...pending, before, intent: pending.intent! };
  const { restore, move, movesHead, advance } = started.intent;
  const user = withFilters(thread);
  if (advance && (await settleAdvance(root, advance, user)))
    return { isComplete: true, operation: await commitOperation(thread, started, advance.completion) };

  await removeScratch(thread.project.root, getScratchDirectory(thread));
  const current = await readHeadState(thread);
  if (restore) {
    if (movesHead && !isSameHead(current, before.git)) await moveHead(thread, current, before.git);
    await rollBackRestore(thread, started, restore);
    return { isComplete: false };
  }
  // After a crash, the user may have switched to a branch of their own.
  if (current.isThreadBranch || current.branch === before.git.branch) {
    if (move) await takeBackFiles(root, move, user);
    if (movesHead) await setPosition(root, before.git);
  }
  // What a hook changed, or a commit that was made before the failure, stays and can be undone.
  const [{ commit: snapshot }, headState] = await Promise.all([
    checkpointsOf(thread).capture(null),
    readHeadState(thread),
  ]);
  const paths = await changedPaths(root, before.snapshot, snapshot);
  if (paths.length === 0 && isSameHead(headState, before.git)) await discardOperation(thread, pending);
  else {
    const label = "Files changed while committing";
    await commitOperation(thread, { ...started, kind: "commit", intent: {} }, { label, snapshot, paths });
  }
  return { isComplete: false };
}

async function rollBackRestore(
  thread: Thread,
  started: Started,
  restore: NonNullable<Intent["restore"]>,
): Promise<void> {
  const { before } = started;
  const halfway = await checkpointsOf(thread).restore({
    safetyRef: thread.ref(`r${started.id}h`),
    choose: async () => ({ target: before.snapshot, paths: restore.paths }),
    beforeWrite() {},
  });
  if (halfway.paths.length === 0) return discardOperation(thread, started);
  // The user may have worked on the half-restored files, so that state stays within reach as an operation of its own.
  const baseline = await blendBaselines(thread.record.root, {
    current: { snapshot: before.snapshot, baseline: before.git.baseline },
    reference: restore,
    result: halfway.safety,
    preferred: "current",
    forkPoint: before.git.forkPoint,
  });
  const halfState = { ...before, snapshot: halfway.safety, git: { ...before.git, baseline } };
  const header = { kind: "undo", undoes: undefined, movesConversation: false, requiresSummary: false } as const;
  const result = { label: "Took back a restore that was cut off", paths: halfway.paths, git: before.git };
  await commitOperation(thread, { ...started, ...header, before: halfState }, result);
}

async function discardOperation(thread: Thread, { id }: Operation): Promise<void> {
  deleteOperation(thread.engine.db, id);
  await deleteRefs(
    thread.project.root,
    [backupRefName, resultRefName, `r${id}h`].map((name) => thread.ref(name)),
  );
}

/** Records `workspace` with no change to it, so that the log holds the hand edits and commits that led to it. */
export async function recordWorkspace(thread: Thread, kind: Operation["kind"], workspace: Workspace): Promise<void> {
  const start = await describeStart(thread, { kind, label: "" }, workspace);
  const operation = { ...start, after: start.before };
  await keepOperation(thread, operation);
  thread.engine.db.durably(() => appendOperation(thread.engine.db, operation));
}

/** Recovers an operation whose rollback failed earlier, as on a full disk. Nothing may build on its half-applied state. */
export async function recoverPendingOperation(thread: Thread): Promise<void> {
  const pending = readPendingOperation(thread.engine.db, thread.id);
  if (!pending) return;
  if (!isRepeatable(pending.kind)) return void (await recoverOperation(thread, pending));
  throw new Error(`The ${pending.kind} of thread ${thread.id} did not finish. Run it again first.`);
}
