import { z } from "zod";
import type { ToolCall, ToolItem, TurnError } from "#shared/timeline.ts";
import { editedFile, toArguments } from "../tool-calls.ts";
import { commandCall } from "./commands.ts";

// Codex's items and errors, as far as Skein shows them.

const item = <Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type>; id: z.ZodString } & Shape> =>
  z.object({ type: z.literal(type), id: z.string(), ...shape });

const status = z.string();
const change = z.object({
  path: z.string(),
  kind: z.object({ type: z.string(), move_path: z.string().nullish() }),
  diff: z.string(),
});
const asyncQuestion = z.object({ title: z.string(), options: z.array(z.string()).nullish() });

export const threadItem = z.discriminatedUnion("type", [
  item("agentMessage", { text: z.string(), questions: z.array(asyncQuestion).nullish() }),
  item("reasoning", { summary: z.array(z.string()), content: z.array(z.string()) }),
  item("plan", { text: z.string() }),
  item("contextCompaction", {}),
  item("commandExecution", {
    status,
    command: z.string(),
    cwd: z.string(),
    aggregatedOutput: z.string().nullish(),
    exitCode: z.number().nullish(),
    durationMs: z.number().nullish(),
  }),
  item("fileChange", { status, changes: z.array(change) }),
  item("mcpToolCall", {
    status,
    server: z.string(),
    tool: z.string(),
    arguments: z.unknown(),
    result: z.object({ content: z.array(z.object({ text: z.string().optional() })) }).nullish(),
    error: z.object({ message: z.string() }).nullish(),
  }),
  item("webSearch", { query: z.string() }),
  item("imageView", { path: z.string() }),
  item("subAgentActivity", { kind: z.string(), agentThreadId: z.string(), agentPath: z.string() }),
  item("collabAgentToolCall", {
    tool: z.string(),
    receiverThreadIds: z.array(z.string()),
    prompt: z.string().nullish(),
  }),
]);

export type ThreadItem = z.infer<typeof threadItem>;

const statuses: Record<string, ToolItem["status"]> = { inProgress: "running", completed: "done", declined: "denied" };

export function toTool(item: ThreadItem, cwd: string, completed: boolean): ToolItem | undefined {
  const status = "status" in item ? (statuses[item.status] ?? "failed") : completed ? "done" : "running";
  const row = (call: ToolCall, output = ""): ToolItem => ({ kind: "tool", call, status, output });
  switch (item.type) {
    case "commandExecution":
      return {
        ...row(commandCall(item.command, item.cwd, cwd), item.aggregatedOutput ?? ""),
        exitCode: item.exitCode ?? undefined,
        durationMs: item.durationMs ?? undefined,
      };
    case "fileChange":
      return row({ kind: "edit", files: item.changes.flatMap((one) => changedFiles(one, cwd)) });
    case "mcpToolCall": {
      const call: ToolCall = {
        kind: "mcp",
        server: item.server,
        tool: item.tool,
        args: toArguments(item.arguments ?? {}),
      };
      if (item.error?.message.startsWith("user rejected")) return { ...row(call), status: "denied" };
      const output = item.error?.message ?? item.result?.content.flatMap(({ text }) => text ?? []).join("\n");
      return row(call, output);
    }
    case "webSearch":
      return row({ kind: "fetch", target: item.query });
    case "imageView":
      return row({ kind: "read", path: item.path });
    default:
      return undefined;
  }
}

/** `diff` is the whole text of a file that is added or deleted. A move also writes to where it leads. */
function changedFiles({ path, kind, diff }: z.infer<typeof change>, cwd: string): { path: string; hunks: string }[] {
  if (kind.type === "add") return [editedFile(cwd, path, "", diff)];
  if (kind.type === "delete") return [editedFile(cwd, path, diff, "")];
  if (!kind.move_path) return [{ path, hunks: diff }];
  return [
    { path, hunks: "" },
    { path: kind.move_path, hunks: diff.replace(/\n\nMoved to: .*$/, "") },
  ];
}

export const codexError = z.object({
  message: z.string(),
  codexErrorInfo: z.unknown(),
  additionalDetails: z.string().nullish(),
});

const withStatus = z.record(z.string(), z.object({ httpStatusCode: z.number() }));
const namedStatuses = new Map<unknown, number>([
  ["unauthorized", 401],
  ["internalServerError", 500],
]);

export function toError({ message, codexErrorInfo: info }: z.infer<typeof codexError>): TurnError {
  const [cause] = Object.values(withStatus.safeParse(info).data ?? {});
  return { message, httpStatus: cause?.httpStatusCode ?? namedStatuses.get(info) };
}
