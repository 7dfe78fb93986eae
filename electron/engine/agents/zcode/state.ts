import { z } from "zod";
import type { SessionState } from "#shared/agents.ts";
import type { TurnError } from "#shared/timeline.ts";

// Readers for what ZCode reports about a session while it runs.

const sourceNames: Record<string, string> = {
  system_prompt: "System prompt",
  meta_user_context: "Instructions and context",
  system_tool_schemas: "Tools",
  mcp_tool_schemas: "MCP tools",
  tool_prompt: "Tool instructions",
};

function sourceName(source: string): string {
  return sourceNames[source] ?? source.charAt(0).toUpperCase() + source.slice(1).replaceAll("_", " ");
}

const tokens = z.number().default(0);
export const usage = z.object({
  inputTokens: tokens,
  outputTokens: tokens,
  cacheReadTokens: tokens,
  totalTokens: tokens,
});

export const modelAnswer = z.object({
  querySource: z.string().optional(),
  stopReason: z.string(),
  contextWindow: z.number().optional(),
  usage: usage.optional(),
  contextUsageBreakdown: z.array(z.object({ source: z.string(), chars: z.number() })).optional(),
});

/** ZCode leaves the breakdown out of some answers; the previous one stands then. */
export function toContext(
  answer: z.output<typeof modelAnswer>,
  previous: SessionState["context"],
): SessionState["context"] {
  if (!answer.usage?.totalTokens || !answer.contextWindow) return previous;
  const parts = answer.contextUsageBreakdown?.filter(({ chars }) => chars > 0);
  const total = parts?.reduce((sum, { chars }) => sum + chars, 0) ?? 0;
  const sources = parts?.map(({ source, chars }) => ({ name: sourceName(source), share: chars / total }));
  return {
    usedTokens: answer.usage.totalTokens,
    maxTokens: answer.contextWindow,
    sources: sources ?? previous?.sources ?? [],
  };
}

export type Task = z.output<typeof task>;
export const task = z.object({
  taskKind: z.string(),
  outputPath: z.string().default(""),
  toolCallId: z.string().default(""),
  taskId: z.string(),
  status: z.string(),
  description: z.string().optional(),
  command: z.string().optional(),
});

export function withTask(tasks: SessionState["tasks"], update: Task): SessionState["tasks"] {
  const { taskId: id, status, description, command } = update;
  if (status !== "running") return tasks.filter((one) => one.id !== id);
  return tasks.some((one) => one.id === id)
    ? tasks
    : [...tasks, { id, label: command ?? description ?? "Background task" }];
}

/** ZCode's own words for a refused key do not say what to do. */
export function withAdvice(message: string): string {
  return message.startsWith("Provider authentication failed") ? `${message} (Check the provider's API key.)` : message;
}

export const turnError = z
  .object({
    message: z.string(),
    detail: z.string().optional(),
    underlyingErrorMessage: z.string().optional(),
    attribution: z.object({ statusCode: z.number().nullish() }).optional(),
  })
  .transform(({ message, detail, underlyingErrorMessage, attribution }): TurnError => {
    // Old releases give the endpoint's words only after a line that describes the request.
    const cause = underlyingErrorMessage ?? /^provider=.*\n(.+)/m.exec(detail ?? "")?.[1];
    const full = cause && !message.includes(cause) ? `${message} ${cause}` : message;
    return { message: withAdvice(full), httpStatus: attribution?.statusCode ?? undefined };
  })
  .catch({ message: "ZCode gave no reason for the failure." });
