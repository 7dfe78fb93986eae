import { readFileSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import type { FileChange, Uncovered } from "#shared/changes.ts";
import { changedFiles } from "./diff.ts";
import { whileWritingObjects } from "./gate.ts";
import { GcGuard } from "./gc-guard.ts";
import { type IgnoredFile, mergePrivateLists } from "./manifest.ts";
import { ancestors, isWithin, stampOf, statIfPresent } from "./paths.ts";
import { computePrivateKey } from "./private/store.ts";
import { deleteRefs, setRef } from "./refs.ts";
import { indexPath, Scanner, type ScannerOptions } from "./snapshot/scanner.ts";
import {
  compare,
  isFile,
  restorable,
  stepPaths,
  toPrivateEntry,
  withoutSlash,
  type Difference,
  type Step,
} from "./steps.ts";
import { takeSteps } from "./write.ts";

export interface RestoreSelection {
  target: string;
  /** Limits the restore to these paths. */
  paths?: string[];
  /** Ignored files to put back as well. */
  ignoredFiles?: IgnoredFile[];
}

export interface RestoreOptions {
  safetyRef: string;
  /** Picks the target, given the folder as it is now, or throws to refuse. */
  choose(safety: string): Promise<RestoreSelection>;
  /** Gets the final safety commit and the exact paths about to change. An empty folder ends in a slash. */
  beforeWrite(safety: string, paths: string[]): void;
}

interface Plan {
  safety: string;
  steps: Step[];
  difference: Difference;
}

const workAheadDelayMs = 15;
/** Between two captures. A log that grows all day must not be stored all day. */
const workAheadsPerPath = 4;
const workAheadsForIndex = 50;
const workAheadPaths = 2000;
const planAttempts = 5;
const keepAttempts = 3;

/** The checkpoints of one folder, shared by the threads in it. Calls take turns. */
export class Checkpoints {
  readonly #root: string;
  readonly #scanner: Scanner;
  readonly #queue = pLimit(1);
  readonly #workedAhead = new Map<string, number>();
  readonly #gcGuard = new GcGuard();
  #timer?: NodeJS.Timeout;
  #failing = false;

  constructor(options: ScannerOptions) {
    this.#root = options.root;
    this.#scanner = new Scanner(options);
  }

  /** Starts watching and reads the folder, so that the next capture is fast. A failure shows at that capture. */
  warm(): Promise<void> {
    return this.#inTurn(async () => {
      await this.#scanner.watch((path) => this.#workAhead(path));
      await this.#scanner.snapshot(true);
    }).catch(() => {});
  }

  /** `kept` is a commit that already has a ref. If the folder is still just that, no second ref is written. */
  capture(ref: string | null, kept?: string): Promise<{ commit: string; uncovered: Uncovered[] }> {
    return this.#inTurn(async () => {
      const { commit, manifest } = await this.#keep(async () => {
        const snapshot = await this.#scanner.snapshot();
        return { ...snapshot, ref: snapshot.commit === kept ? null : ref };
      });
      this.#workedAhead.clear();
      this.#failing = false;
      return { commit, uncovered: manifest.uncovered };
    });
  }

  /** The private content that its checkpoints may need before a ref names them. */
  get privateKeys(): ReadonlySet<string> {
    return this.#scanner.privateKeys;
  }

  /**
   * Finds the files that changed with no event, as through a memory map, and has the next capture read them. Returns
   * them with their ctimes. It reads every file's stats, and holds up no capture meanwhile.
   */
  async findUnreportedChanges(): Promise<Map<string, number>> {
    const changes = await this.#scanner.listUnreportedChanges();
    this.#scanner.recheck(changes.keys());
    return changes;
  }

  /** What a restore to `target` would do. */
  preview(target: string): Promise<{ current: string; files: FileChange[]; leftAlone: Uncovered[] }> {
    return this.#inTurn(async () => {
      const { safety, steps, difference } = await this.#plan((await this.#scanner.snapshot()).commit, { target });
      const taken = new Set(steps.map(({ path }) => path));
      const files = (await changedFiles(this.#root, safety, target)).flatMap((file) => narrow(file, taken));
      return { current: safety, files, leftAlone: leftAlone(difference) };
    });
  }

  /** To undo it, or to take it back after a crash, restore to `{ target: safety, paths }`. */
  restore({ safetyRef, choose, beforeWrite }: RestoreOptions): Promise<{ safety: string; paths: string[] }> {
    return this.#inTurn(async () => {
      const { safety, steps, difference } = await this.#keep(async () => {
        const { commit } = await this.#scanner.snapshot();
        const plan = await this.#plan(commit, await choose(commit));
        return { ...plan, commit: plan.safety, ref: safetyRef };
      });
      const paths = stepPaths(steps);
      beforeWrite(safety, paths);
      const verified = new Set<number | undefined>();
      const manifest = { private: mergePrivateLists(difference.from, difference.to) };
      await takeSteps(this.#root, steps, manifest, ({ path, from }) => {
        const stats = statIfPresent(join(this.#root, path));
        // Replacing one name of a hard-linked file changes the stamp of the others.
        const isSecondName = this.#scanner.isHardLinked(path) && verified.has(stats?.ino);
        const isHeld = from?.isPrivateKey
          ? !!stats?.isFile() && computePrivateKey(readFileSync(join(this.#root, path))) === from.id
          : isSecondName || this.#scanner.node(path)?.stamp === stampOf(stats);
        if (!isHeld) throw new Error(`${path} was changed during the restore`);
        verified.add(stats?.ino);
      });
      return { safety, paths };
    });
  }

  /** Releases the watcher and the memory. The instance can be used again. */
  close(): Promise<void> {
    return this.#queue(async () => {
      await this.#scanner.close();
      clearTimeout(this.#timer);
      this.#timer = undefined;
    });
  }

  /** Writes the ref for the snapshot that `take` makes. If `git gc` pruned some of its objects, it is taken again. */
  async #keep<Taken extends { commit: string; ref: string | null }>(take: () => Promise<Taken>): Promise<Taken> {
    const { commonDir } = await this.#scanner.layout();
    for (let attempt = 1; ; attempt++) {
      const taken = await take();
      const { commit, ref } = taken;
      if (!ref) return taken;
      const failure = await setRef(this.#root, ref, commit).then(
        () => null,
        (error: Error) => error,
      );
      const isIntact = await this.#gcGuard.isIntact(this.#root, commonDir, commit);
      if (isIntact && failure) throw failure;
      if (isIntact) return taken;
      await deleteRefs(this.#root, [ref]);
      this.#scanner.forgetObjects();
      if (attempt === keepAttempts)
        throw new Error("`git gc` is pruning the repository. Try again once it has finished.");
    }
  }

  /** Snapshots the folder until the snapshot holds everything that the steps would overwrite or remove. */
  async #plan(current: string, { target, paths: only, ignoredFiles = [] }: RestoreSelection): Promise<Plan> {
    const forced = { paths: new Set(ignoredFiles.map(([path]) => path)), folders: new Set<string>() };
    let [safety, paths] = [current, only];
    try {
      for (let attempt = 0; attempt < planAttempts; attempt++) {
        const difference = await compare(this.#root, safety, target);
        // The target may be derived from `current`, so what changes elsewhere from now on is not ours to take back.
        paths ??= difference.steps.map(({ path }) => path);
        const steps = restorable(difference, paths);
        const ignored = new Set(difference.from.ignored);
        const holdingIgnored = new Set(difference.from.ignored.flatMap((path) => [...ancestors(path)]));
        const tooLarge = new Set(difference.from.uncovered.filter((u) => u.reason === "too-large").map((u) => u.path));
        for (const path of [...paths.map(withoutSlash), ...steps.map((step) => step.path)]) {
          if (isWithin(ignored, path) || tooLarge.has(path)) forced.paths.add(path);
        }
        for (const { path, to } of steps) {
          if (!isFile(to) || !(isWithin(ignored, path) || holdingIgnored.has(path))) continue;
          forced.paths.add(path);
          forced.folders.add(path);
        }
        this.#scanner.force([...forced.paths], [...forced.folders]);
        this.#scanner.recheck(stepPaths(steps).map(withoutSlash));
        const { commit } = await this.#scanner.snapshot(!steps.some(({ isExternal }) => isExternal));
        if (commit === safety) return { safety, steps: this.#addIgnoredSteps(steps, ignoredFiles), difference };
        safety = commit;
      }
      throw new Error("The files keep changing. Stop the program that is writing to them, then try again.");
    } finally {
      this.#scanner.force([], []);
    }
  }

  /** `steps`, with one for each of `ignoredFiles` that is missing or that the snapshot holds with other content. */
  #addIgnoredSteps(steps: Step[], ignoredFiles: IgnoredFile[]): Step[] {
    const paths = new Set(ignoredFiles.map(([path]) => path));
    const added = ignoredFiles.flatMap(([path, key, permissions]): Step[] => {
      const node = this.#scanner.node(path);
      const heldKey = node?.private?.[0];
      const isBlocked = ancestors(path).some(
        (parent) => statIfPresent(join(this.#root, parent))?.isDirectory() === false,
      );
      if (isBlocked || heldKey === key || (node && !heldKey)) return [];
      const from = heldKey ? toPrivateEntry(heldKey, node!.permissions) : undefined;
      return [{ path, from, to: toPrivateEntry(key, permissions), isExternal: true }];
    });
    return [...steps.filter(({ path }) => !paths.has(path)), ...added];
  }

  /** Stores a change while the agent is still working, so that little is left for the capture. */
  #workAhead(path: string): void {
    if (this.#timer || this.#failing || this.#workedAhead.size >= workAheadPaths) return;
    const count = this.#workedAhead.get(path) ?? 0;
    if (count >= (path === indexPath ? workAheadsForIndex : workAheadsPerPath)) return;
    this.#workedAhead.set(path, count + 1);
    const timer = setTimeout(() => {
      this.#inTurn(async () => {
        if (this.#timer !== timer) return;
        this.#timer = undefined;
        await this.#scanner.snapshot(true);
      }).catch(() => (this.#failing = true));
    }, workAheadDelayMs).unref();
    this.#timer = timer;
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    return this.#queue(async () => {
      const { commonDir } = await this.#scanner.layout();
      this.#gcGuard.begin(commonDir);
      return whileWritingObjects(commonDir, work);
    });
  }
}

/** The part of a change that the restore will make. Half of a rename may be left alone. */
function narrow(file: FileChange, taken: Set<string>): FileChange[] {
  const { oldPath, ...rest } = file;
  if (!oldPath || taken.has(oldPath) === taken.has(file.path)) return taken.has(file.path) ? [file] : [];
  return [taken.has(oldPath) ? { ...rest, path: oldPath, status: "deleted" } : { ...rest, status: "added" }];
}

function leftAlone({ steps, from, to }: Difference): Uncovered[] {
  const pointers = new Set([...from.pointers, ...to.pointers]);
  const lfs = steps
    .filter(({ path }) => pointers.has(path))
    .map(({ path, from, to }): Uncovered => ({
      path,
      reason: (from ?? to)?.mode === "160000" ? "nested-repository" : "lfs",
    }));
  return [...new Map([...lfs, ...to.uncovered, ...from.uncovered].map((item) => [item.path, item])).values()];
}
