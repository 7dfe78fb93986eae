import type { RerunPreview } from "#shared/changes.ts";
import { fileList } from "#shared/errors.ts";
import type { Prompt } from "#shared/timeline.ts";
import { changedFiles, changedPaths } from "../git/diff.ts";
import { commitCheckpoint, mergePrivateLists, readManifest } from "../git/manifest.ts";
import { applySubmoduleChanges, listSubmoduleChanges } from "../git/private/submodule-changes.ts";
import { revertedCommit } from "../git/revert.ts";
import { overlayPaths } from "../git/tree-edit.ts";
import { resolveState } from "../operations/format-1.ts";
import { goBack } from "../operations/go-back.ts";
import { isSameHead } from "../operations/head.ts";
import { listLineage } from "../operations/landed.ts";
import { readLastState } from "../operations/state.ts";
import { readOperations } from "../store/operations.ts";
import type { RecordedState } from "../store/schemas/operations.ts";
import { findOtherThreadPaths, findPoint, getConversationAt, type Point, requireTurnState } from "./point.ts";
import { prepareRerunQueue } from "./rerun-queue.ts";
import type { Thread } from "./thread.ts";
import { requireTurn } from "./view.ts";
import { snapshotNow } from "./work.ts";

// Retry and Edit prompt take back what the turns that they set aside did, and nothing else.

type TurnSpan = Record<"before" | "after", RecordedState>;

interface RerunPlan {
  /** The files without those turns' changes. At `conflicts`, they are as before those turns. */
  target: string;
  conflicts: string[];
}

/** The states around each turn after `point` whose changes the files still derive from, newest first. */
function listTurnSpans(thread: Thread, point: Point, current: string): TurnSpan[] {
  const last = readLastState(thread);
  const lineage = last ? listLineage(readOperations(thread.engine.db, thread.id), last) : [];
  const sequences = new Set(lineage.map(({ sequence }) => sequence));
  const turns = point.later.filter(({ before, pruned }) => before || pruned);
  const spans = turns.map((turn, index) => {
    const before = requireTurnState(thread, turn, "before");
    // The last checkpoint of a turn can fail, and then the next snapshot is the first to hold its work.
    const after = turn.checkpointError
      ? { ...before, git: null, snapshot: turns[index + 1]?.before ?? current }
      : requireTurnState(thread, turn, "after");
    return { before, after };
  });
  return spans.filter(({ after }) => sequences.has(after.sequence)).reverse();
}

async function planRerun(thread: Thread, spans: TurnSpan[], current: string): Promise<RerunPlan> {
  const { root } = thread.project;
  const conflicts = new Set<string>();
  let target = current;
  for (const { before, after } of spans) {
    const revertTurn = (): ReturnType<typeof revertedCommit> =>
      revertedCommit(root, { before: before.snapshot, after: after.snapshot, current: target });
    let result =
      target === after.snapshot ? ({ kind: "merged", commit: before.snapshot } as const) : await revertTurn();
    if (result.kind === "conflict") {
      for (const path of result.files) conflicts.add(path);
      // Without the later edits to these files, the turn's changes come out cleanly.
      const tree = await overlayPaths(root, target, after.snapshot, new Set(result.files));
      const [manifest, turnManifest] = await Promise.all([
        readManifest(root, target),
        readManifest(root, after.snapshot),
      ]);
      const nested = listSubmoduleChanges(manifest, turnManifest).filter(({ path }) => conflicts.has(path));
      const { submodules } = applySubmoduleChanges(manifest, nested, [turnManifest]);
      target = await commitCheckpoint(root, tree, [target], {
        ...manifest,
        private: mergePrivateLists(manifest, turnManifest),
        submodules,
      });
      result = await revertTurn();
    }
    if (result.kind === "conflict")
      throw new Error(`Later changes conflict with this turn. Restore to before it instead:${fileList(result.files)}`);
    target = result.commit;
  }
  return { target, conflicts: [...conflicts].sort() };
}

export async function previewRerun(thread: Thread, number: number): Promise<RerunPreview> {
  const point = findPoint(thread, number, "before");
  if (!point.later.some(({ before, pruned }) => before || pruned)) return { files: [], keptEdits: [], conflicts: [] };
  const { root } = thread.project;
  const current = await snapshotNow(thread);
  const { target, conflicts } = await planRerun(thread, listTurnSpans(thread, point, current), current);
  const [files, kept] = await Promise.all([
    changedFiles(root, current, target),
    changedFiles(root, point.getState().snapshot, target),
  ]);
  return { files, keptEdits: kept.map(({ path }) => path), conflicts };
}

export async function rerun(
  thread: Thread,
  number: number,
  { prompt, discardEdits }: { prompt?: Prompt; discardEdits: boolean },
): Promise<void> {
  await goBack(thread, "run a turn again", () => {
    const queuePrompt = prepareRerunQueue(thread, requireTurn(thread, number), prompt);
    const store = (): void => {
      queuePrompt();
      if (thread.record.setupFailure) thread.update({ needsSetup: true });
    };
    const point = findPoint(thread, number, "before");
    return {
      kind: "restore",
      label: `Went back to run turn ${number} again`,
      conversation: getConversationAt(thread, point),
      turns: point.later,
      store,
      async selectFiles({ snapshot }) {
        const { root } = thread.record;
        const spans = listTurnSpans(thread, point, snapshot);
        const state = spans.at(-1)?.before;
        if (!state) return { target: snapshot, paths: [] };
        const { target, conflicts } = await planRerun(thread, spans, snapshot);
        if (thread.record.inPlace) findOtherThreadPaths(thread, state.sequence, conflicts, conflicts);
        if (conflicts.length > 0 && !discardEdits)
          throw new Error(
            `Nothing was changed, because later edits conflict with turn ${number} in:${fileList(conflicts)}`,
          );
        let movesHead = false;
        for (const { before, after } of spans) {
          const [from, to] = await Promise.all([resolveState(thread, before, root), resolveState(thread, after, root)]);
          movesHead ||= !isSameHead(from.git, to.git);
        }
        const paths = await changedPaths(root, snapshot, target);
        return { target, paths, reference: { state, movesHead, isSource: true } };
      },
    };
  });
}
