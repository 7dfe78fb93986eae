export interface Watcher {
  /** Called for each folder just before it is listed. */
  add?(path: string): void;
  /** Lets go of the folders that are gone or ignored. */
  retain?(isWanted: (path: string) => boolean): void;
  /** True once every change made before the call has been reported. False when that cannot be promised. */
  catchUp(): Promise<boolean>;
  close(): Promise<void>;
}

export interface WatchOptions {
  root: string;
  gitDir: string;
  scratchFolder: string;
  /** The empty path means that anything may have changed. */
  onChange(path: string): void;
  /** Asks the next scan to look at a path that may have changed unreported. */
  onDoubt(path: string): void;
  onIndexChange(): void;
  isIgnored(path: string): boolean;
}

/** A watcher has caught up once it reports an empty folder with such a name. `git status` never shows one. */
export const markerPrefix = ".skein-marker-";
/** New content is written here and then renamed into place. Checkpoints skip the name, and the directory ignores itself. */
export const stagingDirectory = `${markerPrefix}files`;
const markerTimeoutMs = 1000;

export async function arrivesInTime(marker: Promise<void>): Promise<boolean> {
  const { promise: late, resolve } = Promise.withResolvers<boolean>();
  const timer = setTimeout(resolve, markerTimeoutMs, false);
  return Promise.race([marker.then(() => true), late]).finally(() => clearTimeout(timer));
}
