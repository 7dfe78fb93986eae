import { readReflog } from "./reflog.ts";
import { git } from "./runner.ts";

export interface StashEntry {
  commit: string;
  message: string;
}

const maxEntries = 1000;

/** Newest first. All of a repository's worktrees share them. */
export async function readStash(root: string): Promise<StashEntry[]> {
  return (await readReflog(root, "refs/stash", maxEntries)).map(({ commit, subject }) => ({
    commit,
    message: subject,
  }));
}

/** Adds those of `entries`, newest first, that the stash lacks. */
export async function storeStashEntries(root: string, entries: StashEntry[]): Promise<void> {
  const existing = new Set((await readStash(root)).map(({ commit }) => commit));
  for (const { commit, message } of entries.toReversed())
    if (!existing.has(commit)) await git(root, ["stash", "store", "--quiet", `--message=${message}`, commit]);
}
