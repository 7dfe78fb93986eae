import { z } from "zod";

const paths = z.array(z.string());

/** A thread's own changes: the diff from `baselineTree` to `tree`. */
export const workSchema = z.object({
  /** Null stands for the empty tree. */
  baseline: z.string().nullable(),
  baselineTree: z.string(),
  tree: z.string(),
  /** `tree` as a child of `baseline`. No ref keeps it. */
  commit: z.string(),
  paths,
  /** The files that an earlier merge left in conflict. */
  unresolvedPaths: paths,
});

export const mergeSchema = z.object({
  conflicts: paths,
  /** For a merge with the base: the result as a child of the base's tip. No ref keeps it. */
  commit: z.string().optional(),
});
