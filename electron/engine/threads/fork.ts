import { moveHead } from "../operations/head.ts";
import { applyLaterLandings } from "../operations/landed.ts";
import { backupRefName, deleteUnneededRefs, restoreMissingRefs } from "../operations/refs.ts";
import { readHeadState, toState, withReflogLength } from "../operations/state.ts";
import { copyItems } from "../store/items.ts";
import { appendOperation, readOperations } from "../store/operations.ts";
import type { RecordedState } from "../store/schemas/operations.ts";
import { appendTurn, type TurnRecord } from "../store/turns.ts";
import { addBlankThread, freePort } from "./blank.ts";
import { deleteSpare } from "./delete.ts";
import { memoryOf } from "./memory.ts";
import { findEndOfTurn } from "./point.ts";
import type { Thread } from "./thread.ts";
import { checkpointsOf, ensureFolder, requireRepository } from "./workspace.ts";

/**
 * A new thread with the files, git state and conversation at the end of turn `number`. Another agent gets a digest.
 * It stays a hidden spare until its log is stored, so recovery deletes one that was cut off.
 */
export async function forkThread(source: Thread, number: number, agent = source.record.agent): Promise<Thread> {
  const { engine, project } = source;
  requireRepository(source);
  const { kept, getState } = findEndOfTurn(source, number);
  const state = getState();
  const [{ snapshot, git }, port] = await Promise.all([
    applyLaterLandings(source, state, project.root),
    freePort(engine),
    engine.agents.requireReady(agent, null),
  ]);
  const { baseBranch, baseCommit, title, model, effort, mode, modeAfterPlan } = source.record;
  const fork = addBlankThread(engine, project, { agent, inPlace: false, baseBranch, baseCommit: git.head }, port);
  try {
    await fork.lock(async () => {
      fork.update({ title: `${title} (fork)`, titled: true, mode, modeAfterPlan, memory: memoryOf(kept, agent) });
      if (agent === source.record.agent) fork.update({ model, effort });
      await ensureFolder(fork);
      const safetyRef = fork.ref(backupRefName);
      await checkpointsOf(fork).restore({ safetyRef, choose: async () => ({ target: snapshot }), beforeWrite() {} });
      const checkedOut = await readHeadState(fork);
      const headState = { ...checkedOut, merging: git.merging, baseTip: git.baseTip };
      if (git.merging) await moveHead(fork, checkedOut, headState);
      const forkGit = await withReflogLength(fork.record.root, { ...git, ...headState });

      engine.db.durably(() => {
        copyLog(source, fork, kept);
        const after = toState(fork, { snapshot, git: forkGit }, state.sequence);
        const header = { kind: "fork", label: "", threadId: fork.id, turnId: null, at: Date.now() } as const;
        appendOperation(engine.db, { ...header, before: after, after, paths: [], handEditedPaths: [] });
      });
      await restoreMissingRefs([fork]);
      await deleteUnneededRefs(fork);
      // Its log begins where its source's does.
      fork.update({ baseCommit, spare: false, updatedAt: Date.now() });
    });
  } catch (error) {
    await deleteSpare(fork).catch(engine.report);
    throw error;
  }
  engine.radar.refresh(fork);
  return fork;
}

/** Copies `turns`, and the whole operation log, which tells what of their work has landed. Only their states are kept from `git gc`. */
function copyLog(source: Thread, fork: Thread, turns: TurnRecord[]): void {
  const { db } = source.engine;
  const copiedIds = new Map<number | null, number>();
  for (const turn of turns) {
    const { id } = appendTurn(db, fork.id, { ...turn, id: undefined, inherited: true });
    copyItems(db, turn.id, id);
    copiedIds.set(turn.id, id);
  }
  for (const operation of readOperations(db, source.id)) {
    const turnId = copiedIds.get(operation.turnId) ?? null;
    const isNeeded = turnId !== null || operation.kind === "setup" || operation.kind === "check";
    const copy = (state: RecordedState | null): RecordedState | null =>
      state && {
        ...state,
        // The branch that the source had checked out is not the fork's to use.
        git: state.git && {
          ...state.git,
          branch: state.git.branch && fork.record.branch,
          isThreadBranch: !!state.git.branch,
        },
        isPruned: state.isPruned || !isNeeded,
      };
    const states = { before: copy(operation.before), after: copy(operation.after) };
    appendOperation(db, { ...operation, ...states, threadId: fork.id, turnId, isInherited: true });
  }
}
