import { z } from "zod";
import type { SessionState } from "#shared/agents.ts";
import type { TurnHeader } from "#shared/timeline.ts";
import { outcomeSchema, promptSchema, usageSchema } from "./common.ts";

const fileChange = z.object({
  path: z.string(),
  status: z.enum(["added", "modified", "deleted", "renamed"]),
  oldPath: z.string().optional(),
  additions: z.number(),
  deletions: z.number(),
  binary: z.boolean(),
  modes: z.object({ from: z.string(), to: z.string() }).optional(),
});

const excludedPath = z.object({
  path: z.string(),
  reason: z.enum(["too-large", "lfs", "nested-repository", "unreadable", "special"]),
});

const header = z.toZod<TurnHeader>()(
  z.object({
    id: z.number(),
    number: z.number(),
    origin: z.enum(["user", "agent"]),
    prompt: promptSchema,
    agent: z.string(),
    model: z.string().nullable(),
    status: z.enum(["running", ...outcomeSchema.options]),
    startedAt: z.number(),
    endedAt: z.number().optional(),
    error: z.object({ message: z.string(), httpStatus: z.number().optional() }).optional(),
    usage: usageSchema.optional(),
    before: z.string().optional(),
    after: z.string().optional(),
    checkpointError: z.string().optional(),
    pruned: z.boolean().optional(),
    imported: z.boolean().optional(),
    isUndelivered: z.boolean().optional(),
    files: z.array(fileChange),
    uncovered: z.array(excludedPath),
    losses: z
      .object({
        ignoredFiles: z.array(z.object({ path: z.string(), status: z.enum(["modified", "deleted"]) })),
        stashEntries: z.array(z.string()),
        areFilesRestored: z.boolean().optional(),
        isStashRestored: z.boolean().optional(),
      })
      .optional(),
  }),
);

const session = z.toZod<Pick<SessionState, "todos" | "goal" | "context">>()(
  z.object({
    todos: z.array(z.object({ text: z.string(), status: z.enum(["pending", "active", "done"]) })),
    goal: z.object({ text: z.string(), status: z.enum(["active", "paused", "done"]) }).nullable(),
    context: z
      .object({
        usedTokens: z.number(),
        maxTokens: z.number(),
        sources: z.array(z.object({ name: z.string(), share: z.number() })),
      })
      .nullable(),
  }),
);

/** A turn that has started. */
export const turnSchema = header.extend({
  parentId: z.number().nullable(),
  /** Copied from the thread that this one was forked from, where it ran. */
  inherited: z.boolean().optional(),
  /** For an imported turn, its identity in the agent's session. It changes if the turn grows. */
  source: z.string().optional(),
  /** Where the agent's session can be forked so that it ends with this turn. */
  rewindPoint: z.string().optional(),
  /** The last operation that put back the ignored files of `losses`. */
  recoveryId: z.number().optional(),
  /** As the turn left it, so that a restore brings it back too. */
  session: session.optional(),
});
