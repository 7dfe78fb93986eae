import { git, gitList } from "./runner.ts";

export interface ReflogEntry {
  commit: string;
  /** Such as `reset: moving to main`. */
  subject: string;
}

// Git ends in 128 for a ref that has no commit.
const options = { exitCodes: [0, 128] };

/** The newest `limit` entries, newest first. Empty where the reflog is off or has expired. */
export async function readReflog(root: string, ref: string, limit: number): Promise<ReflogEntry[]> {
  const args = ["log", "--walk-reflogs", "--no-show-signature", `--max-count=${limit}`, "--format=%H %gs", ref, "--"];
  return (await gitList(root, args, options)).map((line) => {
    const separatorIndex = line.indexOf(" ");
    return { commit: line.slice(0, separatorIndex), subject: line.slice(separatorIndex + 1) };
  });
}

export async function countReflogEntries(root: string, ref: string): Promise<number> {
  return Number(await git(root, ["rev-list", "--walk-reflogs", "--count", ref, "--"], options));
}
