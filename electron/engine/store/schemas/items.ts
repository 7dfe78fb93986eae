import { z } from "zod";
import type { Item } from "#shared/timeline.ts";
import { promptSchema } from "./common.ts";

const args = z.array(z.object({ name: z.string(), value: z.string() }));

const call = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("read"),
    path: z.string(),
    fromLine: z.number().optional(),
    toLine: z.number().optional(),
  }),
  z.object({ kind: z.literal("edit"), files: z.array(z.object({ path: z.string(), hunks: z.string() })) }),
  z.object({ kind: z.literal("command"), command: z.string(), description: z.string().optional() }),
  z.object({ kind: z.literal("search"), pattern: z.string(), path: z.string().optional() }),
  z.object({ kind: z.literal("fetch"), target: z.string() }),
  z.object({ kind: z.literal("mcp"), server: z.string(), tool: z.string(), args }),
  z.object({ kind: z.literal("subagent"), description: z.string(), prompt: z.string() }),
  z.object({ kind: z.literal("other"), name: z.string(), args }),
]);

const question = z.object({
  text: z.string(),
  header: z.string().optional(),
  multiSelect: z.boolean(),
  options: z.array(z.object({ label: z.string(), description: z.string().optional() })),
});

const request = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("approval"), call, grant: z.string().optional() }),
  z.object({ kind: z.literal("questions"), questions: z.array(question) }),
  z.object({ kind: z.literal("plan"), markdown: z.string() }),
]);

const answer = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("allow"), always: z.boolean().optional(), note: z.string().optional() }),
  z.object({ kind: z.literal("deny"), reason: z.string().optional() }),
  z.object({ kind: z.literal("answers"), answers: z.array(z.array(z.string())) }),
  z.object({ kind: z.literal("withdrawn") }),
]);

const base = z.object({ id: z.string(), parentId: z.string().optional() });

export const itemSchema = z.toZod<Item>()(
  z.discriminatedUnion("kind", [
    base.extend({ kind: z.enum(["text", "reasoning"]), text: z.string() }),
    base.extend({ kind: z.literal("steer"), prompt: promptSchema }),
    base.extend({
      kind: z.literal("tool"),
      call,
      status: z.enum(["running", "done", "failed", "denied", "stopped"]),
      output: z.string(),
      exitCode: z.number().optional(),
      durationMs: z.number().optional(),
    }),
    base.extend({ kind: z.literal("request"), request, answer: answer.optional() }),
    base.extend({
      kind: z.literal("compaction"),
      status: z.enum(["running", "done", "failed"]),
      tokensBefore: z.number().optional(),
      tokensAfter: z.number().optional(),
    }),
    base.extend({
      kind: z.literal("retry"),
      attempt: z.number(),
      maxAttempts: z.number().optional(),
      reason: z.string(),
      httpStatus: z.number().optional(),
    }),
    base.extend({ kind: z.literal("notice"), level: z.enum(["info", "warning"]), text: z.string() }),
  ]),
);
