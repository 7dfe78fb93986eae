import type { Comparison, FileChange } from "#shared/changes.ts";
import type { Span } from "#shared/review.ts";
import { changedFiles } from "../git/diff.ts";
import { emptyCommit } from "../git/objects.ts";
import { overlayPaths } from "../git/tree-edit.ts";
import { resolveState } from "../operations/format-1.ts";
import { listScriptOutputs, writeOwnWorkTree } from "../operations/own-work.ts";
import { observeWorkspace, readLastState } from "../operations/state.ts";
import { readTurns } from "../store/turns.ts";
import { releaseWhenIdle } from "./session.ts";
import type { Thread } from "./thread.ts";
import { awaitUnreportedScan } from "./unreported-changes.ts";
import { requireCheckpoint, requireTurn } from "./view.ts";
import { snapshotNow } from "./work.ts";
import { requireRepository, whatIsMissing } from "./workspace.ts";

export function hasFolder(thread: Thread): boolean {
  return thread.record.folder === "ready" && !whatIsMissing(thread);
}

export function spanOfTurns(thread: Thread, firstTurn: number, lastTurn: number): Span {
  requireRepository(thread);
  if (lastTurn < firstTurn) throw new Error(`Turn ${lastTurn} comes before turn ${firstTurn}.`);
  const from = requireCheckpoint(requireTurn(thread, firstTurn), "before");
  const to = requireCheckpoint(requireTurn(thread, lastTurn), "after");
  return { from, to, snapshot: to, firstTurn, lastTurn };
}

/** The thread's own work: from its baseline to the files as they are, or as last recorded where there is no worktree. */
export async function spanOfThread(thread: Thread): Promise<Span> {
  requireRepository(thread);
  const { inPlace, baseCommit } = thread.record;
  const { root } = thread.project;
  const turns = readTurns(thread.engine.db, thread.id);
  const range = { firstTurn: 1, lastTurn: turns.findLast((turn) => turn.after)?.number ?? 0 };
  const isLive = hasFolder(thread);
  if (isLive && !inPlace) {
    releaseWhenIdle(thread);
    const workspace = await observeWorkspace(thread);
    const from = workspace.git.baseline ?? (await emptyCommit(root));
    // A tree, because a branch knows nothing of the permissions and directories that a checkpoint lists.
    return { ...range, snapshot: workspace.snapshot, from, to: await writeOwnWorkTree(thread, workspace) };
  }
  const last = readLastState(thread);
  const snapshot = isLive ? await snapshotNow(thread) : last?.snapshot;
  if (!snapshot) throw new Error(`Thread ${thread.id} has no checkpoint yet.`);
  const baseline = last && !inPlace ? (await resolveState(thread, last, root)).git.baseline : null;
  // Without a worktree nothing can be converted to the way git stores it, so two checkpoints compare best.
  if (!baseline || baseline === baseCommit)
    return { ...range, snapshot, from: turns.find((turn) => turn.before)?.before ?? snapshot, to: snapshot };
  const outputs = await listScriptOutputs(thread, snapshot, root);
  return { ...range, snapshot, from: baseline, to: await overlayPaths(root, snapshot, baseline, outputs) };
}

export async function filesOf(thread: Thread, { from, to, lastTurn }: Span): Promise<FileChange[]> {
  const [turn] = readTurns(thread.engine.db, thread.id, { before: lastTurn + 1, limit: 1 });
  return turn?.before === from && turn.after === to ? turn.files : changedFiles(thread.project.root, from, to);
}

/** One turn, or else the whole thread. */
export async function compare(thread: Thread, turn?: number): Promise<Comparison> {
  await awaitUnreportedScan(thread);
  const span = turn === undefined ? await spanOfThread(thread) : spanOfTurns(thread, turn, turn);
  return { from: span.from, to: span.to, files: await filesOf(thread, span) };
}
