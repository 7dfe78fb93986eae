import { Bot, FileText, Globe, type LucideIcon, Pencil, Plug, Search, SquareTerminal, Wrench } from "lucide-react";
import type { Item, ToolCall } from "#shared/timeline.ts";
import { plural } from "../format.ts";

export const toolIcons: Record<ToolCall["kind"], LucideIcon> = {
  read: FileText,
  edit: Pencil,
  command: SquareTerminal,
  search: Search,
  fetch: Globe,
  mcp: Plug,
  subagent: Bot,
  other: Wrench,
};

export function countLines(hunks: string): { additions: number; deletions: number } {
  return { additions: hunks.split("\n+").length - 1, deletions: hunks.split("\n-").length - 1 };
}

/** Such as "Read 2 files, ran 1 command". */
export function summarizeWork(items: Item[]): string {
  const calls = items.flatMap((item) => (item.kind === "tool" ? item.call : []));
  const count = (...kinds: ToolCall["kind"][]): number => calls.filter((call) => kinds.includes(call.kind)).length;
  const read = new Set(calls.flatMap((call) => (call.kind === "read" ? call.path : [])));
  const edited = new Set(calls.flatMap((call) => (call.kind === "edit" ? call.files.map((file) => file.path) : [])));
  const parts: [string, number, string, string?][] = [
    ["read", read.size, "file"],
    ["made", count("search"), "search", "searches"],
    ["fetched", count("fetch"), "page"],
    ["edited", edited.size, "file"],
    ["ran", count("command"), "command"],
    ["ran", count("subagent"), "subagent"],
    ["used", count("mcp", "other"), "tool"],
  ];
  const summary = parts
    .flatMap(([verb, ...amount]) => (amount[0] > 0 ? `${verb} ${plural(...amount)}` : []))
    .join(", ");
  return summary.charAt(0).toUpperCase() + summary.slice(1);
}
