import type { Stats } from "node:fs";
import { ancestors, pacer } from "../paths.ts";
import { runGit } from "../runner.ts";

/** An entry of the user's index, with what git saw of the file when it last read it. */
export interface TrackedFile {
  mode: string;
  id: string;
  sparse: boolean;
  ctimeMs: number;
  mtimeMs: number;
  bytes: number;
}

/** The user's index, which we only ever read. */
export interface Tracked {
  files: Map<string, TrackedFile>;
  folders: Set<string>;
  /** For each folder, the names in it that a sparse checkout may have left off the disk. */
  sparseNames: Map<string, Set<string>>;
  writtenAtMs: number;
}

// Should a later git print its statistics differently, they are skipped and the files are read instead.
const entryPattern =
  /(\S) (\d{6}) (\w+) \d\t([^\0]+)\0(?: {2}ctime: (\d+):(\d+)\n {2}mtime: (\d+):(\d+)\n.*\n.*\n {2}size: (\d+))?/g;

/** Outside a sparse checkout, `--skip-worktree` marks the user's private edits, and such a file can be deleted. */
export async function readTracked(root: string, writtenAtMs: number, isSparse: boolean): Promise<Tracked> {
  const { stdout } = await runGit(root, ["ls-files", "-z", "--stage", "-t", "--debug"]);
  const tracked: Tracked = { files: new Map(), folders: new Set(), sparseNames: new Map(), writtenAtMs };
  const pace = pacer();
  for (const [, tag, mode = "", id = "", path = "", ...numbers] of stdout.toString().matchAll(entryPattern)) {
    const [ctimeMs, mtimeMs] = [milliseconds(numbers[0], numbers[1]), milliseconds(numbers[2], numbers[3])];
    const sparse = isSparse && tag === "S";
    tracked.files.set(path, { mode, id, sparse, ctimeMs, mtimeMs, bytes: Number(numbers[4]) });
    for (const folder of ancestors(path)) {
      if (tracked.folders.has(folder)) break;
      tracked.folders.add(folder);
    }
    if (sparse) addSparse(tracked.sparseNames, path);
    if (tracked.files.size % 1000 === 0) await pace();
  }
  return tracked;
}

function milliseconds(seconds?: string, nanoseconds?: string): number {
  return Number(seconds) * 1e3 + Number(nanoseconds) / 1e6;
}

function addSparse(sparseNames: Tracked["sparseNames"], path: string): void {
  let child = path;
  for (const folder of [...ancestors(path), ""]) {
    sparseNames.getOrInsert(folder, new Set()).add(child.slice(folder ? folder.length + 1 : 0));
    child = folder;
  }
}

/** Paths that a scan would treat differently under the two indexes. */
export function trackedDifferences(before: Tracked, after: Tracked): string[] {
  const paths = [...before.files.keys()].filter((path) => !after.files.has(path));
  for (const [path, file] of after.files) {
    const old = before.files.get(path);
    const same = old?.id === file.id && old.mode === file.mode && old.sparse === file.sparse;
    if (!same || !Object.is(old.ctimeMs, file.ctimeMs)) paths.push(path);
  }
  return paths;
}

/** Whether the file looks as it did when git read it. Unlike git's own answer, no index flag can fake this one. */
export function matchesIndex(file: TrackedFile, stats: Stats): boolean {
  // Git for Windows records the time of creation as the ctime.
  const ctimeMs = process.platform === "win32" ? stats.birthtimeMs : stats.ctimeMs;
  return file.mtimeMs === stats.mtimeMs && file.ctimeMs === ctimeMs && file.bytes === stats.size % 2 ** 32;
}
