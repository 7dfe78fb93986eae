import {
  chmodSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmdirSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import type { Manifest } from "./manifest.ts";
import { streamObjects } from "./objects.ts";
import { ancestors, pacer, statIfPresent } from "./paths.ts";
import { resolveContent } from "./private/content.ts";
import { readPrivateContent } from "./private/store.ts";
import { withStagingDirectory } from "./staging-directory.ts";
import { isFile, isFolder, type Entry, type Step } from "./steps.ts";

/**
 * Takes the steps on disk, or none of them: after a failure, those already taken are taken back.
 * `verify` throws if a file is no longer what the safety snapshot holds.
 */
export async function takeSteps(
  root: string,
  steps: Step[],
  manifest: Pick<Manifest, "private">,
  verify: (step: Step) => void,
): Promise<void> {
  const begun = new Set<Step>();
  try {
    await writeSteps(root, root, steps, manifest, (step) => {
      if (isFile(step.from) && !begun.has(step)) verify(step);
      begun.add(step);
    });
  } catch (error) {
    const back = steps.filter((step) => begun.has(step)).map((step) => ({ ...step, from: step.to, to: step.from }));
    const outcome = await writeSteps(root, root, back, manifest).then(
      () => "Nothing was changed.",
      () => "Some files were changed; undo the restore to get them back.",
    );
    throw new Error(`The files could not be restored: ${(error as Error).message}. ${outcome}`, { cause: error });
  }
}

/** Makes `folder` match the `to` side of each step, from any half-written state. Steps come parents first. */
export async function writeSteps(
  repoRoot: string,
  folder: string,
  steps: Step[],
  manifest: Pick<Manifest, "private"> = {},
  begin: (step: Step) => void = () => {},
): Promise<void> {
  const contents = streamContents(repoRoot, steps.filter(needsContent), manifest);
  if (steps.length > 0)
    await withStagingDirectory(folder, (staging) => applySteps(folder, staging, steps, contents, begin));
}

function needsContent({ from, to }: Step): boolean {
  return isFile(to) && !(from?.id === to.id && isSameKind(from, to));
}

async function* streamContents(
  root: string,
  steps: Step[],
  manifest: Pick<Manifest, "private">,
): AsyncGenerator<Buffer, undefined> {
  const blobs = streamObjects(
    root,
    steps.flatMap(({ to }) => (to!.isPrivateKey ? [] : [to!.id])),
  );
  for (const { path, to } of steps) {
    const { id, isPrivateKey } = to!;
    yield isPrivateKey
      ? readPrivateContent(id, path)
      : await resolveContent(root, manifest, { path, id, blob: (await blobs.next()).value! });
  }
}

async function applySteps(
  folder: string,
  stagingDirectory: string,
  steps: Step[],
  contents: AsyncGenerator<Buffer, undefined>,
  begin: (step: Step) => void,
): Promise<void> {
  const pace = pacer();
  // Reading ahead finds a missing object before the first write, in all but very large restores.
  let content = await contents.next();
  const folderPermissions = unlockFolders(folder, steps);
  try {
    for (const step of steps.toReversed()) {
      if (!step.from || (step.to && isFolder(step.from) === isFolder(step.to))) continue;
      const file = locate(folder, step.path);
      const stats = file && statIfPresent(file);
      if (!stats || stats.isDirectory() !== isFolder(step.from)) continue;
      if (stats.isDirectory() && !step.to && readdirSync(file).length > 0) continue;
      begin(step);
      (stats.isDirectory() ? rmdirSync : unlinkSync)(file);
      folderPermissions.delete(file);
      await pace();
    }
    for (const step of steps) {
      const { path, from, to } = step;
      if (!to) continue;
      if (step.isExternal) makeAncestors(folder, path);
      const file = locate(folder, path);
      if (!file) throw new Error(`a folder above ${path} has been replaced`);
      const stats = statIfPresent(file);
      if (stats && !from && !(stats.isDirectory() && isFolder(to))) throw new Error(`${path} is in the way`);
      begin(step);
      if (isFolder(to)) {
        if (!stats?.isDirectory()) mkdirSync(file);
        folderPermissions.set(file, to.permissions);
      } else if (needsContent(step)) {
        // A new file, so that no link carries the write elsewhere and a full disk leaves the old one whole.
        const staged = join(stagingDirectory, "file");
        createFile(staged, to, content.value ?? Buffer.alloc(0));
        renameSync(staged, file);
        content = await contents.next();
      } else chmodSync(file, to.permissions);
      await pace();
    }
  } finally {
    for (const [path, permissions] of [...folderPermissions].reverse()) chmodSync(path, permissions);
  }
}

function makeAncestors(folder: string, path: string): void {
  for (const parent of [...ancestors(path)].reverse()) {
    const directory = locate(folder, parent);
    if (directory && !statIfPresent(directory)) mkdirSync(directory);
  }
}

function isSameKind(a: Entry, b: Entry): boolean {
  return a.mode.startsWith("100") && b.mode.startsWith("100");
}

function createFile(file: string, { mode, permissions }: Entry, content: Buffer): void {
  if (mode === "120000") return symlinkSync(content, file);
  writeFileSync(file, content, { flag: "wx", mode: permissions });
  chmodSync(file, permissions);
}

/** The full path, or null unless all that is above it is a real folder: a link could lead anywhere. */
function locate(folder: string, path: string): string | null {
  if (/(^|[/\\])(\.\.|\.git)([/\\]|$)/i.test(process.platform === "win32" ? path : path.replaceAll("\\", "_"))) {
    throw new Error(`${path} is not a path that a checkpoint may hold`);
  }
  const isReal = ancestors(path).every((parent) => statIfPresent(join(folder, parent))?.isDirectory());
  return isReal ? join(folder, path) : null;
}

/** Makes the read-only folders above the steps writable. Returns the permissions to put back. */
function unlockFolders(folder: string, steps: Step[]): Map<string, number> {
  const locked = new Map<string, number>();
  for (const path of new Set(steps.flatMap((step) => [...ancestors(step.path)]))) {
    const file = locate(folder, path);
    const stats = file && statIfPresent(file);
    if (!stats || !stats.isDirectory() || stats.mode & 0o200) continue;
    locked.set(file, stats.mode & 0o7777);
    chmodSync(file, stats.mode | 0o200);
  }
  return locked;
}
