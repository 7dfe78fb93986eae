import { existsSync } from "node:fs";
import { chmod, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { changedFiles } from "../diff.ts";
import { ownEmail } from "../objects.ts";
import { hasCode, statIfPresent } from "../paths.ts";
import { commonDirOf, resolveCommit } from "../repository.ts";
import { git, gitList } from "../runner.ts";
import { readArchive } from "./archive-record.ts";
import { branchTip, isCheckedOut } from "./branches.ts";
import { findRecord, inRepositoryTurn, requireWorktree } from "./registry.ts";

interface Removal {
  repoRoot: string;
  path: string;
  branch: string | null;
}

interface LooseFiles {
  uncommittedFiles: string[];
  /** An ignored folder is one item, ending in a slash. */
  ignoredFiles: string[];
}

export async function listLooseFiles(path: string): Promise<LooseFiles> {
  const flags = ["--untracked-files=all", "--ignored=matching", "--no-renames", "--ignore-submodules=none"];
  const lines = await gitList(path, ["status", "--porcelain", "-z", ...flags]);
  const paths = (ignored: boolean): string[] =>
    lines.filter((line) => line.startsWith("!!") === ignored).map((line) => line.slice(3));
  return { uncommittedFiles: paths(false), ignoredFiles: paths(true) };
}

/** What deleting a live, archived or missing worktree and its branch would lose. Commits are `<short id> <subject>`. */
export async function describeLoss(
  options: Removal & { refPrefix: string; archiveFolder: string },
): Promise<LooseFiles & { unmergedCommits: string[] }> {
  const { repoRoot, path, branch, refPrefix, archiveFolder } = options;
  const isLive = existsSync(join(path, ".git")) && !!findRecord(await commonDirOf(repoRoot), path);
  const { head, uncommittedFiles, ignoredFiles } = isLive
    ? { head: await resolveCommit(path, "HEAD"), ...(await listLooseFiles(path)) }
    : ((await readArchive(archiveFolder)) ?? (await lastSeen(repoRoot, refPrefix)));
  const tips = [head, await branchTip(repoRoot, branch)].filter((tip) => typeof tip === "string");
  if (tips.length === 0) return { uncommittedFiles, ignoredFiles, unmergedCommits: [] };

  const elsewhere = [...(branch ? [`--exclude=${branch}`] : []), "--branches", "--remotes", "--tags"];
  const args = [
    "rev-list",
    "--ignore-missing",
    "--no-commit-header",
    "--format=%ce %h %s",
    ...tips,
    "--not",
    ...elsewhere,
    "--",
  ];
  const commits = (await gitList(repoRoot, args)).filter((line) => !line.startsWith(ownEmail));
  return { uncommittedFiles, ignoredFiles, unmergedCommits: commits.map((line) => line.slice(line.indexOf(" ") + 1)) };
}

/** All that is left of a missing worktree is its newest checkpoint. */
async function lastSeen(repoRoot: string, refPrefix: string): Promise<LooseFiles & { head: string | null }> {
  // The last key sorts first; within one second, the higher number is the later one.
  const newest = ["--sort=-version:refname", "--sort=-committerdate", "--count=1", "--format=%(objectname) %(parent)"];
  const [snapshot, head = null] = (
    await git(repoRoot, ["for-each-ref", ...newest, "--end-of-options", refPrefix])
  ).split(" ");
  const changes = snapshot && head ? await changedFiles(repoRoot, head, snapshot) : [];
  return { head: head || null, uncommittedFiles: changes.map(({ path }) => path), ignoredFiles: [] };
}

/** Removes the folder, git's record of it, and the branch unless it is checked out elsewhere. */
export async function removeWorktree({ repoRoot, path, branch }: Removal): Promise<void> {
  if (statIfPresent(path)) {
    const commonDir = await commonDirOf(repoRoot);
    // `.git` goes last, so that a removal cut short can be finished. `rm` unlinks a link and does not follow it.
    const names = await readdir(path);
    if (names.length > 0 || !findRecord(commonDir, path)) requireWorktree(commonDir, path);
    for (const name of names.filter((name) => name !== ".git")) await removeAll(join(path, name));
    await removeAll(path);
  }
  await inRepositoryTurn(repoRoot, async (commonDir) => {
    const record = findRecord(commonDir, path);
    if (record) await removeAll(record);
    if (!branch || !(await branchTip(repoRoot, branch)) || (await isCheckedOut(repoRoot, branch))) return;
    await git(repoRoot, ["branch", "--delete", "--force", "--", branch]);
  });
}

export async function removeAll(path: string): Promise<void> {
  try {
    await rm(path, { recursive: true, force: true, maxRetries: 3 });
  } catch (error) {
    if (!hasCode(error, "EACCES") || !statIfPresent(path)?.isDirectory()) throw error;
    // Some tools, Go among them, make their folders read-only.
    await chmod(path, 0o700);
    for (const name of await readdir(path)) await removeAll(join(path, name));
    await rm(path, { recursive: true, force: true });
  }
}
