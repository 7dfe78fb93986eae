import type { RestoreRecord } from "#shared/changes.ts";
import { fileList } from "#shared/errors.ts";
import { revertedCommit } from "../git/revert.ts";
import { diffTrees } from "../git/tree-edit.ts";
import type { Workspace } from "../operations/baseline.ts";
import { resolveState } from "../operations/format-1.ts";
import { goBack, type Reference } from "../operations/go-back.ts";
import { isSameHead } from "../operations/head.ts";
import type { RecordedState } from "../store/schemas/operations.ts";
import { requireTurnState } from "./point.ts";
import type { Thread } from "./thread.ts";
import { requireTurn } from "./view.ts";

/** `now` without the change from `before` to `after`, or a refusal that names the files in conflict. */
export async function withoutChange(thread: Thread, before: string, after: string, now: string): Promise<string> {
  const result = await revertedCommit(thread.project.root, { before, after, current: now });
  if (result.kind === "merged") return result.commit;
  throw new Error(`Nothing was changed, because later work conflicts with this in:${fileList(result.files)}`);
}

/**
 * The reference for taking out changes that were made between two states. Changes of the base that arrived between
 * them leave the baseline too, so that their removal is not the thread's work. Undefined if none arrived.
 */
export async function findRevertReference(
  thread: Thread,
  span: Record<"before" | "after", RecordedState>,
  current: Workspace,
): Promise<Reference | undefined> {
  const { root } = thread.record;
  const [before, after] = await Promise.all([
    resolveState(thread, span.before, root),
    resolveState(thread, span.after, root),
  ]);
  const baselinePaths = new Set((await diffTrees(root, before.git.baseline, after.git.baseline)).keys());
  if (baselinePaths.size === 0) return undefined;
  return { state: span.before, isSource: false, baselinePaths, movesHead: isSameHead(current.git, after.git) };
}

export function revert(thread: Thread, number: number): Promise<RestoreRecord> {
  return goBack(thread, "revert a turn", () => {
    const turn = requireTurn(thread, number);
    const [before, after] = [requireTurnState(thread, turn, "before"), requireTurnState(thread, turn, "after")];
    return {
      kind: "revert",
      label: `Reverted turn ${number}`,
      conversation: null,
      turns: [turn],
      selectFiles: async (current) => ({
        target: await withoutChange(thread, before.snapshot, after.snapshot, current.snapshot),
        reference: await findRevertReference(thread, { before, after }, current),
      }),
    };
  });
}
