import { z } from "zod";
import { modeSchema, outcomeSchema, usageSchema } from "./common.ts";

export const threadSchema = z.object({
  id: z.string(),
  projectId: z.string(),
  title: z.string(),
  /** The user or the agent has named it. */
  titled: z.boolean(),
  /** Created while a first prompt was typed, and not yet claimed by one. */
  spare: z.boolean(),
  agent: z.string(),
  model: z.string().nullable(),
  effort: z.string().nullable(),
  mode: modeSchema,
  /** The mode to which an approved plan leads. */
  modeAfterPlan: modeSchema.exclude(["plan"]),
  grants: z.array(z.string()),
  /** The root of its worktree, or of the checkout when it works in place. */
  root: z.string(),
  inPlace: z.boolean(),
  /** The worktree's state. `archiving` and `unarchiving` are stored first, so that recovery can finish them. */
  folder: z.enum(["unmade", "bare", "ready", "archiving", "archived", "unarchiving"]),
  /** The set-up script has yet to run in `root`. */
  needsSetup: z.boolean(),
  /** The end of the output of its last run, if that failed. */
  setupFailure: z.object({ exitCode: z.number().optional(), output: z.string() }).optional(),
  branch: z.string().nullable(),
  baseBranch: z.string().nullable(),
  /** Null in a repository that had no commit. */
  baseCommit: z.string().nullable(),
  port: z.number(),
  pinned: z.boolean(),
  unread: z.boolean(),
  lastOutcome: outcomeSchema.nullable(),
  updatedAt: z.number(),
  race: z.string().optional(),
  checkedAt: z.number().optional(),
  conflicts: z.array(z.object({ with: z.string(), files: z.array(z.string()) })).optional(),
  /** How to give the agent the conversation so far. */
  memory: z.object({
    resume: z.object({ cursor: z.string(), fork: z.boolean() }).nullable(),
    /** The first turn that the resumed session lacks. From there on the agent gets a digest. */
    digestFrom: z.number().nullable(),
  }),
  usage: usageSchema,
});
