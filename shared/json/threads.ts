import { z } from "zod";
import { excludedPath, fileChange, fileStatus, paths } from "./changes.ts";
import { item, prompt } from "./items.ts";

const turnOutcome = z.enum(["completed", "failed", "interrupted"]);
const turnStatus = z.enum(["running", ...turnOutcome.options]);

const usage = z.strictObject({
  inputTokens: z.number(),
  cachedTokens: z.number(),
  outputTokens: z.number(),
  costUsd: z.number().optional(),
});
export type UsageJson = z.infer<typeof usage>;

export const thread = z.strictObject({
  id: z.string(),
  title: z.string(),
  agent: z.string(),
  status: z.enum(["idle", "running", "waiting", "archived"]),
  cwd: z.string(),
  branch: z.string().nullable(),
  lastOutcome: turnOutcome.nullable(),
});
export type ThreadJson = z.infer<typeof thread>;

export const losses = z.strictObject({
  ignoredFiles: z.array(z.strictObject({ path: z.string(), status: z.enum(["modified", "deleted"]) })),
  stashEntries: z.array(z.string()),
});
export type LossesJson = z.infer<typeof losses>;

const turnSummary = z.strictObject({
  turn: z.int(),
  text: z.string(),
  status: turnStatus,
  error: z.string().optional(),
  files: z.array(z.strictObject({ path: z.string(), status: fileStatus, oldPath: z.string().optional() })),
  uncovered: z.array(excludedPath).optional(),
  losses: losses.optional(),
  checkpointError: z.string().optional(),
  usage: usage.optional(),
});
export type TurnSummaryJson = z.infer<typeof turnSummary>;

export const transcript = thread.extend({ turns: z.array(turnSummary.extend({ prompt: z.string() })) });
export type TranscriptJson = z.infer<typeof transcript>;

export const turnResult = turnSummary.extend({
  type: z.literal("result"),
  thread: z.string(),
  agent: z.string(),
  cwd: z.string(),
  branch: z.string().nullable(),
});
export type TurnResultJson = z.infer<typeof turnResult>;

const turnHeader = z.strictObject({
  id: z.int(),
  number: z.int(),
  origin: z.enum(["user", "agent"]),
  prompt,
  agent: z.string(),
  model: z.string().nullable(),
  status: turnStatus,
  startedAt: z.number(),
  endedAt: z.number().optional(),
  error: z.strictObject({ message: z.string(), httpStatus: z.int().optional() }).optional(),
  usage: usage.optional(),
  before: z.string().optional(),
  after: z.string().optional(),
  checkpointError: z.string().optional(),
  pruned: z.boolean().optional(),
  imported: z.boolean().optional(),
  files: z.array(fileChange),
  uncovered: z.array(excludedPath),
  losses: losses.optional(),
});
export type TurnHeaderJson = z.infer<typeof turnHeader>;

const itemEventBase = z.strictObject({ thread: z.string(), turnId: z.int() });

export const turnEvent = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("turn"), thread: z.string(), turn: turnHeader }),
  itemEventBase.extend({ type: z.literal("item"), item }),
  itemEventBase.extend({
    type: z.literal("delta"),
    id: z.string(),
    kind: z.enum(["text", "reasoning"]),
    text: z.string(),
  }),
  itemEventBase.extend({ type: z.literal("item.removed"), id: z.string() }),
]);
export type TurnEventJson = z.infer<typeof turnEvent>;

export const deletePreview = z.strictObject({
  turns: z.int(),
  uncommittedFiles: paths,
  ignoredFiles: paths,
  unmergedCommits: z.array(z.string()),
  undoOnlyFiles: paths,
});
export type DeletePreviewJson = z.infer<typeof deletePreview>;
