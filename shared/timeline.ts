import type { FileChange, TurnLosses, Uncovered } from "./changes.ts";
import type { imageTypes } from "./limits.ts";

export const modes = ["ask", "edit", "plan", "full"] as const;
export type Mode = (typeof modes)[number];

/** A tool's argument, already written for a person to read. */
export interface Argument {
  name: string;
  value: string;
}

/** What a tool does, whatever the agent calls it. Paths are absolute. */
export type ToolCall =
  | { kind: "read"; path: string; fromLine?: number; toLine?: number }
  /** `hunks` is a unified diff from its first `@@` line on, or empty where the agent does not say. */
  | { kind: "edit"; files: { path: string; hunks: string }[] }
  | { kind: "command"; command: string; description?: string }
  | { kind: "search"; pattern: string; path?: string }
  /** `target` is an address or a web search. */
  | { kind: "fetch"; target: string }
  | { kind: "mcp"; server: string; tool: string; args: Argument[] }
  | { kind: "subagent"; description: string; prompt: string }
  | { kind: "other"; name: string; args: Argument[] };

export interface Question {
  text: string;
  header?: string;
  multiSelect: boolean;
  options: { label: string; description?: string }[];
}

/** Something the agent waits for. */
export type Request =
  /** `grant` says in words what "always in this thread" would allow. The engine fills it in. */
  | { kind: "approval"; call: ToolCall; grant?: string }
  | { kind: "questions"; questions: Question[] }
  | { kind: "plan"; markdown: string };

export type Answer =
  /** Approves a call or a plan. The agent gets a plan's `note` with the approval. */
  | { kind: "allow"; always?: boolean; note?: string }
  /** Refuses a call, sends a plan back with feedback, or cancels questions. */
  | { kind: "deny"; reason?: string }
  /** For each question, the labels chosen or the text typed. */
  | { kind: "answers"; answers: string[][] };

export interface ToolItem {
  kind: "tool";
  call: ToolCall;
  status: "running" | "done" | "failed" | "denied" | "stopped";
  output: string;
  exitCode?: number;
  durationMs?: number;
}

export interface RequestItem {
  kind: "request";
  request: Request;
  /** Absent while the request is open. `withdrawn` means that the agent stopped waiting. */
  answer?: Answer | { kind: "withdrawn" };
}

/** One row of a turn. `id` is unique within the turn; `parentId` names the subagent call that the row belongs to. */
export type Item = { id: string; parentId?: string } & (
  | { kind: "text" | "reasoning"; text: string }
  /** A message of the user's that joined the running turn. */
  | { kind: "steer"; prompt: Prompt }
  | ToolItem
  | RequestItem
  | { kind: "compaction"; status: "running" | "done" | "failed"; tokensBefore?: number; tokensAfter?: number }
  | { kind: "retry"; attempt: number; maxAttempts?: number; reason: string; httpStatus?: number }
  | { kind: "notice"; level: "info" | "warning"; text: string }
);

/** An image kept by the engine. `id` is its file's name in the data folder. */
export interface Attachment {
  id: string;
  name: string;
  mime: (typeof imageTypes)[number];
}

export interface Prompt {
  text: string;
  images: Attachment[];
}

export interface Usage {
  /** Includes the tokens read from the cache. */
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
  /** Only where the agent knows the real price. */
  costUsd?: number;
}

export function addUsage(total: Usage = { inputTokens: 0, cachedTokens: 0, outputTokens: 0 }, usage?: Usage): Usage {
  if (!usage) return total;
  return {
    inputTokens: total.inputTokens + usage.inputTokens,
    cachedTokens: total.cachedTokens + usage.cachedTokens,
    outputTokens: total.outputTokens + usage.outputTokens,
    costUsd: usage.costUsd === undefined ? total.costUsd : (total.costUsd ?? 0) + usage.costUsd,
  };
}

export interface TurnError {
  message: string;
  httpStatus?: number;
}

export type TurnOutcome = "completed" | "failed" | "interrupted";

export interface TurnHeader {
  id: number;
  /** Counts from 1 along the thread as it stands, so a number is used again after a restore. */
  number: number;
  /** Who started the turn. For `agent`, the prompt's text says why, such as "A background task ended". */
  origin: "user" | "agent";
  prompt: Prompt;
  agent: string;
  model: string | null;
  status: "running" | TurnOutcome;
  startedAt: number;
  endedAt?: number;
  error?: TurnError;
  usage?: Usage;
  /** Snapshots of the folder. `after` is absent while the turn runs and when `checkpointError` is set. */
  before?: string;
  after?: string;
  checkpointError?: string;
  /** Its snapshots were dropped to free disk. */
  pruned?: boolean;
  /** It ran in the agent itself, so it has no snapshots. */
  imported?: boolean;
  files: FileChange[];
  uncovered: Uncovered[];
  losses?: TurnLosses;
  /** The turn ended before the agent had its prompt. */
  isUndelivered?: boolean;
}

export interface Turn extends TurnHeader {
  items: Item[];
}

export function isOpenRequest(item: Item): item is Item & RequestItem {
  return item.kind === "request" && !item.answer;
}

/** What the agent said in a turn, without its subagents' words. */
export function answerText(turn: Turn): string {
  return turn.items.flatMap((item) => (item.kind === "text" && !item.parentId ? [item.text] : [])).join("\n\n");
}
