import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { Checkpoints } from "../git/checkpoints.ts";
import { statIfPresent } from "../git/paths.ts";
import { addWorktree, copyIncluded, createBranch, removeWorktree } from "../git/worktrees.ts";
import type { ThreadState } from "#shared/threads.ts";
import type { Thread } from "./thread.ts";

export function indexFolder({ engine, record }: Thread): string {
  return join(engine.home.indexes, createHash("sha256").update(record.root).digest("hex").slice(0, 16));
}

export function checkpointsOf(thread: Thread): Checkpoints {
  const { engine } = thread;
  const { root } = thread.record;
  const maxFileBytes = (): number => engine.settings.maxFileMegabytes * 1024 * 1024;
  return engine.checkpoints.getOrInsertComputed(
    root,
    () => new Checkpoints({ root, stateFolder: indexFolder(thread), maxFileBytes }),
  );
}

export function worktreeOf(thread: Thread): { repoRoot: string; path: string } {
  return { repoRoot: thread.project.root, path: thread.record.root };
}

/** What the thread's scripts and commands get beyond the user's environment. */
export function threadEnv(thread: Thread): Record<string, string> {
  return { SKEIN_PORT: String(thread.record.port), SKEIN_PROJECT_PATH: thread.project.path };
}

export function whatIsMissing(thread: Thread): ThreadState["missing"] {
  if (!existsSync(thread.project.commonDir) || !existsSync(thread.project.root)) return "repository";
  const { folder, inPlace, root } = thread.record;
  // A worktree's `.git` is a file. A folder in its place is another repository.
  return folder === "ready" && !inPlace && !statIfPresent(join(root, ".git"))?.isFile() ? "worktree" : null;
}

export function requireRepository(thread: Thread): void {
  if (whatIsMissing(thread) !== "repository") return;
  thread.announceState({ missing: "repository" });
  if (existsSync(thread.project.root))
    throw new Error(`${thread.project.root} is not a git repository. Run "git init" there, or relocate the project.`);
  throw new Error(`The repository is no longer at ${thread.project.root}. Relocate the project to carry on.`);
}

export function requireFolder(thread: Thread): void {
  if (thread.isArchived) throw new Error(`Thread ${thread.id} is archived. Unarchive it first.`);
  requireRepository(thread);
  if (!whatIsMissing(thread)) return;
  thread.announceState({ missing: "worktree" });
  const { root } = thread.record;
  if (existsSync(root))
    throw new Error(`The .git of ${root} was removed or replaced. Rebuild the worktree, which keeps its files.`);
  throw new Error(`The thread's worktree is no longer at ${root}. Rebuild or relocate it to carry on.`);
}

/** The slow half of a new worktree, which needs no title and so can be done ahead. */
export function checkOut(thread: Thread): Promise<void> {
  if (thread.record.folder !== "unmade") return Promise.resolve();
  return (thread.making ??= (async () => {
    // A crash can leave half a checkout, in which nobody has worked yet.
    if (existsSync(thread.record.root)) await removeWorktree({ ...worktreeOf(thread), branch: null });
    const { warning } = await addWorktree({ ...worktreeOf(thread), commit: thread.record.baseCommit });
    thread.folderWarning = warning;
    await mkdir(thread.cwd, { recursive: true });
    thread.update({ folder: "bare" });
  })().finally(() => (thread.making = null)));
}

/** Makes the thread's worktree and branch, unless it has them. After `giveUp`, the checkout goes on unawaited. */
export async function ensureFolder(thread: Thread, giveUp = new Promise(() => {})): Promise<void> {
  requireFolder(thread);
  await Promise.race([checkOut(thread), giveUp]);
  if (thread.record.folder === "unmade") throw new Error("The worktree is still being checked out.");
  if (thread.record.folder !== "bare") return;
  const { root, title, branch } = thread.record;
  const [created] = await Promise.all([branch ?? createBranch(root, title), copyIncluded(worktreeOf(thread))]);
  thread.update({ folder: "ready", branch: created });
}
