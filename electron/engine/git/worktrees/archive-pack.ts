import { existsSync } from "node:fs";
import { cp, mkdir, readdir, rename } from "node:fs/promises";
import { join } from "node:path";
import { readPrivateKeys } from "../private/usage.ts";
import { readRefs, writeRefs } from "../refs.ts";
import { commonDirOf } from "../repository.ts";
import { git, gitList, runGit, terminated } from "../runner.ts";
import type { Archive } from "./archive-record.ts";
import { removeAll } from "./remove.ts";

// An archive holds a pack of all that its thread's refs reach and that a fresh clone would lack.

interface PackOptions {
  repoRoot: string;
  refPrefix: string;
  archiveFolder: string;
  baseBranch?: string | null;
}

const getPackDirectory = (archiveFolder: string): string => join(archiveFolder, "objects");

/** The commits that a clone has: the base on the remotes, else their branches, else the local ones. */
async function listClonedTips({ repoRoot, baseBranch }: PackOptions, threadBranch: string | null): Promise<string[]> {
  const [remote, local] = await Promise.all([readRefs(repoRoot, "refs/remotes/"), readRefs(repoRoot, "refs/heads/")]);
  const isNamed =
    (branch: string | null | undefined) =>
    ([ref]: [string, string]): boolean =>
      ref.endsWith(`/${branch}`);
  // Threads' branches are deleted once they have landed.
  const isLasting = (entry: [string, string]): boolean =>
    !isNamed(threadBranch)(entry) && !/\/skein[/-]/.test(entry[0]);
  const choices = [remote, local].flatMap((refs) => [
    [...refs].filter(isNamed(baseBranch)),
    [...refs].filter(isLasting),
  ]);
  return choices.find((refs) => refs.length > 0)?.map(([, commit]) => commit) ?? [];
}

/** Writes the pack. Returns its record, and the ids of the objects in it. */
export async function writeArchivePack(
  options: PackOptions,
  threadBranch: string | null,
): Promise<{ pack: NonNullable<Archive["pack"]>; objectIds: Set<string> }> {
  const { repoRoot, refPrefix, archiveFolder } = options;
  const [refs, cloned] = await Promise.all([readRefs(repoRoot, refPrefix), listClonedTips(options, threadBranch)]);
  const input = terminated([...refs.values(), ...cloned.map((commit) => `^${commit}`)]);
  const objects = await gitList(repoRoot, ["rev-list", "--objects", "--missing=allow-any", "--stdin"], { input });
  const directory = getPackDirectory(archiveFolder);
  const partial = `${directory}.partial`;
  await removeAll(partial);
  await mkdir(partial, { recursive: true });
  // Git makes a pack beside the repository's own and then renames it, which fails across disks.
  const alternate = JSON.stringify(join(await commonDirOf(repoRoot), "objects"));
  const env = { GIT_OBJECT_DIRECTORY: partial, GIT_ALTERNATE_OBJECT_DIRECTORIES: alternate };
  await mkdir(join(partial, "pack"));
  const packOptions = { env, input: terminated(objects), config: ["core.fsync=pack,pack-metadata"] };
  await git(repoRoot, ["pack-objects", "--quiet", join(partial, "pack", "pack")], packOptions);
  await removeAll(directory);
  await rename(partial, directory);
  const privateKeys = [...(await readPrivateKeys(repoRoot, [...refs.values()]))];
  return { pack: { refs: [...refs], privateKeys }, objectIds: new Set(objects.map((line) => line.split(" ", 1)[0]!)) };
}

/** Gives the repository the pack's objects and refs, if it lacks any. Throws if history that they build on is gone. */
export async function importArchivePack(
  { repoRoot, refPrefix, archiveFolder }: PackOptions,
  { pack }: Archive,
): Promise<void> {
  if (!pack) return;
  const existing = await readRefs(repoRoot, refPrefix);
  const missing = pack.refs.filter(([ref]) => !existing.has(ref));
  if (missing.length === 0) return;
  const [source, destination] = [
    join(getPackDirectory(archiveFolder), "pack"),
    join(await commonDirOf(repoRoot), "objects/pack"),
  ];
  // The index goes last, since git takes a pack to be whole once it has one.
  for (const name of (await readdir(source)).sort().reverse()) {
    if (existsSync(join(destination, name))) continue;
    await cp(join(source, name), join(destination, `tmp_${name}`));
    await rename(join(destination, `tmp_${name}`), join(destination, name));
  }
  const input = terminated(missing.map(([, commit]) => commit));
  const check = await runGit(repoRoot, ["rev-list", "--quiet", "--objects", "--stdin", "--not", "--all"], {
    input,
    exitCodes: [0, 128],
  });
  if (check.exitCode !== 0) {
    const cause = `The repository lacks history that this thread builds on (${check.stderr.trim().split("\n")[0]})`;
    throw new Error(
      `${cause}. Fetch it, then unarchive again. The files that the thread changed are in ${join(archiveFolder, "files")}.`,
    );
  }
  await writeRefs(repoRoot, new Map(missing));
}

export function removeArchivePack(archiveFolder: string): Promise<void> {
  return removeAll(getPackDirectory(archiveFolder));
}
