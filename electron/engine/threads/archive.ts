import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { join } from "node:path";
import type { Checkpoints } from "../git/checkpoints.ts";
import {
  archiveWorktree,
  hasMovedToArchive,
  readArchive,
  repairWorktrees,
  unarchiveWorktree,
} from "../git/worktrees.ts";
import { recordWorkspace, recoverPendingOperation } from "../operations/journal.ts";
import { restoreMissingRefs } from "../operations/refs.ts";
import { runRepeatableOperation } from "../operations/repeatable.ts";
import { observeWorkspace } from "../operations/state.ts";
import { readPendingOperation } from "../store/operations.ts";
import { readTurns } from "../store/turns.ts";
import { freePort } from "./blank.ts";
import { exclusively } from "./exclusive.ts";
import { memoryOf } from "./memory.ts";
import { releaseThread } from "./session.ts";
import type { Thread } from "./thread.ts";
import { awaitUnreportedScan } from "./unreported-changes.ts";
import { announceView } from "./view.ts";
import { checkpointsOf, ensureFolder, requireRepository, whatIsMissing, worktreeOf } from "./workspace.ts";

// Putting a thread's worktree away and bringing it back.

interface Archive {
  repoRoot: string;
  path: string;
  checkpoints: Checkpoints;
  refPrefix: string;
  baseBranch: string | null;
  archiveFolder: string;
}

export function archiveOf(thread: Thread): Archive {
  const archiveFolder = join(thread.engine.home.archives, thread.id);
  return {
    ...worktreeOf(thread),
    checkpoints: checkpointsOf(thread),
    refPrefix: thread.ref(),
    baseBranch: thread.record.baseBranch,
    archiveFolder,
  };
}

export function archive(thread: Thread): Promise<void> {
  return exclusively(thread, "archive it", async () => {
    const isContinued = readPendingOperation(thread.engine.db, thread.id)?.kind === "archive";
    if (thread.isArchived && !isContinued) return;
    thread.queueFlows = false;
    await releaseThread(thread);
    // The user's own checkout stays where it is.
    if (thread.record.inPlace) return thread.update({ folder: "archived", unread: false });
    if (!isContinued) {
      await ensureFolder(thread);
      await recoverPendingOperation(thread);
      await awaitUnreportedScan(thread);
      await recordWorkspace(thread, "archive", await observeWorkspace(thread));
      await restoreMissingRefs([thread]);
    }
    await runRepeatableOperation(thread, "archive", async () => {
      thread.update({ folder: "archiving" });
      const archived = archiveOf(thread);
      await archiveWorktree(archived).catch((error) => {
        thread.update({ folder: hasMovedToArchive(archived) ? "archived" : "ready" });
        throw error;
      });
      await checkpointsOf(thread).close();
      thread.update({ folder: "archived", unread: false });
    });
  });
}

export function unarchive(thread: Thread): Promise<void> {
  return exclusively(thread, "unarchive it", async () => {
    if (!thread.isArchived && readPendingOperation(thread.engine.db, thread.id)?.kind !== "unarchive") return;
    requireRepository(thread);
    const port = await freePort(thread.engine);
    await runRepeatableOperation(thread, "unarchive", async () => {
      if (!thread.record.inPlace) {
        thread.update({ folder: "unarchiving" });
        const options = archiveOf(thread);
        const archived = await readArchive(options.archiveFolder);
        const { branch } = await unarchiveWorktree(options);
        // A branch that the agent or the user switched to is not the thread's to rename, rewrite or delete.
        if (archived?.branch === thread.record.branch) thread.update({ branch });
      }
      thread.update({ folder: "ready", port, updatedAt: Date.now() });
    });
    await restoreMissingRefs([thread]);
  });
}

export function relocate(thread: Thread, path: string): Promise<void> {
  return exclusively(thread, "relocate its worktree", async () => {
    requireRepository(thread);
    if (!whatIsMissing(thread)) throw new Error("The thread's worktree is still in its place.");
    if (!existsSync(path)) throw new Error(`There is no folder at ${path}.`);
    const root = await realpath(path);
    const inUse = root === thread.project.root || thread.engine.threads.values().some((t) => t.record.root === root);
    if (inUse) throw new Error(`${root} is the project's own checkout or another thread's worktree.`);
    await repairWorktrees(thread.project.root, [root]);
    await checkpointsOf(thread).close();
    moveThread(thread, root);
  });
}

/** An agent's session is tied to its folder, so it goes on as a fork in the new one. */
export function moveThread(thread: Thread, root: string): void {
  thread.update({ root, memory: memoryOf(readTurns(thread.engine.db, thread.id), thread.record.agent) });
  announceView(thread);
}
