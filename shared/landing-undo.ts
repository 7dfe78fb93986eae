import { fileList } from "./errors.ts";
import type { LandingPreview } from "./landing.ts";

export function describeUndoMethod({ branch, undoMethod }: NonNullable<LandingPreview["lastLanding"]>): string {
  return undoMethod === "reset"
    ? `Undo moves ${branch} back.`
    : `Undo adds a revert commit, because ${branch} was pushed or built on.`;
}

/** The conflict is on `branch` and not in the thread's worktree, so the agent cannot resolve it. */
export function describeUndoConflict({ branch, files }: { branch: string; files: string[] }): string {
  return `The landing was not undone, because later commits on ${branch} conflict with its revert in:${fileList(files)}\nRun git revert on ${branch} and resolve the conflicts there.`;
}
