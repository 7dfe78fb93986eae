import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { commitCheckpoint, emptyManifest, listManifestKeys, type Manifest } from "../manifest.ts";
import { describeObjects, writeObjects } from "../objects.ts";
import { ancestors, childPath, pacer, stampOf, statIfPresent, withAncestors } from "../paths.ts";
import { IgnoredFileScanner } from "../private/ignored-files.ts";
import { SubmoduleScanner } from "../private/submodules.ts";
import { storeContents } from "./contents.ts";
import { readHead, readLayout, stampFiles, type Layout } from "./rules.ts";
import { readTracked, trackedDifferences, type Tracked } from "./tracked.ts";
import { findNode, needsWatching, sealFolders, type Node } from "./tree.ts";
import { walk, type Forced, type Scan, type Unread } from "./walk.ts";
import { watchFolders } from "./watch-linux.ts";
import { watchRecursively } from "./watch-recursive.ts";
import type { Watcher } from "./watcher.ts";

export interface ScannerOptions {
  root: string;
  stateFolder: string;
  maxFileBytes: () => number;
}

export interface Snapshot {
  commit: string;
  manifest: Manifest;
}

/** Stands for the user's index among changed paths. */
export const indexPath = ".git/index";
const scanAttempts = 3;
/** Past this many reported paths, a full scan costs no more than remembering them. */
const changedLimit = 20_000;

/** Keeps a picture of one folder in step with the disk, and stores it as git objects. One call at a time. */
export class Scanner {
  readonly #options: ScannerOptions;
  readonly #scratchFolder: string;
  #layout?: { value: Layout; stamp: string };
  #tracked?: { value: Tracked; stamp: string };
  #last?: Snapshot & { key: string };
  #top?: Node;
  #watcher: Watcher | null = null;
  #changed = new Set<string>();
  /** Files with several names. A write through one name is not reported for the others. */
  readonly #hardLinked = new Set<string>();
  #privateScanners?: { ignored: IgnoredFileScanner; submodules: SubmoduleScanner };
  /** The private content that it has used since it was opened. No ref may name it yet. */
  readonly privateKeys = new Set<string>();
  #maxFileBytes = 0;
  #forced: Forced = { paths: new Set(), folders: new Set() };

  constructor(options: ScannerOptions) {
    this.#options = options;
    this.#scratchFolder = join(options.stateFolder, "scratch");
  }

