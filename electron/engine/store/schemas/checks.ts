import { z } from "zod";

export const checkSchema = z.object({
  result: z.object({
    command: z.string(),
    status: z.enum(["running", "done", "failed", "denied", "stopped"]),
    output: z.string(),
    exitCode: z.number().optional(),
    durationMs: z.number().optional(),
  }),
  /** The tree that `result` belongs to. Null if the work changed while the command ran. */
  tree: z.string().nullable(),
  /** The files when it ended. */
  snapshot: z.string(),
});
