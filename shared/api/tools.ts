import { oc, type } from "@orpc/contract";
import { z } from "zod";
import { limits } from "../limits.ts";
import type { Usage } from "../timeline.ts";
import { thread } from "./schemas.ts";

export interface TerminalOutput {
  text: string;
  /** Where to read from next. */
  end: number;
  /** What came between `from` and this text has left the scroll-back. */
  skipped: boolean;
  /** The size for which the text was written. */
  cols: number;
  rows: number;
}

const terminal = thread.extend({ terminal: z.string() });
const cells = z.int().min(1).max(2000);
const input = z.string().max(limits.terminalInputCharacters, "A terminal takes at most a million characters at once");

/** A thread's state lists its terminals. */
export const terminals = {
  /** Starts a shell, or the project's action of that name unless it is still running. Gives the terminal's id. */
  open: oc.input(thread.extend({ action: z.string().optional() })).output(type<string>()),
  /** Waits for output past `from`, or for none without it. Null once the terminal is closed. */
  read: oc.input(terminal.extend({ from: z.int().min(0).optional() })).output(type<TerminalOutput | null>()),
  write: oc.input(terminal.extend({ text: input })),
  resize: oc.input(terminal.extend({ cols: cells, rows: cells })),
  /** Returns once all that it started has ended. */
  close: oc.input(terminal),
};

/** A path is relative to the thread's folder, and must lie in its worktree. */
const file = thread.extend({ path: z.string().default(".") });

export const editor = {
  /** The program that would open files, if there is one. */
  find: oc.output(type<string | null>()),
  canOpen: oc.input(file).output(type<boolean>()),
  open: oc.input(file.extend({ line: z.int().min(0).optional() })),
};

export interface UsageDay {
  /** Local midnight. */
  start: number;
  models: (Usage & { agent: string; model: string | null; turns: number })[];
}

export const usage = {
  /** Oldest first, ending with today. */
  byDay: oc.input(z.object({ days: z.int().min(1).max(366) })).output(type<UsageDay[]>()),
};
