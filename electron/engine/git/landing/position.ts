import { existsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gitDirOf } from "../repository.ts";
import { git } from "../runner.ts";

/** The parents that a worktree's next commit would have. */
export interface Position {
  /** Null on a branch that has no commit yet. */
  head: string | null;
  merging: string | null;
}

/** Moves the checked-out branch, and touches neither the files nor the index. */
export async function setPosition(root: string, { head, merging }: Position): Promise<void> {
  const gitDir = await gitDirOf(root);
  await git(root, ["update-ref", "-m", "skein: move", ...(head ? ["HEAD", head] : ["-d", "HEAD"])]);
  // Without the mode, git drops a parent that the other one contains.
  for (const [name, content] of Object.entries({ MERGE_MODE: "no-ff", MERGE_HEAD: `${merging}\n` })) {
    await (merging ? writeFile(join(gitDir, name), content) : rm(join(gitDir, name), { force: true }));
  }
}

const operations = {
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  BISECT_LOG: "bisect",
  MERGE_HEAD: "merge",
} as const;

/** The git command that has been left unfinished in this worktree, if any. */
export async function unfinishedIn(root: string): Promise<(typeof operations)[keyof typeof operations] | undefined> {
  const gitDir = await gitDirOf(root);
  return Object.entries(operations).find(([name]) => existsSync(join(gitDir, name)))?.[1];
}

/** Abandons an unfinished rebase, cherry-pick or revert, and touches neither HEAD, the files nor the index. */
export async function quitUnfinished(root: string): Promise<boolean> {
  const command = await unfinishedIn(root);
  if (command !== "rebase" && command !== "cherry-pick" && command !== "revert") return false;
  const isApplyingPatches = existsSync(join(await gitDirOf(root), "rebase-apply/applying"));
  await git(root, [isApplyingPatches ? "am" : command, "--quit"]);
  return true;
}

export async function countCommits(root: string, ...range: string[]): Promise<number> {
  return Number(await git(root, ["rev-list", "--count", ...range, "--"]));
}

export async function contains(root: string, commit: string, ancestor: string): Promise<boolean> {
  return (await countCommits(root, "--max-count=1", ancestor, `^${commit}`)) === 0;
}
