import { readdirSync, type Stats } from "node:fs";
import { usualPermissions } from "../manifest.ts";
import { childPath, hasCode, isWithin, pacer, stampOf, statIfPresent, withAncestors } from "../paths.ts";
import { findIgnored, type Layout } from "./rules.ts";
import type { Tracked } from "./tracked.ts";
import { folderMode, type Node } from "./tree.ts";
import { markerPrefix } from "./watcher.ts";

/** Paths to hold although they are ignored: these alone, and whole folders. */
export interface Forced {
  paths: Set<string>;
  folders: Set<string>;
}

export interface Scan {
  root: string;
  layout: Layout;
  tracked: Tracked;
  forced: Forced;
  /** The paths to look at again, each with all that is under it. The empty path is the root. */
  changed: Set<string>;
  /** Called before a folder is listed, so that no change falls between the listing and the watching. */
  onFolder(path: string): void;
}

/** A file whose content is not known yet. */
export interface Unread {
  path: string;
  node: Node;
  stats: Stats;
  hasAttributes: boolean;
}

interface Visit {
  path: string;
  node: Node;
  old: Node | undefined;
  /** Trust nothing under this path. */
  deep: boolean;
  hasAttributes: boolean;
}

const absentFolder = { mode: folderMode, gap: "absent" } as const;
/** ZCode writes its plans into the folder it works in. */
const litter = /(^|\/)\.zcode\/plans$/;
/** Other spellings of `.git`, which git refuses in a tree. */
const unstorable = /(^|\/)(\.git|git~1)$/i;

/**
 * Builds a new picture of the folder, sharing with `old` whatever is not in `scan.changed`. It goes one depth at a
 * time, so that git is asked about ignore rules once for each depth and an ignored folder is never entered.
 */
export async function walk(scan: Scan, old: Node | undefined): Promise<{ top: Node; unread: Unread[] }> {
  const { root, layout, tracked, forced, changed } = scan;
  const touched = withAncestors(changed);
  const top: Node = { mode: folderMode, permissions: 0 };
  const unread: Unread[] = [];
  const pace = pacer();
  let folders: Visit[] = [];
  let undecided: [Visit, Stats][] = [];

  function list(folder: Visit): void {
    const { path, node } = folder;
    const onDisk = node.gap === "absent" ? [] : readNames(folder);
    if (!onDisk) return;
    if (path && onDisk.includes(".git") && !tracked.folders.has(path)) return leaveOut(folder, "nested-repository");
    if (tracked.files.get(path)?.mode === "160000")
      return leaveOut(folder, onDisk.length ? "nested-repository" : "absent");

    const deep = folder.deep || [".gitignore", ".gitattributes"].some((name) => changed.has(childPath(path, name)));
    const hasAttributes = folder.hasAttributes || onDisk.includes(".gitattributes");
    node.children = new Map();
    for (const name of new Set([...onDisk, ...(tracked.sparseNames.get(path) ?? [])])) {
      if (name === ".git" || name.startsWith(markerPrefix)) continue;
      const child = childPath(path, name);
      const old = folder.old?.children?.get(name);
      const visit = { path: child, old, deep: deep || changed.has(child), hasAttributes };
      const found = old && !deep && !touched.has(child) ? old : inspect(visit, name, deep);
      if (found) node.children.set(name, found);
    }
  }

  function readNames(folder: Visit): string[] | undefined {
    try {
      if (folder.deep || !folder.old?.children || folder.old.gap) scan.onFolder(folder.path);
      return readdirSync(`${root}/${folder.path}`);
    } catch (error) {
      if (!folder.path || !hasCode(error, "EACCES", "EPERM")) throw error;
      return void leaveOut(folder, "unreadable");
    }
  }

  function inspect(place: Omit<Visit, "node">, name: string, rulesChanged: boolean): Node | undefined {
    const { path, old } = place;
    const node: Node = { mode: "100644", permissions: 0 };
    const visit = { ...place, node };
    let stats: Stats | undefined;
    try {
      stats = statIfPresent(`${root}/${path}`);
    } catch {
      leaveOut(visit, "unreadable");
      return node;
    }
    if (!stats) {
      // A name that is not UTF-8 cannot be found again once it has been decoded.
      if (name.includes("\uFFFD")) leaveOut(visit, "special");
      else if (tracked.files.get(path)?.sparse) leaveOut(visit, "absent");
      else if (tracked.sparseNames.has(path)) folders.push({ ...visit, node: Object.assign(node, absentFolder) });
      return node.gap ? node : undefined;
    }

    node.mode = gitMode(stats, tracked.files.get(path)?.mode);
    node.permissions = process.platform === "win32" ? usualPermissions(node.mode, layout.umask) : stats.mode & 0o7777;
    const isKept = tracked.files.has(path) || tracked.folders.has(path) || forced.paths.has(path);
    const isHeld = isKept || isWithin(forced.folders, path);
    if (isHeld && !tracked.files.has(path) && !tracked.folders.has(path)) node.isForced = true;
    if (isHeld) admit(visit, stats);
    else if (litter.test(path)) node.gap = "ignored";
    else if (old?.asked && !rulesChanged && old.mode === node.mode) decide(visit, stats, old.gap === "ignored");
    else undecided.push([visit, stats]);
    return node;
  }

  function decide(visit: Visit, stats: Stats, ignored: boolean): void {
    visit.node.asked = true;
    if (ignored) visit.node.gap = "ignored";
    else admit(visit, stats);
  }

  function admit(visit: Visit, stats: Stats): void {
    const { path, node, old, hasAttributes } = visit;
    if (unstorable.test(path)) return leaveOut(visit, "special");
    if (stats.isDirectory()) return void folders.push(visit);
    if (!stats.isFile() && !stats.isSymbolicLink()) return leaveOut(visit, "special");
    node.stamp = stampOf(stats);
    const isSameKind = old?.isForced === node.isForced;
    if (old?.stamp === node.stamp && !old.racy && !old.gap && isSameKind)
      Object.assign(node, { id: old.id, private: old.private });
    else unread.push({ path, node, stats, hasAttributes });
  }

  function leaveOut({ path, node }: Visit, gap: Node["gap"]): void {
    standIn(node, path, tracked, gap);
  }

  folders.push({ path: "", node: top, old, deep: !old || changed.has(""), hasAttributes: layout.hasOuterAttributes });
  while (folders.length > 0) {
    const level = folders;
    [folders, undecided] = [[], []];
    for (const folder of level) {
      list(folder);
      await pace();
    }
    const ignored = await findIgnored(
      root,
      undecided.map(([{ path }]) => path),
    );
    for (const [visit, stats] of undecided) decide(visit, stats, ignored.has(visit.path));
  }
  return { top, unread };
}

/** What we do not hold keeps its entry from the user's index, so that it does not look deleted. */
export function standIn(node: Node, path: string, tracked: Tracked, gap: Node["gap"]): void {
  const file = tracked.files.get(path);
  Object.assign(node, { gap, id: file?.id, mode: file?.mode ?? node.mode });
}

function gitMode(stats: Stats, trackedMode: string | undefined): string {
  if (stats.isDirectory()) return folderMode;
  if (stats.isSymbolicLink()) return "120000";
  const executable = process.platform === "win32" ? trackedMode === "100755" : stats.mode & 0o100;
  return executable ? "100755" : "100644";
}
