import { join } from "node:path";
import type { TurnLosses } from "#shared/changes.ts";
import { type IgnoredFile, type Manifest, readManifest } from "../git/manifest.ts";
import { statIfPresent } from "../git/paths.ts";
import { readStash, type StashEntry, storeStashEntries } from "../git/stash.ts";
import { readTurnOperation } from "../store/operations.ts";
import { type TurnRecord, writeTurn } from "../store/turns.ts";
import type { Thread } from "./thread.ts";

// What a turn can destroy that no diff shows: small ignored files, and entries of the repository's stash.

const toKeysByPath = ({ ignoredFiles = [] }: Manifest): Map<string, string> =>
  new Map(ignoredFiles.map(([path, key]) => [path, key]));

/** The ignored files that differ between two checkpoints, apart from new ones, and the entries of `stash` that are gone. */
export async function findLosses(
  thread: Thread,
  span: Record<"before" | "after", string>,
  stash: StashEntry[],
): Promise<{ ignoredFiles: TurnLosses["ignoredFiles"]; stashEntries: StashEntry[] }> {
  const { root } = thread.record;
  const [before, after, remaining] = await Promise.all([
    readManifest(root, span.before),
    readManifest(root, span.after),
    stash.length > 0 ? readStash(root) : [],
  ]);
  const keys = toKeysByPath(after);
  const ignoredFiles = [...toKeysByPath(before)].flatMap(([path, key]): TurnLosses["ignoredFiles"] => {
    if (keys.has(path)) return keys.get(path) === key ? [] : [{ path, status: "modified" }];
    // One that is still there has outgrown the limits, or is no longer ignored.
    return statIfPresent(join(root, path)) ? [] : [{ path, status: "deleted" }];
  });
  const remainingCommits = new Set(remaining.map(({ commit }) => commit));
  return { ignoredFiles, stashEntries: stash.filter(({ commit }) => !remainingCommits.has(commit)) };
}

/**
 * The ignored files that `turns`, oldest first, destroyed, as they were before. With `current`, only those that are
 * still as the turns left them, so that a later edit by the user stays.
 */
export async function listLostIgnoredFiles(
  thread: Thread,
  turns: TurnRecord[],
  current?: string,
): Promise<IgnoredFile[]> {
  const { root } = thread.project;
  const lost = new Map<string, { original: IgnoredFile; lastKey?: string }>();
  for (const turn of turns) {
    if (!turn.before || !turn.after || (lost.size === 0 && !turn.losses?.ignoredFiles.length)) continue;
    const [before, after] = await Promise.all([readManifest(root, turn.before), readManifest(root, turn.after)]);
    const [oldKeys, newKeys] = [toKeysByPath(before), toKeysByPath(after)];
    const paths = new Set(turn.losses?.ignoredFiles.map(({ path }) => path));
    for (const original of before.ignoredFiles ?? [])
      if (paths.has(original[0])) lost.getOrInsert(original[0], { original });
    for (const [path, entry] of lost) if (oldKeys.get(path) !== newKeys.get(path)) entry.lastKey = newKeys.get(path);
  }
  if (lost.size === 0) return [];
  const currentKeys = current ? toKeysByPath(await readManifest(root, current)) : null;
  return [...lost].flatMap(([path, { original, lastKey }]) =>
    !currentKeys || currentKeys.get(path) === lastKey ? [original] : [],
  );
}

/** The paths of `files` whose content in the snapshot `current` is neither theirs nor that in the snapshot `after`. */
export async function listEditedIgnoredPaths(
  thread: Thread,
  files: IgnoredFile[],
  after: string,
  current: string,
): Promise<string[]> {
  const { root } = thread.project;
  const [afterKeys, currentKeys] = [
    toKeysByPath(await readManifest(root, after)),
    toKeysByPath(await readManifest(root, current)),
  ];
  return files.flatMap(([path, key]) =>
    [undefined, key, afterKeys.get(path)].includes(currentKeys.get(path)) ? [] : [path],
  );
}

/** Puts back the stash entries that `turns` dropped and the stash lacks. */
export async function restoreLostStashEntries(thread: Thread, turns: TurnRecord[]): Promise<void> {
  const { db } = thread.engine;
  for (const turn of turns.toReversed()) {
    if (!turn.losses?.stashEntries.length) continue;
    await storeStashEntries(thread.project.root, readTurnOperation(db, turn.id)?.stash ?? []);
    writeTurn(db, { ...turn, losses: { ...turn.losses, isStashRestored: true } });
  }
}
