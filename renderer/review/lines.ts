import type { FileDiffMetadata, SelectedLineRange } from "@pierre/diffs";
import type { Comment, Edit, Lines, Side } from "#shared/review.ts";

export const viewerSides = { old: "deletions", new: "additions" } as const;

export const sideOf = (side: SelectedLineRange["side"]): Side => (side === "deletions" ? "old" : "new");

interface Run extends Edit {
  changed: boolean;
  /** Where each side's text starts in the diff's lists of lines. */
  index: Record<Side, number>;
}

/** The stretches of changed and of unchanged lines that a diff shows. */
function runsOf({ hunks }: FileDiffMetadata): Run[] {
  const runs: Run[] = [];
  for (const hunk of hunks) {
    let before = hunk.deletionStart + (hunk.deletionCount === 0 ? 1 : 0);
    let after = hunk.additionStart + (hunk.additionCount === 0 ? 1 : 0);
    for (const [position, part] of hunk.hunkContent.entries()) {
      const changed = part.type === "change";
      const [removed, added] = changed ? [part.deletions, part.additions] : [part.lines, part.lines];
      const last = runs.at(-1);
      // The viewer splits an edit in order to line up similar lines.
      if (position > 0 && changed && last?.changed) {
        last.old.count += removed;
        last.new.count += added;
      } else {
        const index = { old: part.deletionLineIndex, new: part.additionLineIndex };
        runs.push({ changed, index, old: { start: before, count: removed }, new: { start: after, count: added } });
      }
      before += removed;
      after += added;
    }
  }
  return runs;
}

const holds = ({ start, count }: Edit[Side], line: number): boolean => line >= start && line < start + count;

export function editsIn(diff: FileDiffMetadata): Edit[] {
  return runsOf(diff).filter(({ changed }) => changed);
}

export function editAt(diff: FileDiffMetadata, side: Side, line: number): Edit | undefined {
  return editsIn(diff).find((edit) => holds(edit[side], line));
}

/** A comment is about one side. A selection that spans both is about the lines that are there now. */
export function selectedLines(diff: FileDiffMetadata, range: SelectedLineRange): Omit<Lines, "path"> {
  const sides = [sideOf(range.side), sideOf(range.endSide ?? range.side)];
  const side = sides.includes("new") ? "new" : "old";
  const ends = [range.start, range.end].map((line, index) =>
    sides[index] === side ? line : (runsOf(diff).find((run) => holds(run.old, line))?.new.start ?? line),
  );
  return { side, start: Math.min(...ends), end: Math.max(...ends) };
}

/** The line under which a comment belongs: the nearest with its last line of code, or 0 if that is not in view. */
export function anchorOf(diff: FileDiffMetadata, { side, end, code }: Comment): number {
  if (end === 0) return 0;
  const texts = side === "old" ? diff.deletionLines : diff.additionLines;
  const wanted = code.split("\n");
  const matches = (index: number, quoted: string): boolean =>
    quoted.endsWith("…")
      ? Boolean(texts[index]?.startsWith(quoted.slice(0, -1)))
      : texts[index]?.trim() === quoted.trim();
  if (!diff.isPartial && matches(end - 1, wanted.at(-1)!)) return end;
  let nearest = 0;
  for (const { index, [side]: run } of runsOf(diff)) {
    for (let offset = 0; offset < run.count; offset++) {
      const [line, at] = [run.start + offset, index[side] + offset];
      if (!matches(at, wanted.at(-1)!)) continue;
      if (line === end) return end;
      // Elsewhere, a closing brace alone proves nothing.
      const isSame =
        /\w/.test(code) && wanted.slice(-5).every((quoted, n, tail) => matches(at - tail.length + 1 + n, quoted));
      if (isSame && (nearest === 0 || Math.abs(line - end) < Math.abs(nearest - end))) nearest = line;
    }
  }
  return nearest;
}
