import { constants, existsSync, readdirSync } from "node:fs";
import { cp, mkdir, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { emptyCommit } from "../objects.ts";
import { ancestors, statIfPresent } from "../paths.ts";
import { commonDirOf } from "../repository.ts";
import { git, gitList } from "../runner.ts";
import { findIgnored } from "../snapshot/rules.ts";
import { attachBranchIfFree, branchTip } from "./branches.ts";
import { findRecord, inRepositoryTurn, linkWorktree } from "./registry.ts";
import { removeWorktree } from "./remove.ts";

const inParallel = { config: ["checkout.workers=0"] };

interface Place {
  repoRoot: string;
  path: string;
}

/**
 * A detached worktree. In a repository with no commit, it starts from an empty one.
 * A submodule that cannot be fetched leaves the worktree usable, and comes back as a warning for the user.
 */
export async function addWorktree(options: Place & { commit: string | null }): Promise<{ warning: string | null }> {
  const { repoRoot, path } = options;
  const commit = options.commit ?? (await emptyCommit(repoRoot));
  await inRepositoryTurn(repoRoot, () =>
    git(repoRoot, ["worktree", "add", "--detach", "--no-checkout", "--", resolve(path), commit]),
  );
  try {
    await git(path, ["read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"], inParallel);
  } catch (error) {
    await removeWorktree({ repoRoot, path, branch: null });
    throw error;
  }
  return addSubmodules(options);
}

/**
 * Git cannot vouch for files from the second in which it wrote the index, so each `git status` of an agent's would read
 * them all again. A refresh in the next second ends that.
 */
export async function settleIndex(path: string, isStillWanted: () => boolean): Promise<void> {
  // The disk's clock runs a little behind ours.
  await sleep(1020 - (Date.now() % 1000));
  if (isStillWanted()) await git(path, ["update-index", "-q", "--refresh", "--force-write-index"]);
}

async function addSubmodules({ repoRoot, path }: Place): Promise<{ warning: string | null }> {
  if (!existsSync(join(path, ".gitmodules"))) return { warning: null };
  // Initialising writes to the configuration that all worktrees share.
  return inRepositoryTurn(repoRoot, () => git(path, ["submodule", "init"]))
    .then(() => git(path, ["submodule", "update", "--init", "--recursive", "--jobs=4"]))
    .then(
      () => ({ warning: null }),
      (error: Error) => ({ warning: `The submodules could not be set up. ${error.message}` }),
    );
}

/** Copies the ignored files that the repository's `.worktreeinclude` names, and returns their paths. */
export async function copyIncluded({ repoRoot, path }: Place): Promise<string[]> {
  if (!existsSync(join(repoRoot, ".worktreeinclude"))) return [];
  const named = await gitList(repoRoot, ["ls-files", "-z", "--others", "--ignored", "--exclude-from=.worktreeinclude"]);
  const copied: string[] = [];
  for (const file of await findIgnored(repoRoot, named)) {
    const isBlocked = ancestors(file).some((folder) => statIfPresent(join(path, folder))?.isDirectory() === false);
    // A final slash marks a nested repository.
    if (isBlocked || file.endsWith("/") || statIfPresent(join(path, file))) continue;
    await cp(join(repoRoot, file), join(path, file), { verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE });
    copied.push(file);
  }
  return copied;
}

/**
 * Checks out again a worktree whose directory the user deleted: as git's record has it, or else at `branch` or `commit`.
 * With `isContinued`, it finishes a checkout that was cut off, and keeps the files that are there.
 */
export async function rebuildWorktree(
  options: Place & { branch: string | null; commit: string | null; isContinued?: boolean },
): Promise<void> {
  const { repoRoot, path, branch, commit, isContinued } = options;
  const record = findRecord(await commonDirOf(repoRoot), path);
  if (!(isContinued && record) && existsSync(path) && readdirSync(path).length > 0) {
    throw new Error(`${path} is not empty. Move it out of the way, then rebuild the worktree.`);
  }
  if (record) {
    // Git's record still has HEAD, what was staged and the submodules' own commits.
    await mkdir(path, { recursive: true });
    linkWorktree(record, path);
    if (isContinued) await rm(join(record, "index.lock"), { force: true });
    if (!existsSync(join(record, "index"))) await git(path, ["read-tree", "HEAD"]);
    // It ends in 1 after skipping a file that is there.
    await git(path, ["checkout-index", "--all", "--index", "--quiet"], {
      ...inParallel,
      exitCodes: isContinued ? [0, 1] : [0],
    });
    await addSubmodules(options);
  } else await addWorktree({ repoRoot, path, commit: (await branchTip(repoRoot, branch)) ?? commit });
  if (!record || isContinued) await attachBranchIfFree(path, branch);
}
