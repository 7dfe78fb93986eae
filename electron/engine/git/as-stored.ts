import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readManifest } from "./manifest.ts";
import { pathsBetween } from "./merge.ts";
import { commitTree, resolveObjects } from "./objects.ts";
import { isWithin } from "./paths.ts";
import { git, gitList, terminated } from "./runner.ts";

const conversions = ["text", "eol", "crlf", "filter", "ident", "working-tree-encoding"];
const filterTimeoutMs = 60_000;

export interface StoredWork {
  commit: string;
  tree: string;
  /** The checkpoint's parent, and any commit that is being merged. */
  parents: string[];
}

/**
 * A checkpoint holds raw bytes. This gives the same work as `git commit` would store it, which is what can be compared
 * and merged with a branch. Files that need converting are read from `root` again.
 */
export async function asStored(root: string, checkpoint: string): Promise<StoredWork> {
  const [[rawTree, head, merging], { uncovered }, settings] = await Promise.all([
    resolveObjects(root, [`${checkpoint}^{tree}`, `${checkpoint}^`, "MERGE_HEAD"]),
    readManifest(root, checkpoint),
    git(root, ["config", "--type=bool-or-str", "--get-regexp", "^core\\.(autocrlf|filemode)$"], { exitCodes: [0, 1] }),
  ]);
  if (!head) return { commit: checkpoint, tree: rawTree!, parents: [] };
  const parents = merging ? [head, merging] : [head];
  const differing = await pathsBetween(root, head, checkpoint);
  const notHeld = new Set(uncovered.map(({ path }) => path));
  const paths = differing.filter((path) => !isWithin(notHeld, path));
  const convertsAll = /autocrlf (true|input)|filemode false/.test(settings);
  const isAsStored = paths.length === differing.length && !convertsAll && !(await hasConversions(root, paths));
  const tree = isAsStored ? rawTree! : await convertedTree(root, head, paths);
  const commit = isAsStored && !merging ? checkpoint : await commitTree(root, tree, parents, "Skein work\n");
  return { commit, tree, parents };
}

async function convertedTree(root: string, head: string, paths: string[]): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "skein-index-"));
  const options = {
    env: { GIT_INDEX_FILE: join(folder, "index") },
    config: ["core.splitIndex=false", "core.safecrlf=false"],
    signal: AbortSignal.timeout(filterTimeoutMs),
  };
  try {
    await git(root, ["read-tree", head], options);
    const input = terminated(paths, "\0");
    await git(root, ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { ...options, input });
    return await git(root, ["write-tree"], options);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function hasConversions(root: string, paths: string[]): Promise<boolean> {
  if (paths.length === 0) return false;
  const fields = await gitList(root, ["check-attr", "-z", "--stdin", ...conversions], {
    input: terminated(paths, "\0"),
  });
  return fields.some((value, index) => index % 3 === 2 && value !== "unspecified" && value !== "unset");
}
