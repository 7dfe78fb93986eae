import { resolveCommit } from "../repository.ts";
import { git, gitList, type GitOptions } from "../runner.ts";
import { countCommits } from "./position.ts";

/** The remote that `git push` would choose, or else the only one. */
export async function pushRemote(root: string, branch: string): Promise<string | null> {
  const keys = [`branch.${branch}.pushRemote`, "remote.pushDefault", `branch.${branch}.remote`];
  const [remotes, ...chosen] = await Promise.all([
    gitList(root, ["remote"]),
    ...keys.map((key) => git(root, ["config", "--get", key], { exitCodes: [0, 1] })),
  ]);
  return [...chosen, "origin"].find((name) => remotes.includes(name)) ?? (remotes.length === 1 ? remotes[0]! : null);
}

/** Null if the branch has never been pushed there. */
export async function countUnpushed(root: string, remote: string, branch: string): Promise<number | null> {
  const pushed = await resolveCommit(root, `refs/remotes/${remote}/${branch}`);
  return pushed ? countCommits(root, `refs/heads/${branch}`, `^${pushed}`) : null;
}

export async function pushBranch(
  root: string,
  { remote, branch, force }: { remote: string; branch: string; force: boolean },
  user: GitOptions,
): Promise<void> {
  // Together these refuse to replace a commit that the branch never had, even one that has been fetched.
  const flags = force ? ["--force-with-lease", "--force-if-includes"] : [];
  await git(
    root,
    ["push", "--set-upstream", ...flags, "--", remote, `refs/heads/${branch}:refs/heads/${branch}`],
    user,
  );
}
