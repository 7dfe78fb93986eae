import { z } from "zod";
import { diagnostics, importResult, searchHit } from "./app.ts";
import { fileChange, restorePreview, restoreRecord } from "./changes.ts";
import { checkResult, conflict, landingPreview, outcome, pullRequest, pushResult } from "./landing.ts";
import { deletePreview, losses, thread, transcript, turnEvent, turnResult } from "./threads.ts";

/**
 * The schema of one line of `--json` output, by command name.
 *
 * These formats are public, so nothing in this directory imports an internal type. `electron/cli/json/` maps internal
 * values to them key by key, and imports only their types, because loading zod would slow every start of the command.
 * The objects are strict so that a test fails when an internal key reaches the output.
 */
export const commandOutputSchemas: Record<string, z.ZodType> = {
  run: z.union([turnEvent, turnResult]),
  continue: z.union([turnEvent, turnResult]),
  list: z.array(thread),
  show: transcript,
  fork: transcript,
  stop: thread,
  archive: thread,
  unarchive: thread,
  rebuild: thread,
  delete: deletePreview,
  diff: z.array(fileChange),
  restore: z.union([restoreRecord, restorePreview]),
  revert: restoreRecord,
  import: importResult,
  search: z.array(searchHit),
  conflicts: z.array(conflict),
  check: checkResult,
  setup: checkResult,
  recover: losses,
  keep: z.strictObject({}),
  land: z.union([outcome, landingPreview]),
  commit: outcome,
  update: z.union([outcome, turnEvent]),
  push: pushResult,
  pr: pullRequest.nullable(),
  doctor: diagnostics,
  quit: z.never(),
};
