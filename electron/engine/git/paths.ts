import { lstatSync, type Stats } from "node:fs";
import { setImmediate } from "node:timers/promises";

/** `a/b/c` gives `a/b`, then `a`. */
export function* ancestors(path: string): Generator<string> {
  for (let end = path.lastIndexOf("/"); end > 0; end = path.lastIndexOf("/", end - 1)) yield path.slice(0, end);
}

export function withAncestors(paths: Iterable<string>): Set<string> {
  const all = new Set<string>();
  for (const path of paths) {
    all.add(path);
    for (const folder of ancestors(path)) {
      if (all.has(folder)) break;
      all.add(folder);
    }
  }
  return all;
}

/** Whether `path`, or a folder above it, is in `paths`. */
export function isWithin(paths: ReadonlySet<string>, path: string): boolean {
  return paths.size > 0 && (paths.has(path) || ancestors(path).some((folder) => paths.has(folder)));
}

export function childPath(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException).code ?? "");
}

/** Undefined when nothing is there. Never follows a final link. */
export function statIfPresent(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (hasCode(error, "ENOTDIR")) return undefined;
    throw error;
  }
}

/** Differs after any change to the file: no program can set a ctime. */
export function stampOf(stats: Stats | undefined): string {
  return stats ? [stats.ctimeMs, stats.mtimeMs, stats.size, stats.ino, stats.mode].join() : "";
}

/** File times advance in ticks: a few milliseconds, or up to two seconds where they have no fraction. */
export function clockTickMs(stats: Stats): number {
  return stats.ctimeMs % 1000 ? 20 : 2020;
}

/** Synchronous file calls are several times faster in bulk. Awaiting this between them keeps the process responsive. */
export function pacer(): () => Promise<void> | undefined {
  let since = performance.now();
  return () => {
    if (performance.now() - since < 8) return undefined;
    return setImmediate().then(() => void (since = performance.now()));
  };
}
