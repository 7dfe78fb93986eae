import { z } from "zod";
import { fileChange, paths } from "./changes.ts";
import { toolResult } from "./items.ts";

export const checkResult = toolResult.extend({ command: z.string() });
export type CheckResultJson = z.infer<typeof checkResult>;

export const landingPreview = z.strictObject({
  thread: z.string(),
  base: z.string().nullable(),
  problem: z.string().nullable(),
  files: z.array(fileChange),
  conflicts: paths,
  inTheWay: paths,
  commits: z.int(),
  behind: z.int(),
  hasUncommitted: z.boolean(),
  remote: z.string().nullable(),
  unpushed: z.int().nullable(),
  check: z.strictObject({ command: z.string(), trusted: z.boolean(), result: checkResult.nullable() }).nullable(),
  lastLanding: z
    .strictObject({ branch: z.string(), commit: z.string(), undoMethod: z.enum(["reset", "revert"]) })
    .nullable(),
  excludedPaths: paths,
  squashOnly: z.boolean(),
});
export type LandingPreviewJson = z.infer<typeof landingPreview>;

const outcomeBase = z.strictObject({ thread: z.string(), branch: z.string() });

export const outcome = z.discriminatedUnion("kind", [
  outcomeBase.extend({ kind: z.enum(["landed", "updated", "committed"]), commit: z.string() }),
  outcomeBase.extend({ kind: z.literal("undone"), commit: z.string().nullable(), method: z.enum(["reset", "revert"]) }),
  outcomeBase.extend({ kind: z.enum(["nothing", "resolved"]) }),
  outcomeBase.extend({ kind: z.literal("conflict"), files: paths }),
  outcomeBase.extend({ kind: z.literal("check-failed"), check: checkResult }),
]);
export type OutcomeJson = z.infer<typeof outcome>;

export const pushResult = z.strictObject({ remote: z.string(), branch: z.string() });
export type PushResultJson = z.infer<typeof pushResult>;

export const pullRequest = z.strictObject({
  number: z.int(),
  url: z.string(),
  title: z.string(),
  state: z.enum(["open", "draft", "merged", "closed"]),
  checks: z.array(
    z.strictObject({
      name: z.string(),
      state: z.enum(["passed", "failed", "pending", "skipped"]),
      url: z.string().nullable(),
    }),
  ),
});
export type PullRequestJson = z.infer<typeof pullRequest>;

export const conflict = z.strictObject({ a: z.string(), b: z.string(), files: paths });
export type ConflictJson = z.infer<typeof conflict>;
