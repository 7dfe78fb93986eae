import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { git, gitList, type GitOptions, runGit, terminated } from "./runner.ts";

export interface ObjectInfo {
  type: string;
  bytes: number;
}

export const ownEmail = "checkpoints@skein.invalid";
const readBatchBytes = 32 * 1024 * 1024;

/** The objects among `ids` that the repository has. */
export async function describeObjects(
  root: string,
  ids: string[],
  env?: GitOptions["env"],
): Promise<Map<string, ObjectInfo>> {
  const found = new Map<string, ObjectInfo>();
  if (ids.length === 0) return found;
  const options = { input: terminated(ids), env: { ...env, GIT_NO_LAZY_FETCH: "1" } };
  for (const line of await gitList(root, ["cat-file", "--batch-check", "--buffer"], options)) {
    const [id = "", type = "", bytes] = line.split(" ");
    if (bytes) found.set(id, { type, bytes: Number(bytes) });
  }
  return found;
}

/** Without a commit, the empty tree. */
export function treeOf(root: string, commit: string | null): Promise<string> {
  return git(root, commit ? ["rev-parse", "--verify", "--end-of-options", `${commit}^{tree}`] : ["mktree"]);
}

/** The id for each name, or null, in one call. */
export async function resolveObjects(root: string, names: string[]): Promise<(string | null)[]> {
  const lines = await gitList(root, ["cat-file", "--batch-check=%(objectname)"], { input: terminated(names) });
  return lines.map((line) => (line.includes(" ") ? null : line));
}

/** The content of each object, in order, in one call. */
export async function readObjects(root: string, ids: string[]): Promise<Buffer[]> {
  if (ids.length === 0) return [];
  const { stdout } = await runGit(root, ["cat-file", "--batch", "--buffer"], { input: terminated(ids) });
  let offset = 0;
  return ids.map((id) => {
    const start = stdout.indexOf("\n", offset) + 1;
    const bytes = Number(stdout.toString("utf8", offset, start).split(" ")[2]);
    if (Number.isNaN(bytes)) throw missing(id);
    offset = start + bytes + 1;
    return stdout.subarray(start, start + bytes);
  });
}

/** Like `readObjects`, with bounded memory. */
export async function* streamObjects(root: string, ids: string[]): AsyncGenerator<Buffer, undefined> {
  const sizes = await describeObjects(root, ids);
  let batch: string[] = [];
  let bytes = 0;
  for (const id of ids) {
    batch.push(id);
    bytes += sizes.get(id)?.bytes ?? 0;
    if (bytes < readBatchBytes) continue;
    yield* await readObjects(root, batch);
    [batch, bytes] = [[], 0];
  }
  yield* await readObjects(root, batch);
}

function missing(id: string): Error {
  return new Error(`The repository no longer has ${id}, which this checkpoint needs. It may have been pruned.`);
}

/** The ids of the files' raw bytes: no filter and no line-ending conversion applies. */
export async function hashFiles(
  root: string,
  paths: string[],
  flags: string[],
  options?: GitOptions,
): Promise<string[]> {
  if (paths.length === 0) return [];
  // `--stdin-paths` has no `-z`, but takes C-quoted lines.
  const quoted = paths.map((path) => `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`);
  return gitList(root, ["hash-object", ...flags, "--no-filters", "--stdin-paths"], {
    ...options,
    input: terminated(quoted),
  });
}

/** Stores many objects in one call, by way of files in `scratchFolder`. */
export async function writeObjects(
  root: string,
  scratchFolder: string,
  type: "blob" | "tree",
  contents: Buffer[],
  options?: GitOptions,
): Promise<string[]> {
  if (contents.length === 0) return [];
  mkdirSync(scratchFolder, { recursive: true });
  const folder = mkdtempSync(join(scratchFolder, type));
  try {
    const files = contents.map((content, index) => {
      const file = join(folder, String(index));
      writeFileSync(file, content);
      return file;
    });
    // `--literally` because newer gits would refuse a tree over a `.gitmodules` that the user is halfway through.
    return await hashFiles(root, files, ["-w", "-t", type, ...(type === "tree" ? ["--literally"] : [])], options);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** A commit of our own: unsigned, and independent of the user's identity. */
export function commitTree(root: string, tree: string, parents: string[], message: string): Promise<string> {
  const now = `${Math.floor(Date.now() / 1000)} +0000`;
  return git(root, ["commit-tree", "--no-gpg-sign", ...parents.flatMap((parent) => ["-p", parent]), tree], {
    input: message,
    env: {
      GIT_AUTHOR_NAME: "Skein",
      GIT_AUTHOR_EMAIL: ownEmail,
      GIT_AUTHOR_DATE: now,
      GIT_COMMITTER_NAME: "Skein",
      GIT_COMMITTER_EMAIL: ownEmail,
      GIT_COMMITTER_DATE: now,
    },
  });
}

export async function emptyCommit(root: string): Promise<string> {
  return commitTree(root, await treeOf(root, null), [], "Initial commit\n");
}
