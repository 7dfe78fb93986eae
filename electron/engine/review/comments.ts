import { prompt } from "#shared/api/schemas.ts";
import { type Comment, describeLines, type Lines, type Span } from "#shared/review.ts";
import { type FilePaths, readFileAt } from "../git/review/files.ts";
import { deleteComments, insertComment, readComments } from "../store/review.ts";
import { spanOfThread } from "../threads/compare.ts";
import { send } from "../threads/messages.ts";
import type { Thread } from "../threads/thread.ts";
import { relocateComments } from "./comment-position.ts";

const quotedLines = 100;
const quotedLineCharacters = 500;

type NewComment = Omit<Comment, "id" | "code" | "path" | "snapshot"> & { file: FilePaths };

async function quote(root: string, span: Span, file: FilePaths, lines: Omit<Lines, "path">): Promise<string> {
  const { side, start, end } = lines;
  if (start === 0) return "";
  const [commit, path] = side === "old" ? [span.from, file.oldPath ?? file.path] : [span.to, file.path];
  const text = new TextDecoder().decode(await readFileAt(root, commit, path));
  const code = text.split(/\r?\n/, end).slice(start - 1);
  if (code.length === 0) throw new Error(`${path} has no ${describeLines({ ...lines, path })}.`);
  const kept = code.length > quotedLines ? [...code.slice(0, quotedLines - 2), "…", code.at(-1)!] : code;
  return kept
    .map((line) => (line.length > quotedLineCharacters ? `${line.slice(0, quotedLineCharacters)}…` : line))
    .join("\n");
}

export async function addComment(thread: Thread, span: Span, { file, ...comment }: NewComment): Promise<Comment> {
  const code = await quote(thread.project.root, span, file, comment);
  return insertComment(thread.engine.db, thread.id, { ...comment, path: file.path, code, snapshot: span.snapshot });
}

function describe(comment: Comment, index: number): string {
  const { path, code, text, author } = comment;
  const fence = "`".repeat(Math.max(2, ...(code.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  const heading = `${index + 1}. ${path}, ${describeLines(comment)}${author ? ` (found by ${author})` : ""}`;
  return [heading, ...(code ? [fence, code, fence] : []), text.trim()].join("\n");
}

export async function sendComments(thread: Thread, ids: number[]): Promise<void> {
  const { db } = thread.engine;
  const readChosen = (): Comment[] =>
    readComments(db, thread.id).filter(({ id, text }) => ids.includes(id) && text.trim());
  const { snapshot } = await spanOfThread(thread);
  const relocated = await relocateComments(thread.project.root, readChosen(), snapshot);
  // A concurrent call may have sent them meanwhile.
  const unsentIds = new Set(readChosen().map(({ id }) => id));
  const comments = relocated.filter(({ id }) => unsentIds.has(id));
  if (comments.length === 0) throw new Error("There are no comments to send.");
  const opening = `Address ${comments.length === 1 ? "this review comment" : "these review comments"}.`;
  const paths = thread.cwd === thread.record.root ? "" : " Paths start at the repository's root.";
  const { data, error } = prompt.safeParse({ text: [opening + paths, ...comments.map(describe)].join("\n\n") });
  if (error) throw new Error(`${error.issues[0]?.message}. Send fewer comments at once.`);
  await send(thread, data, "queue");
  deleteComments(db, thread.id, ids);
}
