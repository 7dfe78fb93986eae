import { notHeld, readManifest, usualPermissions, type Manifest, type SubmoduleVersion } from "./manifest.ts";
import { ancestors, isWithin, withAncestors } from "./paths.ts";
import { listSubmoduleChanges } from "./private/submodule-changes.ts";
import { gitList } from "./runner.ts";

export interface Entry {
  /** Git's mode. */
  mode: string;
  /** A blob, or with `isPrivateKey` a key in the private store. */
  id: string;
  isPrivateKey?: boolean;
  permissions: number;
}

/** One path as two checkpoints have it. A side is missing where the path did not exist. */
export interface Step {
  path: string;
  from?: Entry;
  to?: Entry;
  /** No tree has the path, nor the directories above it: it lies in a submodule, or is ignored. */
  isExternal?: boolean;
}

export interface Difference {
  steps: Step[];
  from: Manifest;
  to: Manifest;
}

const treeMode = "040000";

export const isFolder = (entry: Entry | undefined): boolean => entry?.mode === treeMode;
export const isFile = (entry: Entry | undefined): entry is Entry => !!entry && !isFolder(entry);

/** Every file and folder that differs in content, type or permissions, parents first. */
export async function compare(root: string, fromCommit: string, toCommit: string): Promise<Difference> {
  const args = ["diff-tree", "-r", "-t", "-z", "--no-renames", "--ignore-submodules=none", "--end-of-options"];
  const [from, to, fields] = await Promise.all([
    readManifest(root, fromCommit),
    readManifest(root, toCommit),
    fromCommit === toCommit ? [] : gitList(root, [...args, fromCommit, toCommit]),
  ]);
  const steps = new Map<string, Step>();
  const stepAt = (path: string): Step => steps.getOrInsert(path, { path });
  for (let index = 0; index < fields.length; index += 2) {
    const [fromMode = "", toMode = "", fromId = "", toId = ""] = fields[index]?.slice(1).split(" ") ?? [];
    const step = stepAt(fields[index + 1] ?? "");
    if (Number(fromMode)) step.from = { mode: fromMode, id: fromId, permissions: 0 };
    if (Number(toMode)) step.to = { mode: toMode, id: toId, permissions: 0 };
  }

  // Where the trees agree, only the manifests can tell of a difference.
  const listed = { from: listedPermissions(from), to: listedPermissions(to) };
  const unlisted = [...new Set([...listed.from.keys(), ...listed.to.keys()])].filter(
    (path) => !steps.has(path) && listed.from.get(path) !== listed.to.get(path),
  );
  if (unlisted.length > 0 || from.umask !== to.umask) {
    const wanted = new Set(unlisted);
    for (const [path, entry] of await listTree(root, toCommit)) {
      if (steps.has(path) || (from.umask === to.umask && !wanted.has(path))) continue;
      steps.set(path, { path, from: { ...entry }, to: entry });
    }
    unlisted.forEach(stepAt);
  }

  for (const [side, manifest] of [["from", from] as const, ["to", to] as const]) {
    const folders = new Set(manifest.folders.map(([path]) => path));
    for (const step of steps.values()) {
      if (folders.has(step.path)) step[side] ??= { mode: treeMode, id: "", permissions: 0 };
      const entry = step[side];
      if (entry) entry.permissions = listed[side].get(step.path) ?? usualPermissions(entry.mode, manifest.umask);
    }
  }
  for (const change of listSubmoduleChanges(from, to)) {
    const toEntry = (version: SubmoduleVersion): Entry | undefined =>
      version ? toPrivateEntry(version[0], usualPermissions(version[1] ? "100755" : "100644", to.umask)) : undefined;
    steps.set(change.path, { path: change.path, from: toEntry(change.from), to: toEntry(change.to), isExternal: true });
  }
  return { from, to, steps: [...steps.values()].filter(differs).sort((a, b) => (a.path < b.path ? -1 : 1)) };
}

export function toPrivateEntry(key: string, permissions: number): Entry {
  return { mode: permissions & 0o100 ? "100755" : "100644", id: key, isPrivateKey: true, permissions };
}

/** Every file and folder in a commit's tree. The permissions are left at 0. */
async function listTree(root: string, commit: string): Promise<[string, Entry][]> {
  return (await gitList(root, ["ls-tree", "-r", "-t", "-z", "--full-tree", commit])).map((line) => {
    const tab = line.indexOf("\t");
    const [mode = "", , id = ""] = line.slice(0, tab).split(" ");
    return [line.slice(tab + 1), { mode, id, permissions: 0 }];
  });
}

export function listedPermissions(manifest: Manifest): Map<string, number> {
  return new Map([...manifest.files, ...manifest.folders]);
}

function differs({ from, to }: Step): boolean {
  if (!from || !to || from.mode !== to.mode) return true;
  return (from.mode !== "120000" && from.permissions !== to.permissions) || (isFile(from) && from.id !== to.id);
}

/**
 * The steps that a restore may take. It leaves alone what either side does not hold, and what the target lacks only
 * because it was ignored. With `paths`, it takes those, the folders above them and whatever is in their way.
 */
export function restorable({ steps, from, to }: Difference, paths?: string[]): Step[] {
  const unknown = new Set([...notHeld(from), ...notHeld(to), ...to.ignored]);
  const staying = withAncestors([
    ...notHeld(from),
    ...steps.filter((step) => step.from && unknown.has(step.path)).map(({ path }) => path),
  ]);
  const holdingIgnored = new Set(from.ignored.flatMap((path) => [...ancestors(path)]));
  const selected = paths && withAncestors(paths.map(withoutSlash));
  const newFiles = new Set(steps.filter((step) => isFile(step.to) && selected?.has(step.path)).map(({ path }) => path));

  const taken = steps.filter(({ path, from, to, isExternal }) => {
    if (selected && !selected.has(path) && !isWithin(newFiles, path)) return false;
    if (isExternal) return true;
    if (isWithin(unknown, path) || from?.mode === "160000" || to?.mode === "160000") return false;
    // A folder cannot go while something in it stays.
    return !isFolder(from) || isFolder(to) || !(staying.has(path) || (!to && holdingIgnored.has(path)));
  });
  if (!paths) return taken;
  // A file above a selected path gives way only if something is to be made under it.
  const named = new Set(paths.map(withoutSlash));
  const needed = withAncestors(taken.filter((step) => step.to && named.has(step.path)).map(({ path }) => path));
  return taken.filter(
    ({ path, from, to }) =>
      named.has(path) || needed.has(path) || isWithin(newFiles, path) || (isFolder(from) && !isFile(to)),
  );
}

/** The files that the steps change, and with a final slash the folders that no other of these paths implies. */
export function stepPaths(steps: Step[]): string[] {
  const implied = new Set(steps.flatMap(({ path }) => [...ancestors(path)]));
  return steps.flatMap(({ path, from, to }) => {
    if (isFile(from) || isFile(to)) return [path];
    return implied.has(path) ? [] : [`${path}/`];
  });
}

export function withoutSlash(path: string): string {
  return path.replace(/\/$/, "");
}
