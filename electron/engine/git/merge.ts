import { commitTree, treeOf } from "./objects.ts";
import { git, gitList, runGit } from "./runner.ts";

/** Merges two commits in memory. No folder, index or ref is touched. */
export async function mergeTrees(
  root: string,
  ours: string,
  theirs: string,
  config: string[] = [],
): Promise<{ tree: string; conflicts: string[] }> {
  const flags = ["--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories"];
  const { exitCode, stdout, stderr } = await runGit(root, ["merge-tree", ...flags, "--end-of-options", ours, theirs], {
    exitCodes: [0, 1],
    config,
  });
  const [tree, ...paths] = stdout.toString().split("\0").filter(Boolean);
  // A commit that git cannot find also ends in 1.
  if (!tree) throw new Error(`git merge-tree failed: ${stderr.trim()}`);
  // Git names a file that is in the way of a folder after the side that it came from.
  const conflicts = new Set(paths.map((path) => path.replace(`~${ours}`, "").replace(`~${theirs}`, "")));
  // A clash between two renamed folders belongs to no one file.
  return { tree, conflicts: exitCode === 1 && conflicts.size === 0 ? ["."] : [...conflicts] };
}

/** A three-way merge of trees or commits, whatever their history. Null stands for the empty tree. */
export async function mergeWithBase(
  root: string,
  sides: Record<"base" | "ours" | "theirs", string | null>,
): Promise<{ tree: string; conflicts: string[] }> {
  // Git 2.39 cannot be given a merge base, so both sides are committed on top of it.
  const commit = async (source: string | null, parents: string[]): Promise<string> =>
    commitTree(root, source ? `${source}^{tree}` : await treeOf(root, null), parents, "Skein merge\n");
  const parents = [await commit(sides.base, [])];
  const [ours, theirs] = await Promise.all([commit(sides.ours, parents), commit(sides.theirs, parents)]);
  return mergeTrees(root, ours, theirs);
}

/** Null for histories that have nothing in common. */
export async function mergeBase(root: string, a: string, b: string): Promise<string | null> {
  return (await git(root, ["merge-base", "--end-of-options", a, b], { exitCodes: [0, 1] })) || null;
}

/** Both names of a renamed file are among them. */
export function pathsBetween(root: string, from: string, to: string): Promise<string[]> {
  return gitList(root, ["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--end-of-options", from, to]);
}

/** Each local branch's commit, by the branch's name. */
export async function branchTips(root: string): Promise<Map<string, string>> {
  const lines = await gitList(root, ["for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads"]);
  return new Map(lines.map((line) => line.split(" ") as [string, string]));
}
