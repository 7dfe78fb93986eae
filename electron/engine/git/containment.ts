import { mergeWithBase } from "./merge.ts";
import { readObjects } from "./objects.ts";
import { diffTrees, isRegularFile, overlayCheckpointPaths, overlayPaths, type TreeEntry } from "./tree-edit.ts";

interface ContainmentQuery {
  /** Two versions of the base. Null stands for the empty tree. */
  from: string | null;
  to: string | null;
  checkpoint: string;
  /** Paths that differ between `from` and `to`. */
  paths: ReadonlySet<string>;
  /** `to` is the older version. An undecidable file counts as derived from the older one, which cannot lose a change. */
  isBackward?: boolean;
}

/** The `paths` whose content in `checkpoint` contains the change from `from` to `to`, with or without further edits. */
export async function findContainedPaths(root: string, query: ContainmentQuery): Promise<Set<string>> {
  const { from, to, checkpoint, paths, isBackward } = query;
  if (paths.size === 0) return new Set();
  const work = await overlayCheckpointPaths(root, from, checkpoint, paths);
  const [versusFrom, versusTo] = await Promise.all([diffTrees(root, from, work), diffTrees(root, to, work)]);
  const contained = new Set(paths.values().filter((path) => !versusTo.has(path)));
  const edited = new Set(paths.values().filter((path) => versusTo.has(path) && versusFrom.has(path)));
  if (edited.size === 0) return contained;

  const [ours, theirs] = await Promise.all([
    overlayPaths(root, from, work, edited),
    overlayPaths(root, from, to, edited),
  ]);
  const merged = await mergeWithBase(root, { base: from, ours, theirs });
  const changedByMerge = await diffTrees(root, ours, merged.tree);
  const conflicts = new Set(merged.conflicts);
  for (const path of edited) {
    if (!conflicts.has(path)) {
      if (!changedByMerge.has(path)) contained.add(path);
      continue;
    }
    const entries = [versusFrom.get(path)!.from, versusTo.get(path)!.from, versusTo.get(path)!.to];
    const [fromLines, toLines, workLines] = await Promise.all(entries.map((entry) => countLines(root, entry)));
    const isContained = isBackward
      ? !hasLineChanges(toLines!, fromLines!, workLines!)
      : hasLineChanges(fromLines!, toLines!, workLines!);
    if (isContained) contained.add(path);
  }
  return contained;
}

type LineCounts = Map<string, number>;

async function countLines(root: string, entry: TreeEntry | undefined): Promise<LineCounts> {
  const counts: LineCounts = new Map();
  if (!isRegularFile(entry)) return counts;
  const [content] = await readObjects(root, [entry.id]);
  for (const line of content!.toString("latin1").split("\n")) if (line) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

/** Whether `work` has every line that `to` adds to `from`, and lacks every line that it removes. */
function hasLineChanges(from: LineCounts, to: LineCounts, work: LineCounts): boolean {
  const changedLines = [...new Set([...from.keys(), ...to.keys()])].filter((line) => from.get(line) !== to.get(line));
  return (
    changedLines.length > 0 &&
    changedLines.every((line) => {
      const [fromCount = 0, toCount = 0, workCount = 0] = [from, to, work].map((counts) => counts.get(line));
      return toCount > fromCount ? workCount >= toCount : workCount <= toCount;
    })
  );
}
