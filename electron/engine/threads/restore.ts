import { join } from "node:path";
import type { FileChange, RestorePreview, RestoreRecord, RestoreScope } from "#shared/changes.ts";
import { changedPaths } from "../git/diff.ts";
import { statIfPresent } from "../git/paths.ts";
import { diffTrees } from "../git/tree-edit.ts";
import { resolveState } from "../operations/format-1.ts";
import { goBack, listThreadsInDirectory } from "../operations/go-back.ts";
import { listEdits } from "../operations/history.ts";
import { listLineage, readLandings } from "../operations/landed.ts";
import { deriveGitState, readHeadState, readLastState } from "../operations/state.ts";
import { readOperations } from "../store/operations.ts";
import type { RecordedState } from "../store/schemas/operations.ts";
import { listLostIgnoredFiles } from "./losses.ts";
import { findEndOfTurn, findOtherThreadPaths, getConversationAt, type Point } from "./point.ts";
import { releaseWhenIdle } from "./session.ts";
import type { Thread } from "./thread.ts";
import { listChangedPaths } from "./turn-checkpoints.ts";
import { checkpointsOf, requireFolder } from "./workspace.ts";

function findPathsToKeep(thread: Thread, point: Point, paths: string[]): Set<string> {
  const ownPaths = point.later.flatMap((turn) => listChangedPaths(turn.files));
  return findOtherThreadPaths(thread, point.getState().sequence, paths, ownPaths);
}

export async function previewRestore(thread: Thread, number: number, scope: RestoreScope): Promise<RestorePreview> {
  requireFolder(thread);
  const point = findEndOfTurn(thread, number);
  const conversation = {
    turnsSetAside: scope === "files" ? 0 : point.later.length,
    rebuildsMemory: scope !== "files" && Boolean(getConversationAt(thread, point)?.resumeState.digestFrom),
  };
  if (scope === "conversation") return { files: [], leftAlone: [], keptForOthers: [], ...conversation };

  const checkpoints = checkpointsOf(thread);
  const state = point.getState();
  const { current, files, leftAlone } = await checkpoints.preview(state.snapshot);
  // The restore is likely to follow, and is faster with a watcher.
  void checkpoints.warm();
  releaseWhenIdle(thread);
  const theirs = findPathsToKeep(thread, point, listChangedPaths(files));
  const [userPaths, basePaths] = await Promise.all([
    listUserPaths(thread, state, current),
    listBasePaths(thread, state, current),
  ]);
  const ignoredFiles = (await listLostIgnoredFiles(thread, point.later, current)).map(([path]): FileChange => {
    const status = statIfPresent(join(thread.record.root, path)) ? "modified" : "added";
    return { path, status, additions: 0, deletions: 0, binary: false };
  });
  return {
    files: [...files, ...ignoredFiles]
      .filter((file) => !theirs.has(file.path))
      .map((file) => {
        const isIn = (paths: Set<string>): boolean => listChangedPaths([file]).some((path) => paths.has(path));
        const changedByUser = isIn(userPaths.all) && (!isIn(basePaths) || isIn(userPaths.apartFromBase));
        return { ...file, changedByUser, fromBase: !changedByUser && isIn(basePaths) };
      }),
    leftAlone,
    keptForOthers: [...theirs],
    ...conversation,
  };
}

/**
 * What changed on the way from `state` to `current` while no turn and no operation of Skein's was running.
 * `apartFromBase` leaves out the stretches in which the user also took in the base.
 */
async function listUserPaths(
  thread: Thread,
  state: RecordedState,
  current: string,
): Promise<Record<"all" | "apartFromBase", Set<string>>> {
  const { root } = thread.project;
  const operations = readOperations(thread.engine.db, thread.id);
  const last = readLastState(thread) ?? state;
  const toSequences = (end: RecordedState): Set<number> =>
    new Set(listLineage(operations, end).map(({ sequence }) => sequence));
  const since = toSequences(last).difference(toSequences(state));
  const { head } = await readHeadState(thread);
  const latest = { from: last, to: { snapshot: current, git: { head } }, paths: undefined };
  const edits = listEdits(operations).filter(({ author, to }) => author === "user" && since.has(to.sequence));
  const result = { all: new Set<string>(), apartFromBase: new Set<string>() };
  for (const { from, to, paths } of [...edits, latest]) {
    // Format 1 recorded no paths, and a pruned snapshot may be gone.
    const changed = await changedPaths(root, from?.snapshot ?? "", to.snapshot).catch(() => paths ?? []);
    for (const path of changed) {
      result.all.add(path);
      if (from?.git?.head === to.git?.head) result.apartFromBase.add(path);
    }
  }
  return result;
}

/** The paths at which the thread has taken in commits of the base since `state`, other than its own landings. */
async function listBasePaths(thread: Thread, state: RecordedState, current: string): Promise<Set<string>> {
  const { root, inPlace } = thread.record;
  if (inPlace) return new Set();
  const [then, now] = await Promise.all([
    resolveState(thread, state, root),
    readHeadState(thread).then((headState) => deriveGitState(thread, current, headState)),
  ]);
  const landed = readLandings(thread).flatMap(({ landing, after }) =>
    after.sequence > state.sequence ? landing.paths : [],
  );
  return new Set((await diffTrees(root, then.git.baseline, now.baseline)).keys()).difference(new Set(landed));
}

export function restore(thread: Thread, number: number, scope: RestoreScope): Promise<RestoreRecord> {
  const what = { both: "Restored", files: "Restored the files", conversation: "Restored the conversation" }[scope];
  const label = `${what} to ${number === 0 ? "before the first turn" : `turn ${number}`}`;
  return goBack(thread, "restore", () => {
    const point = findEndOfTurn(thread, number);
    return {
      kind: "restore",
      label,
      conversation: scope === "files" ? null : getConversationAt(thread, point),
      turns: scope === "conversation" ? [] : point.later,
      async selectFiles({ snapshot }) {
        if (scope === "conversation") return { target: snapshot, paths: [] };
        const state = point.getState();
        const selection = { target: state.snapshot, reference: { state, movesHead: true, isSource: true } };
        if (listThreadsInDirectory(thread).length === 0) return selection;
        const paths = await changedPaths(thread.project.root, snapshot, state.snapshot);
        const theirs = findPathsToKeep(thread, point, paths);
        return { ...selection, paths: paths.filter((path) => !theirs.has(path)) };
      },
    };
  });
}
