import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, rmdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative, sep } from "node:path";
import type { AsyncSubscription, Event } from "@parcel/watcher";
import { arrivesInTime, markerPrefix, stagingDirectory, type Watcher, type WatchOptions } from "./watcher.ts";

const rememberedLimit = 2000;

/** For macOS and Windows, where one watch covers a whole tree. Null on what may be a network disk. */
export function watchRecursively(options: WatchOptions): Watcher | null {
  const { root, onChange, onDoubt, onIndexChange, isIgnored } = options;
  const isLocal =
    process.platform === "win32" ? !root.startsWith("\\\\") : statSync(root).dev === statSync(homedir()).dev;
  if (!isLocal) return null;
  // On macOS the library drops a second event for a file whose mtime is the same, as after a chmod.
  const reported = new Set<string>();
  let subscription: AsyncSubscription | undefined;
  let isSound = false;
  let marker: { name: string; arrive(): void } | undefined;

  function onEvents(error: Error | null, events: Event[] = []): void {
    if (error) isSound = false;
    for (const event of events) {
      const path = relative(root, event.path).replaceAll(sep, "/");
      if (path === marker?.name) marker.arrive();
      if (path === ".git/index") onIndexChange();
      if (path.startsWith(markerPrefix) || path.startsWith(".git/")) continue;
      if (isSound && !isIgnored(path) && reported.add(path).size > rememberedLimit) isSound = false;
      onChange(path);
    }
  }

  async function close(): Promise<void> {
    await subscription?.unsubscribe().catch(() => {});
    subscription = undefined;
    reported.clear();
  }

  async function start(): Promise<void> {
    await close();
    for (const name of readdirSync(root))
      if (name.startsWith(markerPrefix) && name !== stagingDirectory) rmdirSync(join(root, name));
    const { subscribe } = await import("@parcel/watcher");
    // Left to choose, the library would look for Watchman and start it.
    const backend = ({ darwin: "fs-events", win32: "windows" } as const)[process.platform as string] ?? "inotify";
    subscription = await subscribe(root, onEvents, { backend });
    isSound = true;
  }

  async function sendMarker(): Promise<boolean> {
    // Only events of one watch come in order, so the marker has to be inside the folder.
    const { promise, resolve } = Promise.withResolvers<void>();
    marker = { name: markerPrefix + randomUUID(), arrive: resolve };
    const folder = join(root, marker.name);
    mkdirSync(folder);
    if (!(await arrivesInTime(promise))) isSound = false;
    rmdirSync(folder);
    reported.forEach(onDoubt);
    return isSound;
  }

  return { close, catchUp: () => (isSound ? sendMarker() : start().then(() => false)).catch(() => false) };
}
