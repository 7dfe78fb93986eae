import { existsSync } from "node:fs";
import { cp, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathsBetween } from "../merge.ts";
import { gitDirOf } from "../repository.ts";
import { git, gitList, type GitOptions, runGit, terminated } from "../runner.ts";

const agentPlans = ":(glob)**/.zcode/plans/**";

/** Whether a commit that `head` has and `base` lacks touches an agent's plans. */
export async function commitsPlans(root: string, head: string, base: string): Promise<boolean> {
  return (
    (await git(root, ["rev-list", "-1", "--full-history", "--no-merges", head, `^${base}`, "--", agentPlans])) !== ""
  );
}

/** The paths that the commits from `forkPoint` to `head` change, merges aside. */
export function listCommittedPaths(root: string, head: string, forkPoint: string): Promise<string[]> {
  const flags = ["-z", "--name-only", "--no-renames", "--no-merges", "--no-show-signature", "--format="];
  return gitList(root, ["log", ...flags, head, `^${forkPoint}`, "--"]);
}

/** Lends options under which git uses a copy of the index. Whatever fails, the real one is as it was, and unlocked. */
export async function withIndex<T>(
  root: string,
  options: GitOptions,
  work: (options: GitOptions) => Promise<T>,
): Promise<T> {
  const [gitDir, folder] = await Promise.all([gitDirOf(root), mkdtemp(join(tmpdir(), "skein-index-"))]);
  const [real, copy] = [join(gitDir, "index"), join(folder, "index")];
  try {
    // Git compares the index's own time with those in it to tell which files it has to read again.
    if (existsSync(real)) await cp(real, copy, { preserveTimestamps: true });
    return await work({ ...options, env: { ...options.env, GIT_INDEX_FILE: copy } });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Fills the index from `tree`, and notes which files on disk match it. */
export async function loadIndex(root: string, tree: string, index: GitOptions): Promise<void> {
  await git(root, ["read-tree", "--reset", tree], index);
  await git(root, ["update-index", "-q", "--refresh"], { ...index, exitCodes: [0, 1] });
}

/** Sets these paths in the index to what `tree` has. */
export async function stageFrom(root: string, tree: string, paths: string[], options: GitOptions = {}): Promise<void> {
  if (paths.length === 0) return;
  await git(root, ["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", tree], {
    ...options,
    env: { ...options.env, GIT_LITERAL_PATHSPECS: "1" },
    input: terminated(paths, "\0"),
  });
}

/**
 * The tree that committing everything would give. Unlike a checkpoint, it has large files, LFS files and submodules.
 * An agent's plans stay as in `start`. With `only`, so do all other paths. The `skipped` files are not read.
 */
export function workTree(
  root: string,
  start: string,
  user: GitOptions,
  { only, skipped }: { only?: Set<string>; skipped: Set<string> },
): Promise<string> {
  return withIndex(root, user, async (index) => {
    const lagging = await laggingSubmodules(root, index);
    await git(root, ["add", "--update", "--", ...[...skipped].map((path) => `:(exclude,literal)${path}`)], index);
    for (const entry of lagging) await git(root, ["update-index", "--cacheinfo", entry], index);
    const others = await gitList(root, ["ls-files", "-z", "--others", "--exclude-standard"], index);
    // A final slash marks a nested repository, which would be committed as a link to nowhere.
    const files = others.filter((path) => !path.endsWith("/") && !skipped.has(path) && (only?.has(path) ?? true));
    const input = terminated(files, "\0");
    await git(root, ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { ...index, input });
    await git(root, ["reset", "--quiet", start, "--", agentPlans], index);
    const tree = await git(root, ["write-tree"], index);
    if (!only) return tree;
    const foreign = (await pathsBetween(root, start, tree)).filter((path) => !only.has(path));
    await stageFrom(root, start, foreign, index);
    return git(root, ["write-tree"], index);
  });
}

/**
 * A merge moves a submodule's pointer and not its checkout. Committing that checkout would move the pointer back.
 * Gives the index entries of the submodules that are behind their pointer.
 */
async function laggingSubmodules(root: string, index: GitOptions): Promise<string[]> {
  if (!existsSync(join(root, ".gitmodules"))) return [];
  const fields = await gitList(root, ["diff-files", "-z", "--raw", "--ignore-submodules=dirty"], index);
  const lagging: string[] = [];
  for (const [position, field] of fields.entries()) {
    if (position % 2 || !field.startsWith(":160000 160000 ")) continue;
    const [pointer = "", path = ""] = [field.split(" ")[2], fields[position + 1]];
    // Git ends in 128 if the submodule has not even fetched that commit.
    const args = ["merge-base", "--is-ancestor", "HEAD", pointer];
    const { exitCode } = await runGit(join(root, path), args, { exitCodes: [0, 1, 128] });
    if (exitCode !== 1) lagging.push(`160000,${pointer},${path}`);
  }
  return lagging;
}

/** A real `git commit` of `tree` on HEAD, and on MERGE_HEAD if there is one. A hook may change what it holds. */
export function commitAsUser(root: string, tree: string, message: string, user: GitOptions): Promise<string> {
  return withIndex(root, user, async (index) => {
    await loadIndex(root, tree, index);
    // Only `git merge` runs this hook by itself.
    if (existsSync(join(await gitDirOf(root), "MERGE_HEAD")))
      await git(root, ["hook", "run", "--ignore-missing", "pre-merge-commit"], index);
    await git(root, ["commit", "--quiet", "--cleanup=whitespace", "--file=-"], { ...index, input: message });
    return git(root, ["rev-parse", "HEAD"]);
  });
}

/** Carries the real index from one tree to another. What is staged at other paths stays staged. */
export async function followInIndex(root: string, from: string, to: string): Promise<void> {
  const [changed, unmerged] = await Promise.all([
    pathsBetween(root, from, to),
    gitList(root, ["diff-files", "-z", "--name-only", "--diff-filter=U"]),
  ]);
  await stageFrom(root, to, [...changed, ...unmerged]);
}

/** The paths at which the index differs from `tree`, unmerged ones included. */
export function listStagedPaths(root: string, tree: string): Promise<string[]> {
  return gitList(root, ["diff-index", "-z", "--cached", "--name-only", "--no-renames", tree]);
}

/** A commit with the user's identity and signing, made without a worktree. Like `git revert`, it runs no pre-commit hook. */
export async function commitTreeAsUser(
  root: string,
  { tree, parent, message }: Record<"tree" | "parent" | "message", string>,
  user: GitOptions,
): Promise<string> {
  const isSigned = (await git(root, ["config", "--type=bool", "--default=false", "commit.gpgSign"], user)) === "true";
  return git(root, ["commit-tree", ...(isSigned ? ["-S"] : []), "-p", parent, tree], { ...user, input: message });
}
