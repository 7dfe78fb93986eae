import { readdirSync, readFileSync, type Stats } from "node:fs";
import { join } from "node:path";
import type { IgnoredFile } from "../manifest.ts";
import { clockTickMs, stampOf, statIfPresent } from "../paths.ts";
import { markerPrefix } from "../snapshot/watcher.ts";
import { storePrivateContent } from "./store.ts";

export const ignoredFileLimits = { fileBytes: 1024 * 1024, filesPerDirectory: 100, files: 500 };

/** What tools make again by themselves, and what changes whenever they run. */
const generated =
  /(^|\/)(node_modules|bower_components|vendor|\.?venv|__pycache__|dist|build|out|target|bin|obj|coverage|logs?|te?mp|test-results|\.next|\.nuxt|\.turbo|\.vite|\.gradle|\.tox|\.zcode|\.husky\/_|\.[\w-]*cache|\.DS_Store|Thumbs\.db|[^/]*\.(log|pid|lock|sock|pyc|o|obj|d|class|map|tsbuildinfo|sw[op]|egg-info)|[^/]*-(wal|shm|journal))$/;

/** Keeps copies of a work tree's small ignored files, such as `.env`. They are not watched, so each scan reads their stats. */
export class IgnoredFileScanner {
  readonly #root: string;
  #keysByStamp = new Map<string, string>();
  readonly #largeDirectories = new Set<string>();

  constructor(root: string) {
    this.#root = root;
  }

  /** `ignoredPaths` are the ignored files and topmost ignored directories. The shallowest come first within the limit. */
  scan(ignoredPaths: string[]): IgnoredFile[] {
    const startedAtMs = Date.now();
    const getRank = (path: string): number => (/(^|\/)\.env[^/]*$/.test(path) ? 0 : path.split("/").length);
    const candidates = ignoredPaths.filter((path) => !generated.test(path) && !this.#largeDirectories.has(path));
    const files: IgnoredFile[] = [];
    const keysByStamp = new Map<string, string>();
    for (const candidate of candidates.sort((a, b) => getRank(a) - getRank(b)).slice(0, ignoredFileLimits.files)) {
      for (const [path, stats] of this.#listFiles(candidate).slice(0, ignoredFileLimits.files - files.length)) {
        const stamp = stampOf(stats);
        const key = this.#keysByStamp.get(stamp) ?? this.#store(path);
        if (!key) continue;
        // A second write within the same tick of the file system's clock would leave the same stamp.
        if (stats.ctimeMs < startedAtMs - clockTickMs(stats)) keysByStamp.set(stamp, key);
        files.push([path, key, stats.mode & 0o777]);
      }
    }
    this.#keysByStamp = keysByStamp;
    return files.sort(([a], [b]) => (a < b ? -1 : 1));
  }

  /** The small files at or under `top`. None for a directory with too many entries, or that is a repository. */
  #listFiles(top: string): [string, Stats][] {
    const files: [string, Stats][] = [];
    const paths = [top];
    try {
      for (const path of paths) {
        const stats = statIfPresent(join(this.#root, path));
        if (stats?.isFile() && stats.size <= ignoredFileLimits.fileBytes) files.push([path, stats]);
        if (!stats?.isDirectory()) continue;
        const names = readdirSync(join(this.#root, path));
        if (names.includes(".git")) continue;
        if (paths.length + names.length > ignoredFileLimits.filesPerDirectory + 1) {
          this.#largeDirectories.add(top);
          return [];
        }
        const children = names.filter((name) => !name.startsWith(markerPrefix)).map((name) => `${path}/${name}`);
        paths.push(...children.filter((child) => !generated.test(child)));
      }
    } catch {
      // An ignored path that cannot be read, or that has just gone, must not fail the checkpoint.
    }
    return files;
  }

  #store(path: string): string | undefined {
    let content: Buffer;
    try {
      content = readFileSync(join(this.#root, path));
    } catch {
      return undefined;
    }
    return storePrivateContent(content);
  }
}
