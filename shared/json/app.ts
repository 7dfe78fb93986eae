import { z } from "zod";

export const diagnostics = z.strictObject({
  /** The version of every `--json` format. It changes when a key is removed or changes its meaning. */
  jsonVersion: z.literal(1),
  engine: z.strictObject({ pid: z.int(), version: z.string(), home: z.string(), logFolder: z.string() }),
  git: z.string().nullable(),
  agents: z.array(
    z.strictObject({
      id: z.string(),
      version: z.string().nullable(),
      ready: z.boolean(),
      problem: z.string().nullable(),
      path: z.string().nullable(),
      models: z.array(z.string()),
    }),
  ),
});
export type DiagnosticsJson = z.infer<typeof diagnostics>;

export const importResult = z.strictObject({ imported: z.int(), updated: z.int(), skipped: z.int() });
export type ImportResultJson = z.infer<typeof importResult>;

export const searchHit = z.strictObject({ thread: z.string(), turn: z.int(), excerpt: z.string() });
export type SearchHitJson = z.infer<typeof searchHit>;
