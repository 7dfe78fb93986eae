import { existsSync, readdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import { statIfPresent } from "../paths.ts";
import { commonDirOf } from "../repository.ts";

const queues = new Map<string, LimitFunction>();

/** Git fails when it reads the record of a worktree that is half made, and two threads may want one branch name. */
export async function inRepositoryTurn<T>(root: string, work: (commonDir: string) => Promise<T>): Promise<T> {
  const commonDir = await commonDirOf(root);
  const queue = queues.getOrInsertComputed(commonDir, () => pLimit(1));
  return queue(work, commonDir);
}

/** Resolves links above `path`, which need not exist, but not a link at it. */
function realLocation(path: string): string {
  const parent = dirname(resolve(path));
  return join(existsSync(parent) ? realpathSync.native(parent) : realLocation(parent), basename(path));
}

export function readPointer(file: string): string | null {
  if (!statIfPresent(file)?.isFile()) return null;
  return resolve(dirname(file), readFileSync(file, "utf8").replace(/^gitdir: |\r?\n$/g, ""));
}

/** The folder in which git keeps the HEAD and index of the worktree at `path`, whether or not `path` still exists. */
export function findRecord(commonDir: string, path: string): string | null {
  const records = join(commonDir, "worktrees");
  const dotGit = join(realLocation(path), ".git");
  const names = existsSync(records) ? readdirSync(records) : [];
  return names.map((name) => join(records, name)).find((dir) => readPointer(join(dir, "gitdir")) === dotGit) ?? null;
}

/** Throws unless `path` is a real folder, and it and the repository name each other. */
export function requireWorktree(commonDir: string, path: string): string {
  const record = findRecord(commonDir, path);
  const pointer = statIfPresent(path)?.isDirectory() ? readPointer(join(path, ".git")) : null;
  if (record && pointer && realLocation(pointer) === record) return record;
  throw notAWorktree(path);
}

function notAWorktree(path: string): Error {
  return new Error(`${path} is not a worktree of this repository, so it was left as it is.`);
}

/** Makes a worktree and its record name each other. */
export function linkWorktree(record: string, path: string): void {
  const dotGit = join(realLocation(path), ".git");
  const portable = (file: string): string => file.replaceAll(sep, "/");
  writeFileSync(join(record, "gitdir"), `${portable(dotGit)}\n`);
  // Renamed into place because Windows refuses to overwrite a hidden file, and so that a crash leaves one or the other.
  writeFileSync(`${dotGit}.new`, `gitdir: ${portable(record)}\n`);
  renameSync(`${dotGit}.new`, dotGit);
}

/** Reconnects worktrees after they, or the repository, were moved. */
export function repairWorktrees(repoRoot: string, paths: string[]): Promise<void> {
  return inRepositoryTurn(repoRoot, async (commonDir) => {
    // `git worktree repair` would also rewrite the links of another repository's worktree, or of a copy.
    for (const path of paths) {
      const pointer = readPointer(join(path, ".git"));
      const record = join(commonDir, "worktrees", basename(pointer ?? ""));
      const recorded = pointer && readPointer(join(record, "gitdir"));
      if (!pointer || !recorded) throw notAWorktree(path);
      const isForeign = existsSync(pointer) && realLocation(pointer) !== record;
      const isCopy = existsSync(recorded) && recorded !== join(realLocation(path), ".git");
      if (isForeign || isCopy) throw notAWorktree(path);
      linkWorktree(record, path);
    }
  });
}
