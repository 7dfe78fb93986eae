import { randomUUID } from "node:crypto";
import { limits } from "#shared/limits.ts";
import type { Item, ToolItem } from "#shared/timeline.ts";
import type { z } from "zod";
import type { SessionOptions } from "../agent.ts";
import { type codexError, type ThreadItem, toError, toTool } from "./items.ts";

type ToolRow = Item & ToolItem;

const outputDelayMs = 100;

/** Turns the items of Codex's thread, and of its subagents' threads, into the rows of one turn. */
export class Rows {
  readonly tools = new Map<string, ToolRow>();
  readonly #options: SessionOptions;
  /** Text that has begun and is not whole yet. */
  readonly #drafts = new Set<string>();
  readonly #outputTimers = new Map<string, NodeJS.Timeout>();

  constructor(options: SessionOptions) {
    this.#options = options;
  }

  /** `subagent` is the item's thread, unless that is the session's own. */
  item(item: ThreadItem, completed: boolean, subagent?: string): void {
    const { id } = item;
    const parentId = subagent && this.#subagentRow(subagent).id;
    const tool = toTool(item, this.#options.cwd, completed);
    if (tool) return this.#showTool({ ...tool, id, parentId });
    if (item.type === "contextCompaction") {
      this.show({ id, parentId, kind: "compaction", status: completed ? "done" : "running" });
    } else if (item.type === "subAgentActivity" && item.kind === "started") {
      this.#nameSubagent(item.agentThreadId, item.agentPath.replace(/.*\//, ""), "", parentId);
    } else if (item.type === "collabAgentToolCall" && item.tool === "spawnAgent") {
      for (const thread of item.receiverThreadIds) this.#nameSubagent(thread, "Subagent", item.prompt ?? "", parentId);
    } else if (completed && (item.type === "agentMessage" || item.type === "reasoning")) {
      this.#drafts.delete(id);
      const text = item.type === "reasoning" ? [...item.summary, ...item.content].join("\n\n") : item.text;
      if (!text.trim()) return;
      this.show({ id, parentId, kind: item.type === "reasoning" ? "reasoning" : "text", text });
      if (subagent && item.type === "agentMessage") this.#showTool({ ...this.#subagentRow(subagent), output: text });
    }
  }

  delta(id: string, kind: "text" | "reasoning", text: string): void {
    this.#drafts.add(id);
    this.#options.emit({ type: "delta", id, kind, text });
  }

  output(id: string, more: string): void {
    const row = this.tools.get(id);
    if (row?.status !== "running") return;
    row.output = (row.output + more).slice(-limits.toolOutputBytes);
    if (!this.#outputTimers.has(id))
      this.#outputTimers.set(
        id,
        setTimeout(() => this.#showTool(row), outputDelayMs),
      );
  }

  /** Codex asks for the whole answer again, so what it had of it goes. */
  retry(error: z.infer<typeof codexError>, subagent?: string): void {
    if (!subagent) {
      for (const id of this.#drafts) this.#options.emit({ type: "item.removed", id });
      this.#drafts.clear();
    }
    const [, attempt = 1, maxAttempts] = /(\d+)\/(\d+)/.exec(error.message) ?? [];
    this.show({
      id: randomUUID(),
      parentId: subagent && this.#subagentRow(subagent).id,
      kind: "retry",
      attempt: Number(attempt),
      maxAttempts: maxAttempts ? Number(maxAttempts) : undefined,
      reason: error.additionalDetails ?? error.message,
      httpStatus: toError(error).httpStatus,
    });
  }

  subagentStatus(thread: string, status: ToolItem["status"], failure?: string): void {
    const row = this.#subagentRow(thread);
    this.#showTool({ ...row, status, output: failure ?? row.output });
  }

  /** The commands that outlive the turn. */
  leaveInBackground(): { id: string; label: string }[] {
    return [...this.tools.values()].flatMap((row) => {
      if (row.status !== "running" || row.call.kind !== "command") return [];
      this.#showTool({ ...row, status: "done", output: `${row.output}\nStill running in the background.`.trimStart() });
      return { id: row.id, label: row.call.command };
    });
  }

  show(item: Item): void {
    this.#options.emit({ type: "item", item });
  }

  dispose(): void {
    for (const timer of this.#outputTimers.values()) clearTimeout(timer);
  }

  #showTool(row: ToolRow): void {
    clearTimeout(this.#outputTimers.get(row.id));
    this.#outputTimers.delete(row.id);
    this.tools.set(row.id, row);
    this.show({ ...row });
  }

  /** A subagent can be heard before it is announced, and can be one of an earlier turn's. */
  #subagentRow(thread: string): ToolRow {
    const call = { kind: "subagent", description: "Subagent", prompt: "" } as const;
    const row = this.tools.get(thread) ?? { id: thread, kind: "tool", call, status: "running", output: "" };
    if (!this.tools.has(thread)) this.#showTool(row);
    return row;
  }

  #nameSubagent(thread: string, description: string, prompt: string, parentId?: string): void {
    this.#showTool({ ...this.#subagentRow(thread), parentId, call: { kind: "subagent", description, prompt } });
  }
}
