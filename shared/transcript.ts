import { describeCall } from "./calls.ts";
import { uncoveredReasons } from "./changes.ts";
import type { Item, Request, ToolCall, Turn, TurnError } from "./timeline.ts";

function callLine(call: ToolCall, cwd: string): string {
  const { verb, subject, note = "" } = describeCall(call, cwd);
  return `${verb} ${subject || note}`.trim();
}

export function describeRequest(request: Request, cwd: string): string {
  if (request.kind === "approval") return callLine(request.call, cwd);
  return request.kind === "plan" ? "Approve the plan" : request.questions.map(({ text }) => text).join(" ");
}

export function describeError({ message, httpStatus }: TurnError): string {
  return httpStatus && !message.includes(String(httpStatus)) ? `${message} (HTTP ${httpStatus})` : message;
}

/** What a turn's checkpoint lacks, a sentence each. */
export function checkpointWarnings(turn: Turn): string[] {
  const uncovered = turn.uncovered.map(({ path, reason }) => `Not checkpointed: ${path} (${uncoveredReasons[reason]})`);
  return turn.checkpointError
    ? [`The checkpoint failed: ${turn.checkpointError}`]
    : [...uncovered, ...describeLosses(turn)];
}

/** What the turn destroyed that its diff does not show, a sentence each. */
export function describeLosses({ losses }: Turn): string[] {
  const suffix = (isRestored?: boolean): string => (isRestored ? " (put back)" : "");
  return [
    ...(losses?.ignoredFiles ?? []).map(
      ({ path, status }) =>
        `Ignored file ${status === "deleted" ? status : "overwritten"}: ${path}${suffix(losses?.areFilesRestored)}`,
    ),
    ...(losses?.stashEntries ?? []).map(
      (message) => `Stash entry dropped: ${message}${suffix(losses?.isStashRestored)}`,
    ),
  ];
}

/** A row that is not prose, in one line. Empty where another row says the same. */
export function describeItem(item: Item, cwd: string): string {
  switch (item.kind) {
    case "tool": {
      const outcome = item.exitCode ? `exit code ${item.exitCode}` : item.status;
      return callLine(item.call, cwd) + (outcome === "done" ? "" : ` (${outcome})`);
    }
    case "request":
      if (item.answer?.kind !== "answers") return "";
      return `${describeRequest(item.request, cwd)} ${item.answer.answers.map((answer) => answer.join(", ")).join("; ")}`;
    case "compaction":
      return `Compaction ${item.status}`;
    case "retry":
      return `Retry ${item.attempt}: ${describeError({ message: item.reason, httpStatus: item.httpStatus })}`;
    case "notice":
      return item.text;
    default:
      return "";
  }
}

export function toMarkdown(thread: { title: string; cwd: string }, turns: Turn[]): string {
  return `${[`# ${thread.title}`, ...turns.flatMap((turn) => turnBlocks(turn, thread.cwd))].filter(Boolean).join("\n\n")}\n`;
}

function turnBlocks(turn: Turn, cwd: string): string[] {
  const files = turn.files.map(({ path, status }) => `- ${code(path)} (${status})`).join("\n");
  return [
    `## Turn ${turn.number}${turn.status === "completed" ? "" : ` (${turn.status})`}`,
    quote([turn.prompt.text, ...turn.prompt.images.map(({ name }) => `(Image: ${name})`)].join("\n")),
    ...turn.items.map((item) => itemBlock(item, cwd)),
    turn.error ? `**Failed:** ${describeError(turn.error)}` : "",
    files && `Changed files:\n\n${files}`,
    ...checkpointWarnings(turn),
  ];
}

function itemBlock(item: Item, cwd: string): string {
  if (item.kind === "text") return item.parentId ? "" : item.text;
  if (item.kind === "steer") return quote(item.prompt.text);
  if (item.kind === "request" && item.request.kind === "plan") return item.request.markdown;
  const line = describeItem(item, cwd);
  return line && `- ${item.kind === "tool" ? code(line) : line}`;
}

function quote(text: string): string {
  return text.replace(/^/gm, "> ");
}

function code(text: string): string {
  const line = text.replace(/\s*\n\s*/g, " ");
  const longestRun = (line.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
  return longestRun === 0 ? `\`${line}\`` : ["`".repeat(longestRun + 1), line, "`".repeat(longestRun + 1)].join(" ");
}
