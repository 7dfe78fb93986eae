import type { Comparison, FileChange, Uncovered } from "./changes.ts";

export type Side = "old" | "new";

export interface ReviewFile extends FileChange {
  /** The same wherever the same change to the file is shown. */
  version?: string;
  /** By the repository's `linguist-generated`, where that says either way. */
  generated?: boolean;
  bytes?: Partial<Record<Side, number>>;
}

/** What a diff compares. `from` and `to` are commits or trees. */
export interface Span {
  from: string;
  to: string;
  /** The checkpoint behind `to`, with the bytes that were on disk. */
  snapshot: string;
  /** The turns between the two. */
  firstTurn: number;
  lastTurn: number;
}

export interface ReviewDiff extends Comparison, Span {
  files: ReviewFile[];
  uncovered: Uncovered[];
}

/** A file's hunks from their first `@@` line on. A very long diff comes in pages. */
export interface HunkPage {
  hunks: string;
  page: number;
  hasMore: boolean;
}

/** Lines that were replaced. Lines count from 1, and an empty side starts at the line that follows it. */
export type Edit = Record<Side, { start: number; count: number }>;

/** One stretch of a file's history: a turn's edits, or those made between turns. */
export interface HistoryStep {
  turn: { number: number; prompt: string } | null;
  edits: Edit[];
}

/** Line 0 stands for the whole file. */
export interface Lines {
  path: string;
  side: Side;
  start: number;
  end: number;
}

export interface Comment extends Lines {
  id: number;
  /** The lines as they were when the comment was made. */
  code: string;
  /** The snapshot that `path` and the line numbers refer to. */
  snapshot?: string;
  text: string;
  /** The name of the agent that found this. */
  author?: string;
  /** A finding that the user has not yet kept. */
  suggested?: boolean;
}

export interface AgentReview {
  agent: string;
  status: "running" | "done" | "failed";
  /** Its summary, or why it failed. */
  text: string;
}

export interface ReviewState {
  comments: Comment[];
  /** The versions of the files that are marked as viewed. */
  viewed: string[];
  agentReview: AgentReview | null;
  hasBeenReviewed: boolean;
}

const generatedNames =
  /(^|\/)(npm-shrinkwrap\.json|go\.sum|Package\.resolved|[^/]+([-.]lock\.(json|ya?ml)|\.(lockb?|lockfile|min\.(m?js|css)|(js|css)\.map)))$/;
const largeLines = 3000;
const largeBytes = 1024 * 1024;

/** Why a file starts collapsed, if it does. */
export function foldReason(file: ReviewFile): "generated" | "large" | undefined {
  if (file.generated ?? generatedNames.test(file.path)) return "generated";
  const bytes = file.binary ? 0 : Math.max(file.bytes?.old ?? 0, file.bytes?.new ?? 0);
  return file.additions + file.deletions > largeLines || bytes > largeBytes ? "large" : undefined;
}

export function describeLines({ side, start, end }: Lines): string {
  if (start === 0) return "whole file";
  return `${side === "old" ? "old " : ""}${start === end ? `line ${start}` : `lines ${start}-${end}`}`;
}

/** The turn that wrote a line of the new side, or removed one of the old. `steps` are oldest first. */
export function turnOfLine(steps: HistoryStep[], side: Side, line: number): HistoryStep["turn"] {
  const other = side === "new" ? "old" : "new";
  for (const { turn, edits } of side === "new" ? steps.toReversed() : steps) {
    const edit = edits.findLast((one) => one[side].start <= line);
    if (!edit) continue;
    const end = edit[side].start + edit[side].count;
    if (line < end) return turn;
    line += edit[other].start + edit[other].count - end;
  }
  return null;
}
