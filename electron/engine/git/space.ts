import { rmSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { whileDeletingObjects } from "./gate.ts";
import { describeObjects, ownEmail, readObjects, type ObjectInfo } from "./objects.ts";
import { pacer, statIfPresent } from "./paths.ts";
import { commonDirOf } from "./repository.ts";
import { gitList, terminated } from "./runner.ts";

const inUse = ["--all", "--reflog", "--indexed-objects"];
/** An object goes before those it names, so that a crash leaves no commit with holes. */
const deletionOrder = ["commit", "tree", "blob"];

/** The objects that `revisions` reach, given as ids (`^id` to exclude), and as options of `git rev-list`. */
function listObjects(root: string, revisions: string[], options: string[]): Promise<string[]> {
  const args = ["rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing", "--stdin"];
  return gitList(root, [...args, ...options], { input: terminated(revisions) });
}

async function reachedOnlyBy(root: string, tips: string[], kept: string[], keptIds: string[]): Promise<Set<string>> {
  const only = new Set(await listObjects(root, tips, ["--not", ...kept]));
  // `--not` lets through a blob that only an older commit has, so the other side is listed in full.
  if (only.size > 0) for (const id of await listObjects(root, keptIds, kept)) only.delete(id);
  return only;
}

/** The disk taken by the objects that only our refs reach. */
export async function checkpointBytes(root: string): Promise<number> {
  const tips = await gitList(root, ["for-each-ref", "--format=%(objectname)", "refs/skein/"]);
  const input = terminated([...(await reachedOnlyBy(root, tips, ["--exclude=refs/skein/*", ...inUse], []))]);
  const sizes = await gitList(root, ["cat-file", "--batch-check=%(objectsize:disk)", "--buffer"], { input });
  return sizes.reduce((sum, size) => sum + (Number(size) || 0), 0);
}

/**
 * Deletes the loose objects that only these checkpoints reach, once their refs are gone. Packed ones are left to
 * `git gc`. `git prune` would also take the user's dropped stashes and lost commits.
 */
export async function dropUnreferenced(root: string, commits: string[]): Promise<void> {
  const commonDir = await commonDirOf(root);
  const objects = join(commonDir, "objects");
  const startedAtMs = Date.now();
  const loose = await describeObjects(root, await listLoose(objects));
  const texts = await readObjects(root, commitsAmong(loose));
  const isOurs = (index: number): boolean => String(texts[index]).includes(`\ncommitter Skein <${ownEmail}>`);
  // Our other commits without a ref are previews and work done ahead. Left behind, they would have holes.
  const ours = commitsAmong(loose).filter((_id, index) => isOurs(index));
  if (!commits.some((id) => loose.has(id))) return;
  const others = commitsAmong(loose).filter((_id, index) => !isOurs(index));
  const tips = await gitList(root, ["rev-parse", "--all"]);
  const doomed = await reachedOnlyBy(root, ours, inUse, [...others, ...tips]);

  // Listing a long history is slow, so captures wait only while what has happened since is taken into account.
  await whileDeletingObjects(commonDir, async () => {
    const added = (await listLoose(objects)).filter((id) => !loose.has(id));
    const since = [...commitsAmong(await describeObjects(root, added)), ...tips.map((id) => `^${id}`)];
    for (const id of await listObjects(root, since, inUse)) doomed.delete(id);
    const pace = pacer();
    for (const id of deletionOrder.flatMap((type) => [...doomed].filter((id) => loose.get(id)?.type === type))) {
      const file = join(objects, id.slice(0, 2), id.slice(2));
      // Git touches a blob that it is about to use again, as in a `git add` that is running now.
      const isInUse = loose.get(id)?.type === "blob" && (statIfPresent(file)?.mtimeMs ?? 0) > startedAtMs;
      if (!isInUse) rmSync(file, { force: true });
      await pace();
    }
  });
}

function commitsAmong(objects: Map<string, ObjectInfo>): string[] {
  return [...objects.keys()].filter((id) => objects.get(id)?.type === "commit");
}

async function listLoose(objects: string): Promise<string[]> {
  const folders = (await readdir(objects)).filter((name) => /^[0-9a-f]{2}$/.test(name));
  const ids = await Promise.all(
    folders.map(async (folder) => (await readdir(join(objects, folder))).map((name) => folder + name)),
  );
  return ids.flat().filter((id) => /^[0-9a-f]+$/.test(id));
}
