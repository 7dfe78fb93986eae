import { z } from "zod";
import { uncoveredReasons, type Uncovered } from "#shared/changes.ts";
import { commitTree, readObjects } from "./objects.ts";

const paths = z.array(z.string());
const permissions = z.array(z.tuple([z.string(), z.number()]));
const reasons = Object.keys(uncoveredReasons) as Uncovered["reason"][];

const key = z.string().regex(/^[0-9a-f]{40}$/);
/** The key of a file's content and whether it is executable, or null where there is no file. */
const submoduleVersion = z.tuple([key, z.boolean()]).nullable();
const submoduleEdits = z.object({
  path: z.string(),
  commit: z.string(),
  /** The files that are not as in `commit`. */
  files: z.array(z.object({ path: z.string(), current: submoduleVersion, clean: submoduleVersion })),
});
const ignoredFile = z.tuple([z.string(), key, z.number()]);

export type SubmoduleVersion = z.infer<typeof submoduleVersion>;
export type SubmoduleEdits = z.infer<typeof submoduleEdits>;
/** A path, the key of its content, and its permissions. */
export type IgnoredFile = z.infer<typeof ignoredFile>;

const manifestSchema = z.object({
  /** Gives the permissions of every file and folder that is not listed. */
  umask: z.number(),
  files: permissions,
  /** Folders with unusual permissions, and those that the tree lacks because it has no file in them. */
  folders: permissions,
  ignored: paths,
  /** Outside the sparse checkout: in the tree, but not on disk. */
  absent: paths,
  /** Paths for which the tree has only a pointer: unchanged LFS files over the size cap, and `submodules`. */
  pointers: paths,
  uncovered: z.array(z.object({ path: z.string(), reason: z.enum(reasons) })),
  /**
   * Files whose content is in the private store: the path, the key, and for an LFS file the id of its pointer. The tree
   * has that pointer, or else a placeholder. The key is null where Git LFS itself has the content.
   */
  private: z.array(z.tuple([z.string(), key.nullable(), z.string().optional()])).optional(),
  ignoredFiles: z.array(ignoredFile).optional(),
  submodules: z.array(submoduleEdits).optional(),
});

/** What a git tree cannot say about a folder. It is the body of a checkpoint's commit message. */
export type Manifest = z.infer<typeof manifestSchema>;

const checkpointSubject = "Skein checkpoint";
const recentLimit = 16;
const recent = new Map<string, Manifest>();

export function emptyManifest(umask = 0o022): Manifest {
  return { umask, files: [], folders: [], ignored: [], absent: [], pointers: [], uncovered: [] };
}

/** The permissions that git's mode stands for when the manifest lists no others. */
export function usualPermissions(gitMode: string, umask: number): number {
  return (gitMode === "100644" ? 0o666 : 0o777) & ~umask;
}

/** Paths at and under which the tree does not tell what was on disk, ignored ones aside. */
export function notHeld(manifest: Manifest): string[] {
  return [...manifest.absent, ...manifest.pointers, ...manifest.uncovered.map(({ path }) => path)];
}

/** The keys of all the private content that `manifest` needs. */
export function listManifestKeys(manifest: Manifest): string[] {
  const versions = manifest.submodules?.flatMap(({ files }) => files.flatMap(({ current, clean }) => [current, clean]));
  return [
    ...[...(manifest.private ?? []), ...(manifest.ignoredFiles ?? [])].map(([, key]) => key),
    ...(versions ?? []).map((version) => version?.[0]),
  ].filter((key) => key != null);
}

/** The `private` list for a tree that mixes files of these checkpoints. */
export function mergePrivateLists(...manifests: Manifest[]): Manifest["private"] {
  const entries = manifests.flatMap((manifest) => manifest.private ?? []);
  return entries.length > 0 ? [...new Map(entries.map((entry) => [String(entry), entry])).values()] : undefined;
}

export async function commitCheckpoint(
  root: string,
  tree: string,
  parents: string[],
  manifest: Manifest,
): Promise<string> {
  const commit = await commitTree(root, tree, parents, `${checkpointSubject}\n\n${JSON.stringify(manifest)}\n`);
  remember(commit, manifest);
  return commit;
}

/** An ordinary commit has an empty manifest. */
export async function readManifest(root: string, commit: string): Promise<Manifest> {
  const known = recent.get(commit);
  if (known) return known;
  const manifest = parseManifest(String(await readObjects(root, [commit])));
  remember(commit, manifest);
  return manifest;
}

/** `object` is the text of a commit. */
export function parseManifest(object: string): Manifest {
  const [subject, body] = object.split("\n\n").slice(1);
  const isCheckpoint = subject === checkpointSubject && body?.startsWith("{");
  return isCheckpoint ? manifestSchema.parse(JSON.parse(body ?? "")) : emptyManifest();
}

function remember(commit: string, manifest: Manifest): void {
  // A name, unlike an id, can come to mean another commit.
  if (/^[0-9a-f]{40,}$/.test(commit)) recent.set(commit, manifest);
  for (const oldest of recent.keys().take(Math.max(0, recent.size - recentLimit))) recent.delete(oldest);
}
