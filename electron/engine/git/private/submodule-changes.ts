import type { Manifest, SubmoduleVersion } from "../manifest.ts";

export interface SubmoduleChange {
  /** From the superproject's root. */
  path: string;
  from: SubmoduleVersion;
  to: SubmoduleVersion;
}

/** The files inside submodules that differ between two checkpoints. A submodule whose commit differs has none. */
export function listSubmoduleChanges(from: Manifest, to: Manifest): SubmoduleChange[] {
  return (from.submodules ?? []).flatMap((old) => {
    const next = to.submodules?.find(({ path, commit }) => path === old.path && commit === old.commit);
    if (!next) return [];
    const versions = new Map(old.files.map(({ path, current, clean }) => [path, { from: current, to: clean }]));
    for (const { path, current, clean } of next.files)
      versions.set(path, { from: versions.has(path) ? versions.get(path)!.from : clean, to: current });
    return [...versions]
      .filter(([, change]) => String(change.from) !== String(change.to))
      .map(([path, change]) => ({ path: `${old.path}/${path}`, ...change }));
  });
}

/** The submodules of `manifest` with the `to` version of each change, and the paths that were not at its `from` version. */
export function applySubmoduleChanges(
  manifest: Manifest,
  changes: SubmoduleChange[],
  cleanSources: Manifest[],
): { submodules: Manifest["submodules"]; conflicts: string[] } {
  const conflicts: string[] = [];
  const submodules = manifest.submodules?.map((submodule) => {
    const prefix = `${submodule.path}/`;
    const files = new Map(submodule.files.map((file) => [file.path, file]));
    const known = cleanSources
      .flatMap((source) => source.submodules ?? [])
      .filter(({ path }) => path === submodule.path);
    for (const change of changes.filter(({ path }) => path.startsWith(prefix))) {
      const path = change.path.slice(prefix.length);
      const { clean } = files.get(path) ?? known.flatMap((other) => other.files).find((file) => file.path === path)!;
      const current = files.has(path) ? files.get(path)!.current : clean;
      const isSameCommit = known.every(({ commit }) => commit === submodule.commit);
      if (!isSameCommit || ![String(change.from), String(change.to)].includes(String(current)))
        conflicts.push(change.path);
      files.set(path, { path, current: change.to, clean });
    }
    return {
      ...submodule,
      files: [...files.values()].filter(({ current, clean }) => String(current) !== String(clean)),
    };
  });
  return { submodules, conflicts };
}
