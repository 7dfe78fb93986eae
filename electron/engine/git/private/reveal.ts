import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { type Manifest, readManifest } from "../manifest.ts";
import { readObjects, writeObjects } from "../objects.ts";
import { commonDirOf } from "../repository.ts";
import type { GitOptions } from "../runner.ts";
import { applyEntryChanges, diffTrees, type EntryChange, isRegularFile, type TreeEntry } from "../tree-edit.ts";
import { resolveContent } from "./content.ts";
import { getPrivateDirectory, readPrivateContent } from "./store.ts";
import { listSubmoduleChanges } from "./submodule-changes.ts";

export interface RevealedPair {
  from: string;
  to: string;
  /** Under these, git finds the two. */
  options: Pick<GitOptions, "env">;
}

/** Holds only what diffs have needed, and can be deleted between them. */
export const getRevealedDirectory = (): string => join(getPrivateDirectory(), "revealed");

/**
 * Two trees that git can diff in place of `from` and `to`, with the real content of the private files that differ.
 * Their objects are written to the data directory. Where no such file differs, they are `from` and `to` themselves.
 */
export async function revealPair(root: string, from: string, to: string): Promise<RevealedPair> {
  const manifests = await Promise.all([readManifest(root, from), readManifest(root, to)]);
  const privatePaths = new Set(manifests.flatMap((manifest) => manifest.private?.map(([path]) => path) ?? []));
  const changes =
    privatePaths.size > 0 ? [...(await diffTrees(root, from, to))].filter(([path]) => privatePaths.has(path)) : [];
  const submoduleChanges = listSubmoduleChanges(...manifests);
  if (changes.length === 0 && submoduleChanges.length === 0) return { from, to, options: {} };

  const objects = join(getRevealedDirectory(), "objects");
  mkdirSync(objects, { recursive: true, mode: 0o700 });
  const alternate = JSON.stringify(join(await commonDirOf(root), "objects"));
  const options = { env: { GIT_OBJECT_DIRECTORY: objects, GIT_ALTERNATE_OBJECT_DIRECTORIES: alternate } };

  async function reveal(tree: string, manifest: Manifest, side: keyof EntryChange): Promise<string> {
    const files: { path: string; mode: string; content: Buffer }[] = [];
    for (const [path, change] of changes) {
      const entry: TreeEntry | undefined = change[side];
      if (!isRegularFile(entry)) continue;
      const [blob] = await readObjects(root, [entry.id]);
      // A diff of the pointers is better than none.
      const content = await resolveContent(root, manifest, { path, id: entry.id, blob: blob! }).catch(() => blob!);
      files.push({ path, mode: entry.mode, content });
    }
    for (const { path, [side]: version } of submoduleChanges)
      if (version)
        files.push({ path, mode: version[1] ? "100755" : "100644", content: readPrivateContent(version[0], path) });
    const contents = files.map(({ content }) => content);
    const ids = await writeObjects(root, getRevealedDirectory(), "blob", contents, options);
    // Both sides lose the link to a changed submodule, whose files take its place.
    const links = (manifest.submodules ?? [])
      .filter((submodule) => submoduleChanges.some(({ path }) => path.startsWith(`${submodule.path}/`)))
      .map(({ path, commit }): [string, EntryChange] => [path, { from: { mode: "160000", id: commit } }]);
    const entries = files.map(({ path, mode }, index): [string, EntryChange] => [
      path,
      { to: { mode, id: ids[index]! } },
    ]);
    return applyEntryChanges(root, tree, [...links, ...entries], options);
  }
  const trees = await Promise.all([reveal(from, manifests[0], "from"), reveal(to, manifests[1], "to")]);
  return { from: trees[0], to: trees[1], options };
}
