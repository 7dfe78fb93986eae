import type { ToolCall } from "./timeline.ts";

/** A path inside `root` without that prefix. Any other path stays whole. */
export function shortPath(path: string, root: string): string {
  return path.startsWith(root) && /[/\\]/.test(path.charAt(root.length)) ? path.slice(root.length + 1) : path;
}

/** The parts of a call's one line. `root` is the folder that paths are shown relative to. */
export function describeCall(call: ToolCall, root: string): { verb: string; subject: string; note?: string } {
  switch (call.kind) {
    case "read": {
      const { fromLine, toLine } = call;
      const note = toLine ? `lines ${fromLine ?? 1}–${toLine}` : fromLine ? `from line ${fromLine}` : undefined;
      return { verb: "Read", subject: shortPath(call.path, root), note };
    }
    case "edit":
      return { verb: "Edit", subject: call.files.map((file) => shortPath(file.path, root)).join(", ") };
    case "command":
      return { verb: "Run", subject: call.command, note: call.description };
    case "search":
      return {
        verb: "Search",
        subject: call.pattern,
        note: call.path && call.path !== root ? `in ${shortPath(call.path, root)}` : undefined,
      };
    case "fetch":
      return { verb: "Fetch", subject: call.target };
    case "mcp":
      return { verb: call.server, subject: call.tool };
    case "subagent":
      return { verb: "Subagent", subject: "", note: call.description };
    case "other":
      return { verb: call.name, subject: call.args[0]?.value ?? "" };
  }
}
