import type { RestoreRecord } from "#shared/changes.ts";
import type { Edit, Span } from "#shared/review.ts";
import { changedPaths } from "../git/diff.ts";
import type { FilePaths } from "../git/review/files.ts";
import { snapshotWithout } from "../git/review/take-back.ts";
import type { Workspace } from "../operations/baseline.ts";
import { goBack, type Reference } from "../operations/go-back.ts";
import { readTurns } from "../store/turns.ts";
import { requireTurnState } from "../threads/point.ts";
import { findRevertReference, withoutChange } from "../threads/revert.ts";
import type { Thread } from "../threads/thread.ts";

/** A diff of turns also shows what they merged from the base. A diff of the whole thread does not. */
async function findReference(thread: Thread, span: Span, current: Workspace): Promise<Reference | undefined> {
  const turns = readTurns(thread.engine.db, thread.id);
  const [first, last] = [turns[span.firstTurn - 1], turns[span.lastTurn - 1]];
  if (!first || !last || first.before !== span.from || last.after !== span.to) return undefined;
  const states = { before: requireTurnState(thread, first, "before"), after: requireTurnState(thread, last, "after") };
  const reference = await findRevertReference(thread, states, current);
  return reference && { ...reference, movesHead: false };
}

export function revertInFile(thread: Thread, span: Span, file: FilePaths, edit?: Edit): Promise<RestoreRecord> {
  const { root } = thread.record;
  return goBack(thread, "revert a change", () => ({
    kind: "revert",
    label: `Reverted ${edit ? `the change at line ${edit.new.start} of ` : ""}${file.path}`,
    conversation: null,
    async selectFiles(current) {
      const now = current.snapshot;
      const target = await withoutChange(thread, await snapshotWithout(root, span, file, edit), span.snapshot, now);
      if ((await changedPaths(root, now, target)).length > 0)
        return { target, reference: await findReference(thread, span, current) };
      throw new Error(`Nothing was changed: this change to ${file.path} is already gone, or no checkpoint holds it.`);
    },
  }));
}
