import { mkdirSync, rmdirSync, statfsSync, watch, type FSWatcher } from "node:fs";
import { basename, join } from "node:path";
import { childPath, hasCode } from "../paths.ts";
import { arrivesInTime, markerPrefix, type Watcher, type WatchOptions } from "./watcher.ts";

/** ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS, F2FS, bcachefs and eCryptfs: no other machine writes to these. */
const localFileSystems = [
  0xef53, 0x58465342, 0x9123683e, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010, 0xca451a4e, 0xf15f,
];

/**
 * The process has one inotify queue, by default of 16,384 events, and Node does not tell when it overflows. It does
 * drain the queue in one go, so an overflow always comes with a burst, and a burst makes every watcher doubt.
 */
const burstLimit = 2000;
const listeners = new Set<WatchOptions>();
let burst = 0;

function countEvent(): void {
  if (burst === 0) setImmediate(() => (burst = 0));
  if (++burst === burstLimit) for (const listener of listeners) listener.onDoubt("");
}

/**
 * One inotify watch for each folder that a scan enters. Null on what may be a network disk. @parcel/watcher will not
 * do here: it hides overflows, does not watch folders made at once inside a new one, and delays events by 50 ms.
 */
export function watchFolders(options: WatchOptions): Watcher | null {
  if (!localFileSystems.includes(statfsSync(options.root).type)) return null;
  const { root, gitDir, scratchFolder, onChange, onIndexChange } = options;
  const folders = new Map<string, FSWatcher>();
  let failed = false;
  let markers = 0;

  function open(folder: string, onName: (name: string) => void): FSWatcher | undefined {
    try {
      return watch(folder, { persistent: false }, (_event, name) => {
        countEvent();
        if (name === null) onChange("");
        else onName(name);
      }).on("error", release);
    } catch (error) {
      // The scan finds out for itself that a folder is gone or unreadable. Anything else means no more watches.
      if (!hasCode(error, "ENOENT", "ENOTDIR", "EACCES")) release();
      return undefined;
    }
  }

  function drop(path: string): void {
    // The kernel queues an event for each watch that ends.
    countEvent();
    folders.get(path)?.close();
    folders.delete(path);
  }

  function release(): void {
    failed = true;
    listeners.delete(options);
    for (const path of folders.keys()) drop(path);
  }

  function keep(path: string, handle: FSWatcher | undefined): void {
    folders.get(path)?.close();
    if (handle) folders.set(path, handle);
  }

  listeners.add(options);
  keep(
    ".git",
    open(gitDir, (name) => name === "index" && onIndexChange()),
  );

  return {
    add(path) {
      if (failed) return;
      // An event about a watched folder itself carries that folder's name. Only the root has no parent to report it.
      const report = (name: string): void => onChange(!path && name === basename(root) ? "" : childPath(path, name));
      keep(path, open(join(root, path), report));
    },
    retain(isWanted) {
      for (const path of folders.keys()) if (path && path !== ".git" && !isWanted(path)) drop(path);
    },
    async catchUp() {
      if (failed) return false;
      // Events come in order through the one queue, so the marker can live outside the user's folder.
      const marker = markerPrefix + ++markers;
      const { promise, resolve } = Promise.withResolvers<void>();
      mkdirSync(scratchFolder, { recursive: true });
      const handle = open(scratchFolder, (name) => name === marker && resolve());
      try {
        mkdirSync(join(scratchFolder, marker), { recursive: true });
        rmdirSync(join(scratchFolder, marker));
        return !failed && (await arrivesInTime(promise)) && !failed;
      } finally {
        handle?.close();
      }
    },
    close: async () => release(),
  };
}
