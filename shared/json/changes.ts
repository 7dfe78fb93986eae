import { z } from "zod";

export const fileStatus = z.enum(["added", "modified", "deleted", "renamed"]);
export const paths = z.array(z.string());

export const fileChange = z.strictObject({
  path: z.string(),
  status: fileStatus,
  oldPath: z.string().optional(),
  additions: z.int(),
  deletions: z.int(),
  binary: z.boolean(),
  modes: z.strictObject({ from: z.string(), to: z.string() }).optional(),
});
export type FileChangeJson = z.infer<typeof fileChange>;

/** A path that a checkpoint does not hold. */
export const excludedPath = z.strictObject({
  path: z.string(),
  reason: z.enum(["too-large", "lfs", "nested-repository", "unreadable", "special"]),
});
export type ExcludedPathJson = z.infer<typeof excludedPath>;

export const restorePreview = z.strictObject({
  files: z.array(fileChange.extend({ changedByUser: z.boolean(), fromBase: z.boolean() })),
  leftAlone: z.array(excludedPath),
  keptForOthers: paths,
  turnsSetAside: z.int(),
  rebuildsMemory: z.boolean(),
});
export type RestorePreviewJson = z.infer<typeof restorePreview>;

export const restoreRecord = z.strictObject({
  id: z.int(),
  kind: z.enum(["restore", "revert", "undo", "redo"]),
  label: z.string(),
  at: z.number(),
  undone: z.boolean(),
  fileCount: z.int(),
  rebuildsMemory: z.boolean(),
});
export type RestoreRecordJson = z.infer<typeof restoreRecord>;
