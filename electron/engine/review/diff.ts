import type { ReviewDiff, Span } from "#shared/review.ts";
import { readManifest } from "../git/manifest.ts";
import { mergeBase, mergeWithBase, pathsBetween } from "../git/merge.ts";
import { commitTree, treeOf } from "../git/objects.ts";
import { setRef } from "../git/refs.ts";
import { describeFiles } from "../git/review/files.ts";
import { overlayPaths } from "../git/tree-edit.ts";
import { readLandings } from "../operations/landed.ts";
import { readLastState } from "../operations/state.ts";
import { readTurnOperation } from "../store/operations.ts";
import { changeReview, readReview } from "../store/review.ts";
import { readTurns } from "../store/turns.ts";
import { filesOf, hasFolder, spanOfThread, spanOfTurns } from "../threads/compare.ts";
import type { Thread } from "../threads/thread.ts";
import { awaitUnreportedScan } from "../threads/unreported-changes.ts";

interface Scope {
  turn?: number;
  lastTurn?: number;
  unreviewed?: boolean;
}

/** Where git finds the attributes that hold for the thread's files. */
function attributesRoot(thread: Thread): string {
  return hasFolder(thread) ? thread.record.root : thread.project.root;
}

export async function reviewDiff(thread: Thread, { turn, lastTurn, unreviewed }: Scope): Promise<ReviewDiff> {
  await awaitUnreportedScan(thread);
  const whole = turn === undefined ? await spanOfThread(thread) : spanOfTurns(thread, turn, lastTurn ?? turn);
  const span = unreviewed ? await sinceLastReview(thread, whole) : whole;
  const [files, { uncovered }] = await Promise.all([
    describeFiles(attributesRoot(thread), span.from, span.to, filesOf(thread, span)),
    readManifest(thread.project.root, span.snapshot),
  ]);
  return { ...span, files, uncovered };
}

async function sinceLastReview(thread: Thread, whole: Span): Promise<Span> {
  const { root } = thread.project;
  const { reviewed } = readReview(thread.engine.db, thread.id);
  if (!reviewed) return whole;
  const { commit, turn, sequence = 0 } = reviewed;
  const span = { ...whole, firstTurn: turn + 1 };
  if (whole.to === whole.snapshot) return { ...span, from: commit };
  // What has landed since is the base's, whether or not it was reviewed.
  if (readLandings(thread).some(({ landing, after }) => !landing.undo && after.sequence > sequence)) return span;
  // What came in from the base since then is not the thread's work, so it is put on both sides.
  const base = reviewed.baseline ?? (await mergeBase(root, commit, whole.from));
  if (base === whole.from) return { ...span, from: await treeOf(root, commit) };
  const { tree, conflicts } = await mergeWithBase(root, { base, ours: commit, theirs: whole.from });
  return { ...span, from: await overlayPaths(root, tree, whole.from, new Set(conflicts)) };
}

/** Keeps the end of the span as what the user has seen. */
export async function finishReview(thread: Thread, span: Span): Promise<void> {
  const { root } = thread.project;
  // It will be compared with the whole thread, so where that has the same files it is kept in the same form.
  const whole = await spanOfThread(thread);
  const isWhole = (await pathsBetween(root, span.snapshot, whole.snapshot)).length === 0;
  const { to, snapshot } = isWhole ? whole : span;
  const { db } = thread.engine;
  const lastTurn = readTurns(db, thread.id, { before: span.lastTurn + 1, limit: 1 })[0];
  const turnState = lastTurn && readTurnOperation(db, lastTurn.id)?.after;
  const baseline = (isWhole ? whole.from : turnState?.git?.baseline) ?? undefined;
  // Its parents keep the snapshot and the baseline from `git gc`.
  const parents = [...new Set([snapshot, baseline ?? snapshot])];
  const commit = to === snapshot ? to : await commitTree(root, to, parents, "Skein review\n");
  await setRef(root, thread.ref("reviewed"), commit);
  const sequence = (isWhole ? readLastState(thread) : turnState)?.sequence;
  changeReview(db, thread.id, { reviewed: { commit, turn: span.lastTurn, baseline, sequence } });
}
