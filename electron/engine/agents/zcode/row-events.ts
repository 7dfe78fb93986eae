import { z } from "zod";

// The parts of ZCode's events that become rows.

export const streaming = z.object({
  kind: z.string(),
  assistantMessageId: z.string().default(""),
  delta: z.string().default(""),
  toolCallId: z.string().default(""),
  toolName: z.string().default(""),
  input: z.unknown().optional(),
});

const hunk = z.object({
  oldStart: z.number(),
  oldLines: z.number(),
  newStart: z.number(),
  newLines: z.number(),
  lines: z.array(z.string()),
});

export const toolResult = z.object({
  success: z.boolean().default(true),
  content: z.string().catch(""),
  display: z
    .object({ structuredPatch: z.array(hunk), truncated: z.boolean() })
    .partial()
    .optional(),
  perf: z
    .object({
      detail: z.object({ command: z.object({ exitCode: z.number().optional(), status: z.string().optional() }) }),
    })
    .optional()
    .catch(undefined),
});

export const toolUpdate = z.object({
  kind: z.string(),
  toolCallId: z.string().default(""),
  toolName: z.string().default(""),
  parentToolCallId: z.string().optional(),
  input: z.unknown().optional(),
  stdoutTail: z.string().default(""),
  stderrTail: z.string().default(""),
  duration: z.number().optional(),
  result: toolResult.optional(),
  error: z.object({ type: z.string().optional(), message: z.string() }).optional(),
});

export const resolution = z.object({ toolCallId: z.string(), decision: z.string(), reason: z.string().default("") });

export const recovery = z.object({
  assistantMessageId: z.string().default(""),
  discardedTextBytes: z.number().optional(),
  discardedToolCallIds: z.array(z.string()).default([]),
  message: z.string().optional(),
  retryNumber: z.number().optional(),
  maxRetries: z.number().optional(),
});

export const retry = z.object({
  attempt: z.number(),
  maxAttempts: z.number().optional(),
  message: z.string().default("The request failed."),
  statusCode: z.number().optional(),
});

export const compaction = z.object({
  operationId: z.string(),
  status: z.string(),
  preCompactTokenCount: z.number().optional(),
  postCompactTokenCount: z.number().optional(),
  truePostCompactTokenCount: z.number().optional(),
});
