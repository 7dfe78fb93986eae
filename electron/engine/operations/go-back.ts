import type { RestoreRecord } from "#shared/changes.ts";
import type { RestoreSelection } from "../git/checkpoints.ts";
import { whileWritingObjects } from "../git/gate.ts";
import { unfinishedIn } from "../git/landing/position.ts";
import type { Conversation, Operation, RecordedState } from "../store/schemas/operations.ts";
import type { TurnRecord } from "../store/turns.ts";
import { betweenTurns, stopWriters } from "../threads/exclusive.ts";
import { listLostIgnoredFiles, restoreLostStashEntries } from "../threads/losses.ts";
import { releaseWhenIdle } from "../threads/session.ts";
import type { Thread } from "../threads/thread.ts";
import { announceView } from "../threads/view.ts";
import { checkpointsOf, requireFolder } from "../threads/workspace.ts";
import { blendBaselines, type Workspace } from "./baseline.ts";
import { isSameHead, moveHead } from "./head.ts";
import { toRestoreRecord } from "./history.ts";
import { recoverPendingOperation, runOperation } from "./journal.ts";
import { applyLaterLandings } from "./landed.ts";
import { backupRefName, resultRefName } from "./refs.ts";
import { observeWorkspace } from "./state.ts";

/** The recorded state that files go back to. */
export interface Reference {
  state: RecordedState;
  /** HEAD goes back to it too. In place, HEAD is the user's and never moves. */
  movesHead: boolean;
  /** The result is this state again, and not the present one with some changes taken out. */
  isSource: boolean;
  /** The only paths whose baseline may go back. By default, all that are written. */
  baselinePaths?: ReadonlySet<string>;
}

/** A restore, a revert, or the undoing of one. */
export interface GoBack extends Pick<Operation, "kind" | "label" | "undoes"> {
  /** Given the workspace as it is now, which paths to take from which snapshot. It may throw to refuse. */
  selectFiles(current: Workspace): Promise<RestoreSelection & { reference?: Reference }>;
  /** The turns whose effects it takes back, oldest first. What they destroyed beyond their diffs is put back too. */
  turns?: TurnRecord[];
  conversation: Conversation | null;
  /** Further database writes, in the transaction that commits the operation. */
  store?(): void;
}

/** Has the thread's files to itself, with no operation half applied. The watcher makes the later captures cheap. */
export async function prepareWorkspace(thread: Thread): Promise<void> {
  requireFolder(thread);
  await stopWriters(thread);
  await recoverPendingOperation(thread);
  releaseWhenIdle(thread);
  await checkpointsOf(thread).warm();
}

/** Moves files, HEAD and conversation as one operation. If `plan` throws, the agent's background tasks go on. */
export function goBack(thread: Thread, action: string, plan: () => GoBack): Promise<RestoreRecord> {
  return betweenTurns(thread, action, async () => {
    const step = plan();
    await prepareWorkspace(thread);
    requireDirectoryIdle(thread);
    const apply = async (): Promise<Operation> => applyGoBack(thread, step, await observeWorkspace(thread));
    const operation = await whileWritingObjects(thread.project.commonDir, apply);
    // An entry that was put back once and is gone again has been used or dropped by the user.
    const turnsWithLosses = step.turns?.filter(({ losses }) => losses && !losses.isStashRestored) ?? [];
    await restoreLostStashEntries(thread, turnsWithLosses).catch(thread.engine.report);
    if (turnsWithLosses.length > 0) announceView(thread);
    return toRestoreRecord(operation);
  });
}

function applyGoBack(thread: Thread, step: GoBack, current: Workspace): Promise<Operation> {
  const { root, inPlace } = thread.record;
  const { kind, label, undoes, conversation, store } = step;
  const movesConversation = conversation !== null;
  const header = { kind, label, undoes, movesConversation, requiresSummary: !!conversation?.resumeState.digestFrom };
  return runOperation(thread, header, current, async (journal) => {
    const checkpoints = checkpointsOf(thread);
    let selection!: Awaited<ReturnType<GoBack["selectFiles"]>>;
    let destination = current;
    let movesHead = false;
    const { safety, paths } = await checkpoints.restore({
      safetyRef: thread.ref(backupRefName),
      async choose(snapshot) {
        requireDirectoryIdle(thread);
        selection = await step.selectFiles({ ...current, snapshot });
        const { reference } = selection;
        if (reference) destination = await applyLaterLandings(thread, reference.state, root);
        movesHead =
          !!reference?.movesHead &&
          !inPlace &&
          (!isSameHead(current.git, destination.git) || (!current.git.merging && !!(await unfinishedIn(root))));
        const ignoredFiles = selection.ignoredFiles ?? (await listLostIgnoredFiles(thread, step.turns ?? [], snapshot));
        return { ...selection, ignoredFiles };
      },
      beforeWrite(backup, paths) {
        const restore = { paths, snapshot: destination.snapshot, baseline: destination.git.baseline };
        journal.writeIntent({ restore, movesHead }, backup);
      },
    });
    if (movesHead) await moveHead(thread, current.git, destination.git);

    const { reference, target } = selection;
    const isRecordedState = !selection.paths && target === reference?.state.snapshot;
    const snapshot = isRecordedState ? target : (await checkpoints.capture(thread.ref(resultRefName))).commit;
    const preferred = reference?.movesHead ? "reference" : "current";
    const { delegatedMerge } = (reference?.movesHead ? destination : current).git;
    const { baseTip, forkPoint } = (reference?.movesHead && !inPlace ? destination : current).git;
    const baseline = await blendBaselines(root, {
      current: { snapshot: safety, baseline: current.git.baseline },
      reference: { snapshot: destination.snapshot, baseline: destination.git.baseline },
      result: snapshot,
      preferred,
      paths: reference?.baselinePaths,
      forkPoint,
    });
    return {
      snapshot,
      paths,
      keepsHead: !movesHead,
      git: { baseTip, forkPoint, baseline, delegatedMerge },
      parentSequence: reference?.isSource ? reference.state.sequence : undefined,
      conversation: conversation ?? undefined,
      store,
    };
  });
}

/** The other threads that work in the same checkout. */
export function listThreadsInDirectory(thread: Thread): Thread[] {
  return [...thread.engine.threads.values()].filter(
    (other) => other !== thread && other.record.root === thread.record.root,
  );
}

export function requireDirectoryIdle(thread: Thread): void {
  const busy = listThreadsInDirectory(thread).find((other) => other.turn);
  if (busy) throw new Error(`Thread ${busy.id} is running a turn in the same folder. Wait for it, or stop it.`);
}
