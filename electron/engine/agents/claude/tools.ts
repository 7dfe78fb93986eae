import { readFile, stat } from "node:fs/promises";
import { relative, resolve, sep } from "node:path";
import { z } from "zod";
import type { Todo } from "#shared/agents.ts";
import type { Question, ToolCall, ToolItem } from "#shared/timeline.ts";
import { editedFile, formatHunks, readCall, toArguments } from "../tool-calls.ts";
import { configFolder } from "./program.ts";

// A tool's input is the model's own writing, so any field may be missing or of another type.
export type Input = Record<string, unknown>;
const text = (value: unknown): string => (typeof value === "string" ? value : "");
const count = (value: unknown): number | undefined => (typeof value === "number" && value > 0 ? value : undefined);

const previewLimitBytes = 4 * 1024 * 1024;

export function toCall(name: string, input: Input, cwd: string): ToolCall {
  const path = resolve(cwd, text(input.file_path ?? input.notebook_path ?? input.path));
  switch (name) {
    case "Read":
      return readCall(path, count(input.offset), count(input.limit));
    case "Write":
    case "Edit":
    case "NotebookEdit":
      return { kind: "edit", files: [{ path, hunks: "" }] };
    case "Bash":
    case "PowerShell":
    case "Monitor":
      if (!input.command) break;
      return { kind: "command", command: text(input.command), description: text(input.description) || undefined };
    case "Grep":
    case "Glob":
      return { kind: "search", pattern: text(input.pattern), path: input.path ? path : undefined };
    case "WebFetch":
    case "WebSearch":
      return { kind: "fetch", target: text(input.url ?? input.query) };
    case "Agent":
    case "Task":
      return { kind: "subagent", description: text(input.description), prompt: text(input.prompt) };
  }
  const [, server, tool] = /^mcp__(.+?)__(.+)$/.exec(name) ?? [];
  const args = toArguments(input);
  return server && tool ? { kind: "mcp", server, tool, args } : { kind: "other", name, args };
}

/** Claude Code writes its plans and its memory in its own folder without asking, in plan mode too. */
export function ownNote(call: ToolCall, env: Record<string, string>): "plan" | "memory" | undefined {
  const path = call.kind === "edit" && call.files[0]?.path;
  const within = path ? relative(configFolder(env), path).replaceAll(sep, "/") : "";
  if (within.startsWith("plans/")) return "plan";
  return /^projects\/[^/]+\/memory\//.test(within) ? "memory" : undefined;
}

async function currentText(path: string): Promise<string | undefined> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats) return "";
  if (!stats.isFile() || stats.size > previewLimitBytes) return undefined;
  // Claude Code matches an edit against the text with plain line ends.
  return readFile(path).then(
    (bytes) => new TextDecoder().decode(bytes).replaceAll("\r\n", "\n"),
    () => undefined,
  );
}

/** The call with the hunks of an edit that has not been made yet. */
export async function previewCall(name: string, input: Input, cwd: string): Promise<ToolCall> {
  const call = toCall(name, input, cwd);
  const path = call.kind === "edit" && call.files[0]?.path;
  if (!path) return call;
  const change = (before: string, after: string): ToolCall => ({
    kind: "edit",
    files: [editedFile(cwd, path, before, after)],
  });
  if (name === "NotebookEdit") return change("", text(input.new_source));
  const before = await currentText(path);
  if (name === "Write")
    return before === undefined ? call : change(before, text(input.content).replaceAll("\r\n", "\n"));
  const [from, to] = [text(input.old_string), text(input.new_string)];
  if (!from || !before?.includes(from)) return change(from, to);
  return change(before, input.replace_all ? before.replaceAll(from, () => to) : before.replace(from, () => to));
}

const hunkSchema = z.object({
  oldStart: z.number(),
  oldLines: z.number(),
  newStart: z.number(),
  newLines: z.number(),
  lines: z.array(z.string()),
});
const detailSchema = z
  .object({
    structuredPatch: z.array(hunkSchema),
    stdout: z.string(),
    stderr: z.string(),
    backgroundTaskId: z.string(),
    returnCodeInterpretation: z.string(),
    isAsync: z.boolean(),
    content: z.union([z.string(), z.array(z.object({ text: z.string().optional() }))]),
  })
  .partial()
  .catch({});

/** What a result changes in its row. `output` is written for the model; `rawDetail` is absent inside a subagent. */
export function toResult(call: ToolCall, output: string, failed: boolean, rawDetail: unknown): Partial<ToolItem> {
  if (failed) {
    const [prefix = "", code] = (call.kind === "command" && /^Exit code (\d+)\n?/.exec(output)) || [];
    const reason = output.slice(prefix.length).replaceAll(/<\/?tool_use_error>/g, "");
    return { status: "failed", output: reason, exitCode: code ? Number(code) : undefined };
  }
  const detail = detailSchema.parse(rawDetail);
  switch (call.kind) {
    case "edit": {
      const hunks = formatHunks(detail.structuredPatch ?? []);
      const files = call.files.map((file) => ({ ...file, hunks: hunks || file.hunks }));
      return { status: "done", call: { ...call, files } };
    }
    case "command": {
      if (detail.backgroundTaskId) return { status: "done", output: "Running in the background." };
      const printed = detail.stdout === undefined ? output : [detail.stdout, detail.stderr].filter(Boolean).join("\n");
      // A code such as grep's 1 counts as success, and Claude Code then says what it means but not what it was.
      return { status: "done", output: printed, exitCode: detail.returnCodeInterpretation ? undefined : 0 };
    }
    case "subagent":
      if (detail.isAsync) return {};
      return { status: "done", output: Array.isArray(detail.content) ? joinText(detail.content) : output };
    case "read":
      return { status: "done" };
    default:
      return { status: "done", output };
  }
}

export function joinText(blocks: object[]): string {
  return blocks.flatMap((block) => ("text" in block ? text(block.text) : [])).join("\n");
}

const todoStatus = { pending: "pending", in_progress: "active", completed: "done" } as const;
const todosSchema = z
  .array(z.object({ content: z.string(), status: z.enum(["pending", "in_progress", "completed"]) }))
  .catch([]);

export function toTodos(input: Input): Todo[] {
  return todosSchema.parse(input.todos).map(({ content, status }) => ({ text: content, status: todoStatus[status] }));
}

const questionsSchema = z.array(
  z.object({
    question: z.string(),
    header: z.string().optional(),
    multiSelect: z.boolean().default(false),
    options: z.array(z.object({ label: z.string(), description: z.string().optional() })).default([]),
  }),
);

export function toQuestions(input: Input): Question[] {
  return questionsSchema.parse(input.questions).map(({ question, ...rest }) => ({ text: question, ...rest }));
}
