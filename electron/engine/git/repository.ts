import { mkdir, realpath } from "node:fs/promises";
import { tmpdir } from "node:os";
import { git, gitList, runGit } from "./runner.ts";

export async function gitVersion(): Promise<string | null> {
  const output = await git(tmpdir(), ["version"]).catch(() => "");
  return /\d+\.\d+(\.\d+)?/.exec(output)?.[0] ?? null;
}

/** Null when `path` is not inside a work tree. */
export async function findRepository(path: string): Promise<{ root: string; commonDir: string } | null> {
  const { exitCode, stdout, stderr } = await runGit(path, ["rev-parse", "--show-toplevel"], { exitCodes: [0, 128] });
  if (exitCode !== 0) {
    if (/not a git repository|must be run in a work tree/.test(stderr)) return null;
    throw new Error(`Git cannot open ${path}: ${stderr.trim()}`);
  }
  const root = await realpath(stdout.toString().slice(0, -1));
  return { root, commonDir: await commonDirOf(root) };
}

/** The folder with the objects and refs that all of a repository's worktrees share. */
export async function commonDirOf(root: string): Promise<string> {
  return realpath(await git(root, ["rev-parse", "--path-format=absolute", "--git-common-dir"]));
}

/** The folder with one worktree's own HEAD and index. */
export async function gitDirOf(root: string): Promise<string> {
  return realpath(await git(root, ["rev-parse", "--absolute-git-dir"]));
}

export async function initRepository(path: string): Promise<void> {
  await mkdir(path, { recursive: true });
  await git(path, ["init"]);
}

export async function currentBranch(root: string): Promise<string | null> {
  return (await git(root, ["branch", "--show-current"])) || null;
}

/** Local branches, the most recently committed to first. `current` may have no commit yet. */
export async function listBranches(root: string): Promise<{ current: string | null; all: string[] }> {
  const [current, all] = await Promise.all([
    currentBranch(root),
    gitList(root, ["for-each-ref", "--sort=-committerdate", "--format=%(refname:lstrip=2)", "refs/heads/"]),
  ]);
  return { current, all };
}

/** Null when the name is unknown or its branch has no commit yet. */
export async function resolveCommit(root: string, name: string): Promise<string | null> {
  if (/^[-^]|\0/.test(name)) return null;
  const args = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`];
  const { exitCode, stdout, stderr } = await runGit(root, args, { exitCodes: [0, 1, 128] });
  // Git also dies of a name such as `main@{upstream}` when there is none.
  if (exitCode === 128 && !name.includes("@{")) throw new Error(`Git cannot read ${root}: ${stderr.trim()}`);
  return exitCode === 0 ? stdout.toString().trim() : null;
}

/** Tracked and untracked files that are not ignored, relative to `cwd`. */
export function listFiles(cwd: string): Promise<string[]> {
  return gitList(cwd, ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate"]);
}
