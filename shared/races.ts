import type { Comparison } from "./changes.ts";
import type { ToolItem, TurnError, Usage } from "./timeline.ts";

/** A run of the project's check command. `done` means that it passed. */
export interface CheckResult extends Pick<ToolItem, "status" | "output" | "exitCode" | "durationMs"> {
  command: string;
}

/** How one thread of a race has done so far. */
export interface Entrant {
  thread: string;
  /** Null until its first turn has ended. */
  changes: Comparison | null;
  answer: string;
  error?: TurnError;
  durationMs: number;
  usage: Usage;
  check: CheckResult | null;
}

/** Work that would not merge. `b` is a thread's id, or the name of `a`'s base branch. */
export interface Conflict {
  a: string;
  b: string;
  files: string[];
}
