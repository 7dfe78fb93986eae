import { resolve } from "node:path";
import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import { z } from "zod";
import type { ToolCall } from "#shared/timeline.ts";
import { editedFile, toArguments } from "../tool-calls.ts";

// The protocol names a call's kind, but leaves its input and output to each agent. These are the usual spellings.

const text = z.string().optional().catch(undefined);
const usualInput = z.object({ command: text, description: text, pattern: text, query: text, url: text }).catch({});
const usualOutput = z.object({ exitCode: z.number() }).or(z.object({ metadata: z.object({ exit: z.number() }) }));

export function toCall({ kind, title, rawInput, locations, content }: ToolCallUpdate, cwd: string): ToolCall {
  const input = usualInput.parse(rawInput);
  const name = title || "Tool";
  const paths = (locations ?? []).map(({ path }) => resolve(cwd, path));
  const [path] = paths;
  if (kind === "execute") return { kind: "command", command: input.command ?? name, description: input.description };
  if (kind === "fetch") return { kind: "fetch", target: input.url ?? input.query ?? name };
  if (kind === "read" && path && paths.length === 1) return { kind: "read", path };
  if (kind === "search" && paths.length <= 1)
    return { kind: "search", pattern: input.pattern ?? input.query ?? name, path };
  if (kind === "edit" || kind === "delete" || kind === "move") {
    const diffs = (content ?? []).flatMap((part) =>
      part.type === "diff" ? editedFile(cwd, part.path, part.oldText ?? "", part.newText) : [],
    );
    const others = paths.filter((other) => !diffs.some((diff) => diff.path === other));
    return { kind: "edit", files: [...diffs, ...others.map((other) => ({ path: other, hunks: "" }))] };
  }
  return { kind: "other", name, args: toArguments(rawInput ?? {}) };
}

export function outputOf({ content }: ToolCallUpdate): string {
  return (content ?? [])
    .flatMap((part) => (part.type === "content" && part.content.type === "text" ? part.content.text : []))
    .join("\n");
}

export function exitCodeOf({ rawOutput }: ToolCallUpdate): number | undefined {
  const { data } = usualOutput.safeParse(rawOutput);
  return data && ("exitCode" in data ? data.exitCode : data.metadata.exit);
}
