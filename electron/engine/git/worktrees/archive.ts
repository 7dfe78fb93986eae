import { existsSync, readFileSync, rmSync } from "node:fs";
import { cp, mkdir, rename, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Checkpoints } from "../checkpoints.ts";
import { whileWritingObjects } from "../gate.ts";
import { commitTree, describeObjects, emptyCommit } from "../objects.ts";
import { clockTickMs, pacer, statIfPresent } from "../paths.ts";
import { deleteRefs, setRef } from "../refs.ts";
import { commonDirOf, currentBranch, resolveCommit } from "../repository.ts";
import { git, gitList, terminated } from "../runner.ts";
import { compare, isFile, restorable } from "../steps.ts";
import { writeSteps } from "../write.ts";
import { importArchivePack, removeArchivePack, writeArchivePack } from "./archive-pack.ts";
import { archiveFile, readArchive, writeArchive, type Archive } from "./archive-record.ts";
import { addBranch, attachHead, branchTip, freeName, isCheckedOut } from "./branches.ts";
import { findRecord, inRepositoryTurn, linkWorktree, requireWorktree } from "./registry.ts";
import { listLooseFiles, removeAll } from "./remove.ts";

interface ArchiveOptions {
  repoRoot: string;
  path: string;
  checkpoints: Checkpoints;
  refPrefix: string;
  baseBranch?: string | null;
  /** On the same disk as `path`. */
  archiveFolder: string;
}

const archiveRef = (refPrefix: string): string => `${refPrefix.replace(/\/$/, "")}/archive`;
const filesNamingCommits = [
  "logs/HEAD",
  "ORIG_HEAD",
  "MERGE_HEAD",
  "CHERRY_PICK_HEAD",
  "REVERT_HEAD",
  "REBASE_HEAD",
  "rebase-merge/autostash",
  "MERGE_AUTOSTASH",
];

/**
 * Moves the whole folder and git's record of it into the archive, then deletes there what a checkpoint holds.
 * Whatever no checkpoint can hold is thus kept as it is. Each step can be run again after a crash.
 */
export async function archiveWorktree(options: ArchiveOptions): Promise<void> {
  const { repoRoot, path, archiveFolder } = options;
  const [files, savedRecord] = [join(archiveFolder, "files"), join(archiveFolder, "git")];
  if (existsSync(files) && existsSync(path)) {
    throw new Error(`Both ${path} and an archive of it exist. Move the folder away, then unarchive the thread.`);
  }
  if (!existsSync(files)) {
    // An unarchive that was cut short is finished first.
    if (existsSync(savedRecord)) await unarchiveWorktree(options);
    if (!existsSync(path)) throw new Error(`The worktree ${path} is missing. Rebuild it or delete the thread.`);
    const startedAtMs = Date.now();
    const described = await describeWorktree(options);
    const { pack, objectIds } = await writeArchivePack(options, described.branch);
    const archive = { ...described, pack };
    await writeArchive(archiveFolder, archive);
    await rename(path, files);
    // The thread's own files stay, so that they can be read with no repository at all.
    const dropped = await droppable(repoRoot, files, archive.snapshot, startedAtMs);
    await writeArchive(archiveFolder, { ...archive, dropped: dropped.filter(({ id }) => !objectIds.has(id)) });
  }
  await inRepositoryTurn(repoRoot, async (commonDir) => {
    const record = findRecord(commonDir, path);
    if (!record) return;
    if (!existsSync(savedRecord)) await copyFolder(record, savedRecord, `${savedRecord}.partial`);
    await removeAll(record);
  });
  const pace = pacer();
  for (const file of (await readArchive(archiveFolder))?.dropped ?? []) {
    rmSync(join(files, file.path), { force: true });
    await pace();
  }
}

/** Makes an archive of format 1 self-contained, while its refs are still there. */
export async function addPackToArchive(options: ArchiveOptions): Promise<void> {
  const archive = await readArchive(options.archiveFolder);
  if (!archive || archive.pack || !(await resolveCommit(options.repoRoot, archiveRef(options.refPrefix)))) return;
  const { pack } = await writeArchivePack(options, archive.branch);
  await writeArchive(options.archiveFolder, { ...archive, pack });
}

/** From then on an archive that failed can be finished, or unarchived. Until then nothing has changed. */
export function hasMovedToArchive({ archiveFolder }: ArchiveOptions): boolean {
  return existsSync(join(archiveFolder, "files"));
}

async function describeWorktree({ repoRoot, path, checkpoints, refPrefix }: ArchiveOptions): Promise<Archive> {
  const commonDir = await commonDirOf(repoRoot);
  const record = requireWorktree(commonDir, path);
  const ref = archiveRef(refPrefix);
  // Closing first makes this a full scan, which owes nothing to the watcher.
  await checkpoints.close();
  const { commit: snapshot } = await checkpoints.capture(ref);
  await checkpoints.close();
  await whileWritingObjects(commonDir, async () => setRef(repoRoot, ref, await keepAlive(path, record, snapshot)));
  const [head, branch, loose] = await Promise.all([
    resolveCommit(path, "HEAD"),
    currentBranch(path),
    listLooseFiles(path),
  ]);
  return { snapshot, head, branch, recordName: basename(record), dropped: [], ...loose };
}

