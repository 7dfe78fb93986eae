import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { streamObjects, treeOf } from "./objects.ts";
import { hasPrivateContent, parsePlaceholder, readPrivateContent } from "./private/store.ts";
import { git, gitList, type GitOptions, terminated } from "./runner.ts";

export interface TreeEntry {
  mode: string;
  id: string;
}

/** One path in two trees. A side is undefined where its tree lacks the path. */
export interface EntryChange {
  from?: TreeEntry;
  to?: TreeEntry;
}

export const isRegularFile = (entry: TreeEntry | undefined): entry is TreeEntry => !!entry?.mode.startsWith("100");

/** The files that differ between two trees or commits, by path. Null stands for the empty tree. */
export async function diffTrees(
  root: string,
  from: string | null,
  to: string | null,
): Promise<Map<string, EntryChange>> {
  const changes = new Map<string, EntryChange>();
  if (from === to) return changes;
  const trees = [from ?? (await treeOf(root, null)), to ?? (await treeOf(root, null))];
  const flags = ["-r", "-z", "--no-renames", "--ignore-submodules=none", "--end-of-options"];
  const fields = await gitList(root, ["diff-tree", ...flags, ...trees]);
  const toEntry = (mode = "", id = ""): TreeEntry | undefined => (Number(mode) ? { mode, id } : undefined);
  for (let index = 0; index < fields.length; index += 2) {
    const [fromMode, toMode, fromId, toId] = fields[index]!.slice(1).split(" ");
    changes.set(fields[index + 1]!, { from: toEntry(fromMode, fromId), to: toEntry(toMode, toId) });
  }
  return changes;
}

/** Input for `git update-index -z --index-info` that gives each path its `to` entry. Removals come first. */
export function toIndexInfo(changes: Iterable<[string, EntryChange]>): string {
  const lines = [...changes].map(([path, { from, to }]) =>
    to ? `${to.mode} ${to.id}\t${path}` : `0 ${"0".repeat(from!.id.length)}\t${path}`,
  );
  return terminated(lines.sort(), "\0");
}

/** Writes the tree that is `tree` with the `to` entry of each change. */
export async function applyEntryChanges(
  root: string,
  tree: string | null,
  changes: [string, EntryChange][],
  { env }: GitOptions = {},
): Promise<string> {
  if (changes.length === 0) return treeOf(root, tree);
  const directory = await mkdtemp(join(tmpdir(), "skein-index-"));
  const options = {
    env: { ...env, GIT_INDEX_FILE: join(directory, "index") },
    config: ["core.splitIndex=false", "core.sparseCheckout=false"],
  };
  try {
    if (tree) await git(root, ["read-tree", tree], options);
    await git(root, ["update-index", "-z", "--index-info"], { ...options, input: toIndexInfo(changes) });
    return await git(root, ["write-tree", "--missing-ok"], options);
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
}

async function selectChanges(
  root: string,
  from: string | null,
  to: string | null,
  paths: ReadonlySet<string>,
): Promise<[string, EntryChange][]> {
  return paths.size === 0 ? [] : [...(await diffTrees(root, from, to))].filter(([path]) => paths.has(path));
}

/** Writes the tree that is `tree` with `paths` as `source` has them. */
export async function overlayPaths(
  root: string,
  tree: string | null,
  source: string | null,
  paths: ReadonlySet<string>,
): Promise<string> {
  return applyEntryChanges(root, tree, await selectChanges(root, tree, source, paths));
}

/** Without one, hashing a private file would store it raw. */
async function hasCleanFilter(root: string, path: string): Promise<boolean> {
  const [, , filter = ""] = await gitList(root, ["check-attr", "-z", "filter", "--", path]);
  const pattern = `^filter\\.${filter.replace(/[^\w-]/g, "\\$&")}\\.(clean|process)$`;
  return (await git(root, ["config", "--get-regexp", pattern], { exitCodes: [0, 1] })) !== "";
}

/** As `overlayPaths`, from a checkpoint's raw bytes, which are converted as `git add` in `root` would. */
export async function overlayCheckpointPaths(
  root: string,
  tree: string | null,
  checkpoint: string,
  paths: ReadonlySet<string>,
): Promise<string> {
  const changes = await selectChanges(root, tree, checkpoint, paths);
  const files = changes.flatMap(([path, { to }]) => (isRegularFile(to) ? [{ path, entry: to }] : []));
  const contents = streamObjects(
    root,
    files.map(({ entry }) => entry.id),
  );
  for (const { path, entry } of files) {
    const blob = (await contents.next()).value!;
    const key = parsePlaceholder(blob);
    if (
      key ? !hasPrivateContent(key) || !(await hasCleanFilter(root, path)) : !blob.includes("\r\n") || blob.includes(0)
    )
      continue;
    const input = key ? readPrivateContent(key, path) : blob;
    const options = { input, config: ["core.safecrlf=false"] };
    entry.id = await git(root, ["hash-object", "-w", "--stdin", `--path=${path}`], options);
  }
  return applyEntryChanges(root, tree, changes);
}
