import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Engine } from "../engine.ts";
import { getRevealedDirectory } from "../git/private/reveal.ts";
import { deletePrivateContent, listPrivateKeys } from "../git/private/store.ts";
import { readPrivateKeys } from "../git/private/usage.ts";
import { readArchive } from "../git/worktrees.ts";
import { listNeededCommits } from "../operations/refs.ts";
import { readLastOperation } from "../store/operations.ts";
import type { Thread } from "../threads/thread.ts";

/** The keys of the private content that the checkpoints of `threads` need. Throws if a repository cannot be read. */
export async function listThreadKeys(engine: Engine, threads: Thread[]): Promise<Set<string>> {
  const keys = new Set<string>();
  const withLog = threads.filter((thread) => readLastOperation(engine.db, thread.id));
  for (const [root, group] of Map.groupBy(withLog, ({ project }) => project.root)) {
    for (const key of await readPrivateKeys(root, group.flatMap(listNeededCommits))) keys.add(key);
    // The commits of an archive may be in its pack alone.
    for (const { id } of group.filter(({ isArchived }) => isArchived))
      for (const key of (await readArchive(join(engine.home.archives, id)))?.pack?.privateKeys ?? []) keys.add(key);
  }
  return keys;
}

/** Deletes the private content that no checkpoint needs any more. */
export async function collectPrivateContent(engine: Engine): Promise<void> {
  const startedAtMs = Date.now();
  const stored = new Set(listPrivateKeys());
  if (stored.size === 0) return;
  const listOpenKeys = (): string[] => [...engine.checkpoints.values()].flatMap(({ privateKeys }) => [...privateKeys]);
  const openAtStart = listOpenKeys();
  const needed = await listThreadKeys(engine, [...engine.threads.values()]);
  deletePrivateContent(stored.difference(needed).difference(new Set([...openAtStart, ...listOpenKeys()])), startedAtMs);
  rmSync(getRevealedDirectory(), { recursive: true, force: true });
}