/** The files that the snapshot holds, that have not changed since it began, and whose folder lets them be deleted. */
async function droppable(
  repoRoot: string,
  files: string,
  snapshot: string,
  sinceMs: number,
): Promise<Archive["dropped"]> {
  const dropped: Archive["dropped"] = [];
  const pace = pacer();
  const difference = await compare(repoRoot, await emptyCommit(repoRoot), snapshot);
  const privatePaths = new Set(difference.to.private?.map(([path]) => path));
  for (const { path, to } of restorable(difference).filter((step) => !privatePaths.has(step.path))) {
    const [stats, parent] = [join(files, path), dirname(join(files, path))].map(statIfPresent);
    const isUnchanged = stats && stats.ctimeMs < sinceMs - clockTickMs(stats);
    if (isFile(to) && isUnchanged && parent?.isDirectory() && parent.mode & 0o200) dropped.push({ path, ...to });
    await pace();
  }
  return dropped;
}

/** A commit that reaches all that the worktree's index, reflog and unfinished merge need, so that `git gc` keeps it. */
async function keepAlive(path: string, record: string, snapshot: string): Promise<string> {
  const listStaged = ["rev-list", "--single-worktree", "--objects", "--no-object-names", "--missing=allow-any"];
  const staged = await gitList(path, [...listStaged, "--indexed-objects", "--not", `${snapshot}^{tree}`]);
  const entries = [...(await describeObjects(path, staged))].map(
    ([id, { type }]) => `${type === "tree" ? "040000" : "100644"} ${type} ${id}\t${id}`,
  );
  const files = filesNamingCommits.map((name) => join(record, name)).filter((file) => existsSync(file));
  const named = files.flatMap((file) => readFileSync(file, "utf8").match(/\b[0-9a-f]{40,64}\b/g) ?? []);
  const commits = [...(await describeObjects(path, named))].filter(([, { type }]) => type === "commit");
  const tips = commits.length ? await gitList(path, ["merge-base", "--independent", ...commits.map(([id]) => id)]) : [];
  return commitTree(
    path,
    await git(path, ["mktree"], { input: terminated(entries) }),
    [snapshot, ...tips],
    "Skein archive\n",
  );
}

/** Brings the worktree back. If its branch has moved or is in use, its commits get a new one. */
export async function unarchiveWorktree(options: ArchiveOptions): Promise<{ branch: string | null }> {
  const { repoRoot, path, refPrefix, archiveFolder } = options;
  const [files, savedRecord] = [join(archiveFolder, "files"), join(archiveFolder, "git")];
  const archive = await readArchive(archiveFolder);
  if (archive) await importArchivePack(options, archive);
  if (archive && existsSync(files)) {
    // Finishes an archive, or takes back an unarchive, that was cut short.
    await archiveWorktree(options);
    await writeSteps(
      repoRoot,
      files,
      archive.dropped.map(({ path, ...to }) => ({ path, to })),
    );
    await mkdir(dirname(path), { recursive: true });
    await rename(files, path);
  }
  if (!existsSync(path)) throw new Error(`Neither the worktree ${path} nor its archive exists. Rebuild the worktree.`);
  if (archive && existsSync(savedRecord)) {
    await inRepositoryTurn(repoRoot, (commonDir) => reinstate(options, archive, commonDir));
    await rename(savedRecord, `${savedRecord}.partial`);
  }
  await removeAll(archiveFile(archiveFolder));
  await removeAll(`${savedRecord}.partial`);
  await removeArchivePack(archiveFolder);
  await deleteRefs(repoRoot, [archiveRef(refPrefix)]);
  return { branch: await currentBranch(path) };
}

async function reinstate(
  { repoRoot, path, archiveFolder }: ArchiveOptions,
  archive: Archive,
  commonDir: string,
): Promise<void> {
  const { head, branch, recordName } = archive;
  let record = findRecord(commonDir, path);
  if (!record) {
    record = join(commonDir, "worktrees", recordName);
    while (existsSync(record)) record += "1";
    // Detached at first, so that the worktree itself does not count as using the branch.
    if (head) await writeFile(join(archiveFolder, "git", "HEAD"), `${head}\n`);
    linkWorktree(join(archiveFolder, "git"), path);
    await mkdir(dirname(record), { recursive: true });
    await copyFolder(join(archiveFolder, "git"), record, join(commonDir, `skein-${recordName}.partial`));
  }
  linkWorktree(record, path);
  if (!branch || !head || (await currentBranch(path))) return;
  const tip = await branchTip(repoRoot, branch);
  const isUsable = tip === head && !(await isCheckedOut(repoRoot, branch));
  const name = tip && !isUsable ? await freeName(repoRoot, branch) : branch;
  if (!isUsable) await addBranch(repoRoot, name, head);
  await attachHead(path, name);
}

/** The copy appears whole or not at all. */
async function copyFolder(from: string, to: string, partial: string): Promise<void> {
  await removeAll(partial);
  await cp(from, partial, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
  await rename(partial, to);
}
