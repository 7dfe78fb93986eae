import { resolve } from "node:path";
import { z } from "zod";
import type { ToolCall } from "#shared/timeline.ts";
import { readCall, toArguments } from "../../tool-calls.ts";

const text = z.string().catch("");
const count = z.number().optional().catch(undefined);
const toolInput = z.object({
  filePath: text,
  offset: count,
  limit: count,
  command: text,
  workdir: text,
  description: text,
  pattern: text,
  path: text,
  url: text,
  query: text,
  prompt: text,
});

/** Null for a tool that shows as something other than a row. */
export function toCall(tool: string, args: unknown, cwd: string, mcpServers: string[]): ToolCall | null {
  const input = toolInput.parse(args ?? {});
  const path = resolve(cwd, input.filePath);
  switch (tool) {
    case "todowrite":
    case "question":
      return null;
    case "read":
      return readCall(path, input.offset, input.limit);
    case "edit":
    case "write":
    case "apply_patch":
      return { kind: "edit", files: input.filePath ? [{ path, hunks: "" }] : [] };
    case "bash": {
      const folder = resolve(cwd, input.workdir);
      const command = folder === cwd ? input.command : `cd ${JSON.stringify(folder)} && ${input.command}`;
      return { kind: "command", command, description: input.description || undefined };
    }
    case "grep":
    case "glob":
      return { kind: "search", pattern: input.pattern, path: resolve(cwd, input.path) };
    case "webfetch":
    case "websearch":
      return { kind: "fetch", target: input.url || input.query };
    case "task":
      return { kind: "subagent", description: input.description, prompt: input.prompt };
  }
  const server = mcpServers.find((name) => tool.startsWith(`${name.replace(/[^\w-]/g, "_")}_`));
  const listed = toArguments(args ?? {});
  return server
    ? { kind: "mcp", server, tool: tool.slice(server.length + 1), args: listed }
    : { kind: "other", name: tool, args: listed };
}

const patchedFiles = z.object({
  files: z.array(z.object({ filePath: z.string(), movePath: z.string().optional(), patch: text })),
});
const editedFile = z.object({ filepath: z.string(), diff: text });
const hunksOf = (patch: string): string => /^@@.*/ms.exec(patch)?.[0] ?? "";

/** The diff that comes with a request to edit. A move also writes to where it leads. */
export function askedEdit(metadata: unknown, cwd: string): ToolCall {
  const [many, one] = [patchedFiles.safeParse(metadata).data, editedFile.safeParse(metadata).data];
  const changes = many?.files ?? (one ? [{ filePath: one.filepath, patch: one.diff, movePath: undefined }] : []);
  const files = changes.flatMap(({ filePath, movePath, patch }) => [
    ...(movePath ? [{ path: resolve(cwd, filePath), hunks: "" }] : []),
    { path: resolve(cwd, movePath ?? filePath), hunks: hunksOf(patch) },
  ]);
  return { kind: "edit", files };
}
