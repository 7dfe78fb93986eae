import { goBack } from "../operations/go-back.ts";
import { readStartedTurns, writeTurn } from "../store/turns.ts";
import { listEditedIgnoredPaths, listLostIgnoredFiles, restoreLostStashEntries } from "./losses.ts";
import type { Thread } from "./thread.ts";
import { announceView, requireCheckpoint, requireTurn } from "./view.ts";
import { requireRepository } from "./workspace.ts";

/** Puts back the ignored files and the stash entries that turn `number` destroyed, and keeps the rest of its work. */
export async function recoverLosses(thread: Thread, number: number): Promise<void> {
  requireRepository(thread);
  const turn = requireTurn(thread, number);
  if (!turn.losses) throw new Error(`Turn ${number} changed no ignored file and dropped no stash entry.`);
  await restoreLostStashEntries(thread, [turn]);
  announceView(thread);
  if (turn.losses.ignoredFiles.length === 0) return;
  const after = requireCheckpoint(turn, "after");
  const { id } = await goBack(thread, "put its files back", () => ({
    kind: "revert",
    label: `Put back the ignored files of turn ${number}`,
    conversation: null,
    async selectFiles({ snapshot }) {
      const ignoredFiles = await listLostIgnoredFiles(thread, [turn]);
      const editedPaths = await listEditedIgnoredPaths(thread, ignoredFiles, after, snapshot);
      if (editedPaths.length > 0)
        throw new Error(
          `No file was put back, because of edits since turn ${number} to ${editedPaths.join(", ")}. Rename or delete what was edited, and try again.`,
        );
      return { target: snapshot, paths: [], ignoredFiles };
    },
  }));
  const latest = requireTurn(thread, number);
  writeTurn(thread.engine.db, { ...latest, recoveryId: id, losses: { ...latest.losses!, areFilesRestored: true } });
  announceView(thread);
}

/** Updates the turn whose ignored files operation `id` put back, if any, when that is undone or redone. */
export function markRecovery(thread: Thread, id: number, areFilesRestored: boolean): void {
  const { db } = thread.engine;
  const turn = readStartedTurns(db, thread.id).find(({ recoveryId }) => recoveryId === id);
  if (turn?.losses) writeTurn(db, { ...turn, losses: { ...turn.losses, areFilesRestored } });
}
