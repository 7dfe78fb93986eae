import { randomUUID } from "node:crypto";
import type { Options } from "@anthropic-ai/claude-agent-sdk/core";
import { z } from "zod";
import { MemoryLost } from "../agent.ts";

const cursorSchema = z.object({
  /** Absent when there is nothing to remember, as after `/clear`. */
  session: z.uuid().optional(),
  /** The last message of a turn. Forks keep these ids. */
  at: z.uuid().optional(),
  model: z.string().optional(),
});

export type Cursor = z.infer<typeof cursorSchema>;

export function parseCursor(text: string): Cursor {
  try {
    return cursorSchema.parse(JSON.parse(text));
  } catch {
    throw new MemoryLost("Claude Code does not know this session.");
  }
}

/** Always a fork: rewinding in place would drop the later turns for good. */
export function resumeOptions({ session, at }: Cursor, fork: boolean): Omit<Options, "settings"> {
  if (!session) return {};
  return fork
    ? { resume: session, resumeSessionAt: at, forkSession: true, sessionId: randomUUID() }
    : { resume: session };
}
