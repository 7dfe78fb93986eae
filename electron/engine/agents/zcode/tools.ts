import { existsSync, readFileSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { z } from "zod";
import type { ToolCall } from "#shared/timeline.ts";
import { editedFile, readCall, toArguments } from "../tool-calls.ts";

const previewBytes = 8 * 2 ** 20;

const text = z.string().optional().catch(undefined);
const count = z.number().optional().catch(undefined);
const toolInput = z
  .object({
    file_path: text,
    offset: count,
    limit: count,
    content: text,
    old_string: text,
    new_string: text,
    replace_all: z.boolean().optional().catch(undefined),
    command: text,
    description: text,
    pattern: text,
    path: text,
    url: text,
    query: text,
    prompt: text,
  })
  .partial()
  .catch({});

/** These show as todos, questions and plans instead. */
export const rowlessTools = new Set(["TodoWrite", "TodoRead", "AskUserQuestion", "EnterPlanMode", "ExitPlanMode"]);

export function toCall(name: string, rawInput: unknown, cwd: string): ToolCall {
  const input = toolInput.parse(rawInput);
  const { file_path: file, command, description, pattern, offset, limit } = input;
  const target = input.url ?? input.query;
  if (name === "Read" && file) return readCall(resolve(cwd, file), offset, limit);
  if ((name === "Write" || name === "Edit") && file)
    return { kind: "edit", files: [{ path: resolve(cwd, file), hunks: "" }] };
  if (name === "Bash" && command) return { kind: "command", command, description };
  if ((name === "Grep" || name === "Glob") && pattern) {
    return { kind: "search", pattern, path: input.path && resolve(cwd, input.path) };
  }
  if ((name === "WebFetch" || name === "WebSearch") && target) return { kind: "fetch", target };
  if (name === "Agent" || name === "Task")
    return { kind: "subagent", description: description ?? "", prompt: input.prompt ?? "" };
  const args = toArguments(rawInput ?? {});
  const [, server, tool] = /^mcp__(.+?)__(.+)$/.exec(name) ?? [];
  return server && tool ? { kind: "mcp", server, tool, args } : { kind: "other", name, args };
}

/** A Write that creates its file, for which ZCode reports no diff. */
export function createdFile(rawInput: unknown, cwd: string): ToolCall | undefined {
  const { file_path: file, content } = toolInput.parse(rawInput);
  return file && content !== undefined ? { kind: "edit", files: [editedFile(cwd, file, "", content)] } : undefined;
}

async function readText(path: string): Promise<string> {
  const found = await stat(path).catch(() => undefined);
  if (!found?.isFile() || found.size > previewBytes) return "";
  // ZCode matches and writes text whatever its line endings are.
  return new TextDecoder().decode(await readFile(path).catch(() => undefined)).replaceAll("\r\n", "\n");
}

/** The call as it would turn out: an edit has its diff against the file as it is now. */
export async function previewCall(name: string, rawInput: unknown, cwd: string): Promise<ToolCall> {
  const call = toCall(name, rawInput, cwd);
  const path = call.kind === "edit" && call.files[0]?.path;
  if (!path) return call;
  const {
    content = "",
    old_string: from = "",
    new_string: to = "",
    replace_all: everywhere,
  } = toolInput.parse(rawInput);
  const before = await readText(path);
  const change = (old: string, changed: string): ToolCall => ({
    kind: "edit",
    files: [editedFile(cwd, path, old, changed)],
  });
  if (name === "Write") return change(before, content.replaceAll("\r\n", "\n"));
  if (!from || !before.includes(from)) return change(from, to);
  return change(before, everywhere ? before.replaceAll(from, () => to) : before.replace(from, () => to));
}

/** ZCode wraps a subagent's report in words meant for the model. */
export function subagentReport(content: string): string {
  const report = content.replace(/\nagentId: agent_.*\n<usage>[^<]*<\/usage>\s*$/, "");
  const [frame] = /^\[Subagent hand-back\].*\n/.exec(report) ?? [];
  return frame ? report.slice(frame.length).replace(/^ {2}/gm, "") : report;
}

/** A subagent that ended in the background has left its report in a file. */
export function savedReport(path: string): string {
  return existsSync(path) ? readFileSync(path, "utf8") : "";
}
