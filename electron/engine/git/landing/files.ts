import { chmodSync, readdirSync, readFileSync, renameSync, rmdirSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { ancestors, isWithin, statIfPresent, withAncestors } from "../paths.ts";
import { git, gitList, type GitOptions, runGit, terminated } from "../runner.ts";
import { stagingDirectory } from "../snapshot/watcher.ts";
import { removeStagingDirectory, withStagingDirectory } from "../staging-directory.ts";
import { diffTrees, isRegularFile, toIndexInfo } from "../tree-edit.ts";
import { loadIndex, withIndex } from "./staging.ts";

/** Two trees, or commits. */
export interface Move {
  from: string;
  to: string;
}

/** Each path that differs, with git's letter for how. */
async function changesOf(root: string, { from, to }: Move): Promise<[path: string, letter: string][]> {
  const fields = await gitList(root, ["diff-tree", "-r", "-z", "--name-status", "--no-renames", from, to]);
  return fields.flatMap((path, index) => (index % 2 ? [[path, fields[index - 1]!]] : []));
}

function filesUnder(root: string, path: string): string[] {
  const stats = statIfPresent(join(root, path));
  if (!stats?.isDirectory()) return stats ? [path] : [];
  return readdirSync(join(root, path)).flatMap((name) => filesUnder(root, `${path}/${name}`));
}

/** Untracked and ignored files at the places where the move adds its own. Git overwrites ignored ones unasked. */
export async function untrackedInTheWay(root: string, move: Move): Promise<string[]> {
  const changes = await changesOf(root, move);
  const added = changes.filter(([, letter]) => letter === "A").map(([path]) => path);
  // Where names ignore case, a file that is renamed to another case seems to be there already.
  const leaving = new Set(changes.filter(([, letter]) => letter === "D").map(([path]) => path.toLowerCase()));
  const above = [...withAncestors(added)].filter((path) => statIfPresent(join(root, path))?.isDirectory() === false);
  const found = new Set([...above, ...added.flatMap((path) => filesUnder(root, path))]);
  return [...found].filter((path) => !leaving.has(path.toLowerCase()));
}

/** All uncommitted work that the move would touch, in a checkout whose HEAD is `move.from`. */
export async function inTheWay(root: string, move: Move, user: GitOptions): Promise<string[]> {
  const status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=all"];
  const [changes, lines, untracked] = await Promise.all([
    changesOf(root, move),
    gitList(root, status, user),
    untrackedInTheWay(root, move),
  ]);
  const changed = new Set(changes.map(([path]) => path));
  const folders = withAncestors(changed);
  const edited = lines.map((line) => line.slice(3)).filter((path) => folders.has(path) || isWithin(changed, path));
  return [...new Set([...edited, ...untracked])].sort();
}

/** Changes the files through the user's filters. Git refuses if one of them is no longer as in `from`. */
export function moveFiles(root: string, { from, to }: Move, user: GitOptions): Promise<void> {
  return withIndex(root, user, async (index) => {
    const [changes] = await Promise.all([diffTrees(root, from, to), loadIndex(root, from, index)]);
    const readTree = ["read-tree", "-m", "-u", "--no-recurse-submodules"];
    const replaced = [...changes].filter(
      ([path, change]) =>
        isRegularFile(change.from) && isRegularFile(change.to) && statIfPresent(join(root, path))?.isFile(),
    );
    if (replaced.length > 0) {
      await git(root, [...readTree, "--dry-run", from, to], index);
      await git(root, ["update-index", "-z", "--index-info"], { ...index, input: toIndexInfo(replaced) });
      await replaceFiles(
        root,
        replaced.map(([path]) => path),
        index,
      );
    }
    if (replaced.length < changes.size) await git(root, [...readTree, from, to], index);
  });
}

/** Checks `paths` out of the index. Git would truncate each file first, so they are written aside and renamed. */
function replaceFiles(root: string, paths: string[], index: GitOptions): Promise<void> {
  return withStagingDirectory(root, async (directory) => {
    const args = ["checkout-index", "--force", `--prefix=${stagingDirectory}/new/`, "-z", "--stdin"];
    await git(root, args, { ...index, input: terminated(paths, "\0") });
    for (const path of paths) {
      const [source, destination] = [join(directory, "new", path), join(root, path)];
      // A file that only its owner may read stays so.
      const oldMode = statIfPresent(destination)!.mode;
      chmodSync(source, statIfPresent(source)!.mode & 0o777 & (oldMode | ((oldMode & 0o444) >> 2)));
      renameSync(source, destination);
    }
  });
}

/** Whether the file holds only the beginning of its content in `tree`, as after a full disk or a killed git. */
async function isPartlyWritten(root: string, tree: string, path: string, user: GitOptions): Promise<boolean> {
  const written = readFileSync(join(root, path));
  const { stdout: expected } = await runGit(root, ["cat-file", "--filters", `${tree}:${path}`], user);
  return expected.subarray(0, written.length).equals(written);
}

/** The tracked files whose content on disk is not as in `tree`. */
export function listModifiedFiles(root: string, tree: string, user: GitOptions): Promise<string[]> {
  return withIndex(root, user, async (index) => {
    await loadIndex(root, tree, index);
    return gitList(root, ["diff-files", "-z", "--name-only"], index);
  });
}

/** Takes back a move that got any part of the way. A file that someone has edited since stays as it is. */
export function takeBackFiles(root: string, move: Move, user: GitOptions): Promise<void> {
  return withIndex(root, user, async (index) => {
    removeStagingDirectory(root);
    const changes = await changesOf(root, move);
    const differsFromOld = new Set(await listModifiedFiles(root, move.from, user));
    const differsFromNew = new Set(await listModifiedFiles(root, move.to, user));
    for (const [path, letter] of changes) {
      const stats = statIfPresent(join(root, path));
      const isBehindLink = ancestors(path).some((folder) => statIfPresent(join(root, folder))?.isSymbolicLink());
      if (letter === "D" || !stats || stats.isDirectory() || isBehindLink) continue;
      if (letter !== "A" && !differsFromOld.has(path)) continue;
      if (differsFromNew.has(path) && !(stats.isFile() && (await isPartlyWritten(root, move.to, path, user)))) continue;
      unlinkSync(join(root, path));
      for (const folder of ancestors(path)) {
        if (readdirSync(join(root, folder)).length > 0) break;
        rmdirSync(join(root, folder));
      }
    }
    const missing = changes.filter(([path, letter]) => letter !== "A" && !statIfPresent(join(root, path)));
    await git(root, ["read-tree", "--reset", move.from], index);
    const input = terminated(
      missing.map(([path]) => path),
      "\0",
    );
    // It ends in 1 after skipping a path that is outside a sparse checkout.
    await git(root, ["checkout-index", "--quiet", "-z", "--stdin"], { ...index, input, exitCodes: [0, 1] });
  });
}
