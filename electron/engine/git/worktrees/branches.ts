import { currentBranch, resolveCommit } from "../repository.ts";
import { git, gitList } from "../runner.ts";
import { inRepositoryTurn } from "./registry.ts";

const slugCharacters = 40;

function slug(title: string): string {
  const words =
    title
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
  return Array.from(words.join("-")).slice(0, slugCharacters).join("").replace(/-$/, "") || "thread";
}

/** The first of `name`, `name-2` and so on that no branch but `own` has, here or on a remote. */
export async function freeName(root: string, name: string, own?: string): Promise<string> {
  const refs = await gitList(root, ["for-each-ref", "--format=%(refname)", "refs/heads/", "refs/remotes/"]);
  const branches = refs.map((ref) => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, ""));
  const taken = branches.filter((branch) => branch !== own).map((branch) => branch.toLowerCase());
  // Git cannot have both a branch `skein` and branches under `skein/`.
  const base = taken.includes("skein") ? name.replace("skein/", "skein-") : name;
  for (let count = 1; ; count++) {
    const candidate = count === 1 ? base : `${base}-${count}`;
    if (!taken.some((branch) => `${branch}/`.startsWith(`${candidate.toLowerCase()}/`))) return candidate;
  }
}

/** Points the worktree's HEAD at a branch. Unlike `git switch`, this does not read the files. */
export async function attachHead(path: string, branch: string): Promise<void> {
  await git(path, ["symbolic-ref", "HEAD", `refs/heads/${branch}`]);
}

export async function isCheckedOut(root: string, branch: string): Promise<boolean> {
  return (await gitList(root, ["worktree", "list", "--porcelain", "-z"])).includes(`branch refs/heads/${branch}`);
}

export async function addBranch(root: string, branch: string, commit: string): Promise<void> {
  await git(root, ["branch", "--no-track", "--", branch, commit]);
}

/** Points the detached HEAD at `branch`, which is made there if it is missing, unless it is elsewhere or in use. */
export async function attachBranchIfFree(path: string, branch: string | null): Promise<void> {
  if (!branch || (await currentBranch(path)) || (await isCheckedOut(path, branch))) return;
  const [tip, head] = await Promise.all([branchTip(path, branch), resolveCommit(path, "HEAD")]);
  if (!tip) await addBranch(path, branch, "HEAD");
  if (!tip || tip === head) await attachHead(path, branch);
}

export function createBranch(path: string, title: string): Promise<string> {
  return inRepositoryTurn(path, async () => {
    const branch = await freeName(path, `skein/${slug(title)}`);
    await addBranch(path, branch, "HEAD");
    await attachHead(path, branch);
    return branch;
  });
}

/** Follows a new title, unless the branch has been pushed or is no longer checked out at `path`. Returns its name. */
export function renameBranch(path: string, branch: string, title: string): Promise<string> {
  return inRepositoryTurn(path, async () => {
    const [current, upstream, pushed, name] = await Promise.all([
      currentBranch(path),
      git(path, ["config", "--get", `branch.${branch}.remote`], { exitCodes: [0, 1] }),
      git(path, ["for-each-ref", `refs/remotes/*/${branch}`]),
      freeName(path, `skein/${slug(title)}`, branch),
    ]);
    if (current !== branch || upstream || pushed || name === branch) return branch;
    await git(path, ["branch", "--move", "--", branch, name]);
    return name;
  });
}

export function branchTip(root: string, branch: string | null): Promise<string | null> {
  return branch ? resolveCommit(root, `refs/heads/${branch}`) : Promise.resolve(null);
}
