import { commitCheckpoint, mergePrivateLists, notHeld, usualPermissions, type Manifest } from "./manifest.ts";
import { mergeTrees } from "./merge.ts";
import { commitTree } from "./objects.ts";
import { ancestors, isWithin } from "./paths.ts";
import { applySubmoduleChanges, listSubmoduleChanges } from "./private/submodule-changes.ts";
import { compare, isFile, isFolder, listedPermissions, type Difference } from "./steps.ts";

type Reverted = { kind: "merged"; commit: string } | { kind: "conflict"; files: string[] };

/** `current` without the change from `before` to `after`, as a checkpoint to restore to. */
export async function revertedCommit(
  root: string,
  { before, after, current }: { before: string; after: string; current: string },
): Promise<Reverted> {
  // Git 2.39 cannot be told the merge base, so both sides get `after` as their only parent.
  const onBase = (commit: string): Promise<string> => commitTree(root, `${commit}^{tree}`, [after], "Skein merge\n");
  const [ours, theirs, turn, since] = await Promise.all([
    onBase(current),
    onBase(before),
    compare(root, after, before),
    compare(root, after, current),
  ]);
  const config = ["merge.renormalize=false", "merge.directoryRenames=false"];
  const { tree, conflicts } = await mergeTrees(root, ours, theirs, config);
  const nested = applySubmoduleChanges(since.to, listSubmoduleChanges(turn.from, turn.to), [turn.from, turn.to]);
  const files = [...conflicts, ...nested.conflicts];
  if (files.length > 0) return { kind: "conflict", files };
  const manifest = {
    ...revertedManifest(turn, since),
    private: mergePrivateLists(turn.to, since.to),
    submodules: nested.submodules,
  };
  return { kind: "merged", commit: await commitCheckpoint(root, tree, [current], manifest) };
}

/** The current manifest, with the permissions and folders that only the turn changed put back. */
function revertedManifest(turn: Difference, since: Difference): Manifest {
  const current = since.to;
  const [files, folders] = [new Map(current.files), new Map(current.folders)];
  const later = new Map(since.steps.map((step) => [step.path, step]));
  const usedLater = new Set(since.steps.flatMap(({ path, to }) => (to ? [...ancestors(path)] : [])));
  const unknown = new Set([turn.from, turn.to].flatMap((manifest) => [...notHeld(manifest), ...manifest.ignored]));
  const listedBefore = listedPermissions(turn.to);
  const ignored = [...current.ignored];

  for (const { path, from, to } of turn.steps.filter(({ isExternal }) => !isExternal)) {
    const step = later.get(path);
    if (isWithin(unknown, path)) ignored.push(path);
    if (step && step.from?.permissions !== step.to?.permissions) continue;
    if (isFolder(from) && !to && usedLater.has(path)) continue;
    files.delete(path);
    folders.delete(path);
    if (!to || to.mode === "120000") continue;
    if (!listedBefore.has(path) && to.permissions === usualPermissions(to.mode, current.umask)) continue;
    (isFile(to) ? files : folders).set(path, to.permissions);
  }
  // A folder that was empty until the turn filled it.
  const listedAfter = listedPermissions(turn.from);
  for (const [path, permissions] of turn.to.folders) {
    const isStillThere = !listedAfter.has(path) && [path, ...ancestors(path)].every((at) => !later.has(at));
    if (isStillThere && !folders.has(path)) folders.set(path, permissions);
  }
  return { ...current, files: [...files], folders: [...folders], ignored };
}
