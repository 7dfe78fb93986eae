import { resolve } from "node:path";
import { structuredPatch, type StructuredPatchHunk } from "diff";
import type { Argument, ToolCall } from "#shared/timeline.ts";

// What adapters share when they turn an agent's tools into `ToolCall`s.

const diffTimeoutMs = 200;

export function formatHunks(hunks: StructuredPatchHunk[]): string {
  return hunks
    .map(
      (hunk) =>
        `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@\n${hunk.lines.join("\n")}\n`,
    )
    .join("");
}

export function editedFile(cwd: string, path: string, before: string, after: string): { path: string; hunks: string } {
  const patch = structuredPatch("", "", before, after, undefined, undefined, { context: 3, timeout: diffTimeoutMs });
  return { path: resolve(cwd, path), hunks: formatHunks(patch?.hunks ?? []) };
}

/** A read of `limit` lines from line `offset`. Either may be missing. */
export function readCall(path: string, offset?: number, limit?: number): ToolCall {
  const fromLine = offset || (limit ? 1 : undefined);
  return { kind: "read", path, fromLine, toLine: fromLine && limit ? fromLine + limit - 1 : undefined };
}

/** Flattens a tool's input, so that nobody has to read JSON. */
export function toArguments(input: unknown, name = ""): Argument[] {
  if (typeof input !== "object" || input === null) return [{ name, value: String(input) }];
  return Object.entries(input).flatMap(([key, value]) => toArguments(value, name ? `${name}.${key}` : key));
}
