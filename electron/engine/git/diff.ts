import type { FileChange } from "#shared/changes.ts";
import { limits } from "#shared/limits.ts";
import { readManifest, usualPermissions, type Manifest } from "./manifest.ts";
import { isWithin } from "./paths.ts";
import { revealPair } from "./private/reveal.ts";
import { gitList, runGit } from "./runner.ts";
import { compare, isFile, restorable, stepPaths } from "./steps.ts";

// Plumbing reads little of the user's diff configuration. These settle the rest.
const diffTree = ["diff-tree", "-r", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none", "-M", "-l1000"];
const config = ["core.quotePath=false", "diff.suppressBlankEmpty=false"];
/** Windows allows a command line of 32,767 characters. */
const pathspecCharacters = 24_000;

export async function changedFiles(root: string, from: string, to: string): Promise<FileChange[]> {
  if (from === to) return [];
  const [before, after] = await Promise.all([readManifest(root, from), readManifest(root, to)]);
  const listed = await listChanges(root, from, to);
  const isPhantom = phantomTest(before, after);
  const files = new Map(listed.filter((file) => !isPhantom(file)).map((file) => [file.path, file]));

  if (before.umask !== after.umask || JSON.stringify(before.files) !== JSON.stringify(after.files)) {
    for (const { path, from: old, to: now } of restorable(await compare(root, from, to))) {
      if (!isFile(old) || !isFile(now) || old.permissions === now.permissions) continue;
      const [fromMode = "", toMode = ""] = [old, now].map(({ mode, permissions }) => {
        const isUsual = mode === "120000" || permissions === usualPermissions(mode, 0o022);
        return isUsual ? mode : (0o100000 | permissions).toString(8);
      });
      const file = files.get(path) ?? { path, status: "modified", additions: 0, deletions: 0, binary: false };
      files.set(path, { ...file, modes: { from: fromMode, to: toMode } });
    }
  }
  return [...files.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** A file that one checkpoint merely does not hold was not added or deleted. */
function phantomTest(before: Manifest, after: Manifest): (file: FileChange) => boolean {
  const unseenBefore = new Set(before.uncovered.map(({ path }) => path));
  const unseenAfter = new Set([...after.uncovered.map(({ path }) => path), ...after.ignored]);
  return ({ path, status }) =>
    (status === "added" && isWithin(unseenBefore, path)) || (status === "deleted" && isWithin(unseenAfter, path));
}

async function listChanges(root: string, from: string, to: string): Promise<FileChange[]> {
  const pair = await revealPair(root, from, to);
  const args = [...diffTree, "-z", "--raw", "--numstat", "--end-of-options", pair.from, pair.to];
  const fields = (await gitList(root, args, pair.options)).values();
  const next = (): string => fields.next().value ?? "";
  const files: FileChange[] = [];
  let counted = 0;
  // All the raw records come first, then the counts in the same order.
  for (const field of fields) {
    if (field.startsWith(":")) {
      const [fromMode = "", toMode = "", , , letter = ""] = field.slice(1).split(" ");
      const status = ({ A: "added", D: "deleted", R: "renamed" } as const)[letter.charAt(0)] ?? "modified";
      const oldPath = status === "renamed" ? { oldPath: next() } : {};
      const hasNewMode = Number(fromMode) && Number(toMode) && fromMode !== toMode;
      const modes = hasNewMode ? { modes: { from: fromMode, to: toMode } } : {};
      files.push({ path: next(), status, ...oldPath, additions: 0, deletions: 0, binary: false, ...modes });
    } else {
      const [added, deleted] = field.split("\t");
      const counts = { additions: Number(added) || 0, deletions: Number(deleted) || 0, binary: added === "-" };
      const file = Object.assign(files[counted++] as FileChange, counts);
      if (file.oldPath) [file.oldPath, file.path] = [next(), next()];
    }
  }
  return files;
}

/** Every path that a restore from one checkpoint to the other would touch. An empty folder ends in a slash. */
export async function changedPaths(root: string, from: string, to: string): Promise<string[]> {
  return from === to ? [] : stepPaths(restorable(await compare(root, from, to)));
}

/** A patch that `git apply` takes. To get a rename as one, give both of its paths. */
export async function patch(
  root: string,
  from: string,
  to: string,
  options: { paths?: string[]; binary?: boolean } = {},
): Promise<Buffer> {
  const flags = ["-p", "--full-index", "--src-prefix=a/", "--dst-prefix=b/", ...(options.binary ? ["--binary"] : [])];
  const message = `This diff is larger than ${limits.patchBytes / 2 ** 20} MB. Open its files one at a time.`;
  const [phantoms, pair] = await Promise.all([phantomPaths(root, from, to), revealPair(root, from, to)]);
  const wanted = options.paths?.filter((path) => !phantoms.has(path)).map((path) => `:(literal)${path}`);
  // A newly ignored folder may hold more files than a command line, and then some of them show as deleted.
  const [unwanted = []] = batches([...phantoms].map((path) => `:(exclude,literal)${path}`));
  const parts: Buffer[] = [];
  let bytes = limits.patchBytes;
  for (const pathspecs of wanted ? batches(wanted) : [unwanted]) {
    const args = [...diffTree, ...flags, "--end-of-options", pair.from, pair.to, "--", ...pathspecs];
    const { stdout } = await runGit(root, args, { ...pair.options, config, outputLimit: { bytes, message } });
    parts.push(stdout);
    bytes -= stdout.length;
  }
  return Buffer.concat(parts);
}

async function phantomPaths(root: string, from: string, to: string): Promise<Set<string>> {
  const [before, after] = await Promise.all([readManifest(root, from), readManifest(root, to)]);
  const gaps = ({ ignored, uncovered }: Manifest): string => JSON.stringify([ignored, uncovered]);
  if (gaps(before) === gaps(after)) return new Set();
  return new Set((await listChanges(root, from, to)).filter(phantomTest(before, after)).map(({ path }) => path));
}

function* batches(paths: string[]): Generator<string[]> {
  let batch: string[] = [];
  let characters = 0;
  for (const path of paths) {
    batch.push(path);
    characters += path.length + 3;
    if (characters < pathspecCharacters) continue;
    yield batch;
    [batch, characters] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}