  /** `onChange` hears of the changes that a snapshot would show. */
  async watch(onChange: (path: string) => void): Promise<void> {
    if (this.#watcher) return;
    rmSync(this.#scratchFolder, { recursive: true, force: true });
    this.#changed.add("");
    const isIgnored = (path: string): boolean =>
      [path, ...ancestors(path)].some((at) => this.node(at)?.gap === "ignored");
    this.#watcher = (process.platform === "linux" ? watchFolders : watchRecursively)({
      root: this.#options.root,
      gitDir: (await this.layout()).gitDir,
      scratchFolder: this.#scratchFolder,
      isIgnored,
      onIndexChange: () => onChange(indexPath),
      onDoubt: (path) => this.#changed.add(path),
      onChange: (path) => {
        this.#changed.add(this.#changed.size < changedLimit ? path : "");
        // When the root is the home folder, our own scratch files are in it.
        if (!isIgnored(path) && !join(this.#options.root, path).startsWith(this.#scratchFolder)) onChange(path);
      },
    });
  }

  async close(): Promise<void> {
    await this.#watcher?.close();
    this.#watcher = null;
    this.#layout = this.#tracked = this.#privateScanners = undefined;
    this.privateKeys.clear();
    this.forgetObjects();
  }

  /** Makes the next scan store everything again, after objects that it wrote were pruned. */
  forgetObjects(): void {
    this.#top = this.#last = undefined;
  }

  /** The files that have changed since the last scan with no event, as through a memory map, each with its ctime. */
  async listUnreportedChanges(): Promise<Map<string, number>> {
    const changes = new Map<string, number>();
    const pace = pacer();
    const nodes: [string, Node][] = this.#top && this.#watcher ? [["", this.#top]] : [];
    for (const [path, node] of nodes) {
      for (const [name, child] of node.children ?? []) nodes.push([childPath(path, name), child]);
      if (!node.stamp || node.gap) continue;
      const stats = statIfPresent(join(this.#options.root, path));
      if (stats && stampOf(stats) !== node.stamp) changes.set(path, stats.ctimeMs);
      await pace();
    }
    return changes;
  }

  /** What the last scan saw at `path`. */
  node(path: string): Node | undefined {
    return findNode(this.#top, path);
  }

  isHardLinked(path: string): boolean {
    return this.#hardLinked.has(path);
  }

  /** Makes the next scan look at these paths on disk, whatever the watcher says. */
  recheck(paths: Iterable<string>): void {
    for (const path of paths) this.#changed.add(path);
  }

  /** Holds these ignored paths too, until the next call. */
  force(paths: string[], folders: string[]): void {
    this.recheck([...this.#forced.paths, ...paths]);
    this.#forced = { paths: withAncestors(paths), folders: new Set(folders) };
  }

  /** With `reusesUnwatched`, the ignored files and the submodules, which no watcher covers, are not read again. */
  async snapshot(reusesUnwatched = false): Promise<Snapshot> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#snapshotOnce(reusesUnwatched);
      } catch (error) {
        // Usually a file went away between being listed and being read.
        this.#changed.add("");
        if (attempt === scanAttempts) throw error;
      }
    }
  }

  async layout(): Promise<Layout> {
    const { root } = this.#options;
    const stamp = ({ configFiles, ruleFiles }: Layout): string =>
      stampFiles([...configFiles, ...ruleFiles]) + statIfPresent(join(root, ".git"))?.ino;
    if (!this.#layout || this.#layout.stamp !== stamp(this.#layout.value)) {
      const value = await readLayout(root);
      if (value.rulesStamp !== this.#layout?.value.rulesStamp) this.#changed.add("");
      this.#layout = { value, stamp: stamp(value) };
    }
    return this.#layout.value;
  }

  async #snapshotOnce(reusesUnwatched: boolean): Promise<Snapshot> {
    const { root, maxFileBytes } = this.#options;
    const isCaughtUp = await this.#watcher?.catchUp();
    if (!isCaughtUp || this.#maxFileBytes !== maxFileBytes()) this.#changed.add("");
    this.#maxFileBytes = maxFileBytes();
    this.recheck(this.#hardLinked);
    const layout = await this.layout();
    const tracked = await this.#readTracked(layout);
    // Objects that no ref holds can be pruned at any time, but never from under a commit that survives.
    if (this.#last && !(await this.#isStored(layout, this.#last.commit))) this.forgetObjects();

    const [old, changed] = [this.#top, this.#changed];
    this.#changed = new Set();
    const top = old && changed.size === 0 ? old : await this.#scan(layout, tracked, changed);
    const head = await readHead(root, layout);
    const { id = "", notes = emptyManifest() } = top;
    const manifest = await this.#addUnwatched(notes, tracked, reusesUnwatched ? this.#last?.manifest : undefined);
    for (const privateKey of listManifestKeys(manifest)) this.privateKeys.add(privateKey);
    const key = JSON.stringify([id, head, manifest]);
    if (this.#last?.key !== key) {
      this.#last = { key, manifest, commit: await commitCheckpoint(root, id, head ? [head] : [], manifest) };
    }
    this.#top = top;
    if (changed.values().some((path) => !findNode(old, path)?.stamp || !this.node(path)?.stamp)) {
      this.#watcher?.retain?.((path) => needsWatching(this.node(path)));
    }
    return this.#last;
  }

  /** `notes` with the small ignored files and the edits inside submodules: read now, or else as in `previous`. */
  async #addUnwatched(notes: Manifest, tracked: Tracked, previous: Manifest | undefined): Promise<Manifest> {
    const { root } = this.#options;
    const scanners = (this.#privateScanners ??= {
      ignored: new IgnoredFileScanner(root),
      submodules: new SubmoduleScanner(root),
    });
    const links = notes.uncovered.flatMap(({ path }) => {
      const entry = tracked.files.get(path);
      return entry?.mode === "160000" ? [{ path, commit: entry.id }] : [];
    });
    const scanSubmodules = async (): Promise<Manifest["submodules"]> =>
      (
        await Promise.all(links.map(({ path, commit }) => scanners.submodules.scan(path, commit, this.#maxFileBytes)))
      ).filter((edits) => edits !== null);
    const submodules = (previous ? previous.submodules : await scanSubmodules()) ?? [];
    const ignoredFiles = (previous ? previous.ignoredFiles : scanners.ignored.scan(notes.ignored)) ?? [];
    const covered = new Set(submodules.map(({ path }) => path));
    return {
      ...notes,
      pointers: [...notes.pointers, ...covered],
      uncovered: notes.uncovered.filter(({ path }) => !covered.has(path)),
      ...(ignoredFiles.length > 0 && { ignoredFiles }),
      ...(submodules.length > 0 && { submodules }),
    };
  }

  /** A new picture, with its blobs and trees stored. */
  async #scan(layout: Layout, tracked: Tracked, changed: Set<string>): Promise<Node> {
    const { root } = this.#options;
    const storage = { scratchFolder: this.#scratchFolder, maxFileBytes: this.#maxFileBytes, startedAtMs: Date.now() };
    const onFolder = (path: string): void => this.#watcher?.add?.(path);
    const scan: Scan = { root, layout, tracked, changed, forced: this.#forced, onFolder };
    const { top, unread } = await walk(scan, this.#top);
    if (this.#noteHardLinks(top, unread) && !changed.has("")) return this.#scan(layout, tracked, changed.add(""));
    await storeContents(scan, unread, storage);
    const trees = await sealFolders(top, layout);
    if (top.id === this.#top?.id) return top;
    // A full scan mostly finds trees that the repository has, and asking is cheaper than writing.
    if (trees.size > 50) for (const id of (await describeObjects(root, [...trees.keys()])).keys()) trees.delete(id);
    await writeObjects(root, this.#scratchFolder, "tree", [...trees.values()]);
    return top;
  }

  /** True if there is a new one, whose other names only a full scan can find. */
  #noteHardLinks(top: Node, unread: Unread[]): boolean {
    for (const path of this.#hardLinked) if (!findNode(top, path)?.stamp) this.#hardLinked.delete(path);
    const known = this.#hardLinked.size;
    for (const { path, stats } of unread) if (stats.nlink > 1) this.#hardLinked.add(path);
    return this.#hardLinked.size > known;
  }

  async #readTracked({ gitDir, isSparse }: Layout): Promise<Tracked> {
    const stats = statIfPresent(join(gitDir, "index"));
    const stamp = `${stampOf(stats)} ${isSparse}`;
    if (this.#tracked?.stamp !== stamp) {
      const value = await readTracked(this.#options.root, stats?.mtimeMs ?? 0, isSparse);
      if (this.#tracked) this.recheck(trackedDifferences(this.#tracked.value, value));
      this.#tracked = { value, stamp };
    }
    return this.#tracked.value;
  }

  async #isStored({ commonDir }: Layout, id: string): Promise<boolean> {
    const loose = join(commonDir, "objects", id.slice(0, 2), id.slice(2));
    return existsSync(loose) || (await describeObjects(this.#options.root, [id])).has(id);
  }
}
