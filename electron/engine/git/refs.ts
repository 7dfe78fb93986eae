import { readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { hasCode } from "./paths.ts";
import { git, gitList, terminated } from "./runner.ts";

export { checkpointBytes, dropUnreferenced } from "./space.ts";

export function setRef(root: string, ref: string, commit: string): Promise<void> {
  return writeRefs(root, new Map([[ref, commit]]));
}

export function deleteRefs(root: string, refs: string[]): Promise<void> {
  return writeRefs(root, new Map(refs.map((ref) => [ref, null])));
}

/** Writes and deletes refs in one transaction. A null commit deletes. */
export async function writeRefs(root: string, refs: Map<string, string | null>): Promise<void> {
  if (refs.size === 0) return;
  const commands = [...refs].map(([ref, commit]) => (commit ? `update ${ref}\0${commit}\0` : `delete ${ref}\0`));
  await git(root, ["update-ref", "--no-deref", "-z", "--stdin"], {
    input: terminated(commands, "\0"),
    // A reflog would keep a deleted checkpoint's objects.
    config: ["core.logAllRefUpdates=false", "core.filesRefLockTimeout=2000", "core.packedRefsTimeout=5000"],
  });
}

/** The full names of the refs under `prefix`, such as `refs/skein/k3f9`. */
export function listRefs(root: string, prefix: string): Promise<string[]> {
  return gitList(root, ["for-each-ref", "--format=%(refname)", "--end-of-options", prefix]);
}

/** The refs under `prefix`, each with its commit. */
export async function readRefs(root: string, prefix: string): Promise<Map<string, string>> {
  const lines = await gitList(root, ["for-each-ref", "--format=%(refname) %(objectname)", "--end-of-options", prefix]);
  return new Map(lines.map((line) => line.split(" ") as [string, string]));
}

/** Removes what a power cut can leave among our refs. One empty ref is enough to break the user's `git fetch`. */
export async function repairRefs(commonDir: string): Promise<void> {
  const folder = join(commonDir, "refs", "skein");
  const entries = await readdir(folder, { recursive: true, withFileTypes: true }).catch((error: unknown) => {
    if (hasCode(error, "ENOENT", "ENOTDIR")) return [];
    throw error;
  });
  for (const entry of entries.filter((entry) => entry.isFile())) {
    const file = join(entry.parentPath, entry.name);
    // A file that went away meanwhile was packed or deleted by git.
    const content = await readFile(file, "utf8").catch(() => null);
    if (content === null) continue;
    if (file.endsWith(".lock") || !/^(?!0+\n)[0-9a-f]{40}([0-9a-f]{24})?\n$/.test(content))
      await rm(file, { force: true });
  }
}
