import { oc, type } from "@orpc/contract";
import { z } from "zod";
import type { CheckResult, Conflict, Entrant } from "../races.ts";
import type { ThreadSummary } from "../threads.ts";
import { options, project, prompt, thread } from "./schemas.ts";

const entrants = z
  .array(options.extend({ agent: z.string() }))
  .min(2)
  .max(8, "A race has at most 8 entrants");

export const races = {
  /** One prompt to each entrant, in worktrees from one commit. Either all of them start or none does. */
  create: oc.input(project.extend({ base: z.string().optional(), prompt, entrants })).output(type<ThreadSummary[]>()),
  entrant: oc.input(thread).output(type<Entrant>()),
  /** Runs the project's check command in the thread's folder. Null if there is none. */
  check: oc.input(thread).output(type<CheckResult | null>()),
  /** Stops and archives the thread's rivals. */
  keep: oc.input(thread),
  /** Which of the project's threads would not merge. `rescan` reads every folder, and not just the last checkpoints. */
  conflicts: oc.input(project.extend({ rescan: z.boolean().default(false) })).output(type<Conflict[]>()),
};
