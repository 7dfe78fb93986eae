import { z } from "zod";

export const prompt = z.strictObject({
  text: z.string(),
  images: z.array(z.strictObject({ id: z.string(), name: z.string(), mime: z.string() })),
});
export type PromptJson = z.infer<typeof prompt>;

const toolArguments = z.array(z.strictObject({ name: z.string(), value: z.string() }));

const toolCall = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("read"),
    path: z.string(),
    fromLine: z.number().optional(),
    toLine: z.number().optional(),
  }),
  z.strictObject({ kind: z.literal("edit"), files: z.array(z.strictObject({ path: z.string(), hunks: z.string() })) }),
  z.strictObject({ kind: z.literal("command"), command: z.string(), description: z.string().optional() }),
  z.strictObject({ kind: z.literal("search"), pattern: z.string(), path: z.string().optional() }),
  z.strictObject({ kind: z.literal("fetch"), target: z.string() }),
  z.strictObject({ kind: z.literal("mcp"), server: z.string(), tool: z.string(), args: toolArguments }),
  z.strictObject({ kind: z.literal("subagent"), description: z.string(), prompt: z.string() }),
  z.strictObject({ kind: z.literal("other"), name: z.string(), args: toolArguments }),
]);
export type ToolCallJson = z.infer<typeof toolCall>;

const question = z.strictObject({
  text: z.string(),
  header: z.string().optional(),
  multiSelect: z.boolean(),
  options: z.array(z.strictObject({ label: z.string(), description: z.string().optional() })),
});

const request = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("approval"), call: toolCall, grant: z.string().optional() }),
  z.strictObject({ kind: z.literal("questions"), questions: z.array(question) }),
  z.strictObject({ kind: z.literal("plan"), markdown: z.string() }),
]);
export type RequestJson = z.infer<typeof request>;

const answer = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("allow"), always: z.boolean().optional(), note: z.string().optional() }),
  z.strictObject({ kind: z.literal("deny"), reason: z.string().optional() }),
  z.strictObject({ kind: z.literal("answers"), answers: z.array(z.array(z.string())) }),
  z.strictObject({ kind: z.literal("withdrawn") }),
]);
export type AnswerJson = z.infer<typeof answer>;

/** The keys that a tool call and a run of the check command have in common. */
export const toolResult = z.strictObject({
  status: z.enum(["running", "done", "failed", "denied", "stopped"]),
  output: z.string(),
  exitCode: z.int().optional(),
  durationMs: z.number().optional(),
});
export type ToolResultJson = z.infer<typeof toolResult>;

const itemBase = z.strictObject({ id: z.string(), parentId: z.string().optional() });

export const item = z.discriminatedUnion("kind", [
  itemBase.extend({ kind: z.enum(["text", "reasoning"]), text: z.string() }),
  itemBase.extend({ kind: z.literal("steer"), prompt }),
  itemBase.extend({ kind: z.literal("tool"), call: toolCall, ...toolResult.shape }),
  itemBase.extend({ kind: z.literal("request"), request, answer: answer.optional() }),
  itemBase.extend({
    kind: z.literal("compaction"),
    status: z.enum(["running", "done", "failed"]),
    tokensBefore: z.number().optional(),
    tokensAfter: z.number().optional(),
  }),
  itemBase.extend({
    kind: z.literal("retry"),
    attempt: z.number(),
    maxAttempts: z.number().optional(),
    reason: z.string(),
    httpStatus: z.int().optional(),
  }),
  itemBase.extend({ kind: z.literal("notice"), level: z.enum(["info", "warning"]), text: z.string() }),
]);
export type ItemJson = z.infer<typeof item>;
