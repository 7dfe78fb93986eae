import type { Comment, Edit } from "#shared/review.ts";
import { changedFiles } from "../git/diff.ts";
import { editsOf, readHunks } from "../git/review/hunks.ts";
import { filterExisting } from "../operations/baseline.ts";

/** The number that `line` has after `edits`. A line that was replaced maps into its replacement. */
function mapLine(line: number, edits: Edit[]): number {
  const edit = edits.findLast(({ old }) => old.start <= line);
  if (!edit) return line;
  const offset = line - edit.old.start;
  const mapped =
    offset < edit.old.count ? Math.min(offset, edit.new.count - 1) : offset - edit.old.count + edit.new.count;
  return Math.max(1, edit.new.start + mapped);
}

/** `comments` with the path and lines that their code has in the snapshot `to`. Lines of the old side stay. */
export async function relocateComments(root: string, comments: Comment[], to: string): Promise<Comment[]> {
  const snapshots = await filterExisting(
    root,
    comments.map(({ snapshot }) => snapshot),
  );
  const relocated = new Map<number, Comment>();
  for (const from of snapshots) {
    const own = comments.filter(({ snapshot }) => snapshot === from);
    const files = (await changedFiles(root, from, to)).filter(
      ({ path, oldPath = path, status }) => status !== "deleted" && own.some((comment) => comment.path === oldPath),
    );
    const hunks = await readHunks(root, { from, to }, files, ["--unified=0"]);
    for (const [index, { path, oldPath = path }] of files.entries()) {
      const edits = editsOf(hunks[index]!);
      for (const comment of own.filter((other) => other.path === oldPath)) {
        const { id, side, start, end } = comment;
        const lines = side === "new" && start > 0 ? { start: mapLine(start, edits), end: mapLine(end, edits) } : {};
        relocated.set(id, { ...comment, path, ...lines });
      }
    }
  }
  return comments.map((comment) => relocated.get(comment.id) ?? comment);
}
