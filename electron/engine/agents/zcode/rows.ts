import { z } from "zod";
import type { AgentEvent } from "#shared/events.ts";
import type { Item, ToolCall, ToolItem } from "#shared/timeline.ts";
import { formatHunks } from "../tool-calls.ts";
import type { Piece } from "./live-text.ts";
import { compaction, recovery, resolution, retry, streaming, type toolResult, toolUpdate } from "./row-events.ts";
import { todos } from "./snapshot.ts";
import type { Task } from "./state.ts";
import { createdFile, rowlessTools, savedReport, subagentReport, toCall } from "./tools.ts";

interface Tool {
  name: string;
  input: unknown;
  item: Item & ToolItem;
}

/** The message that is streaming. ZCode marks no start or end, so a change of kind begins a row. */
interface Draft {
  messageId: string;
  kind?: Piece["kind"];
  ids: string[];
  /** Lengths: what session events have brought, and what has been passed on from either source. */
  heard: Record<Piece["kind"], number>;
  shown: Record<Piece["kind"], number>;
}

const deltaKinds: Record<string, Piece["kind"]> = { text_delta: "text", reasoning_delta: "reasoning" };

function newDraft(messageId: string): Draft {
  return { messageId, ids: [], heard: { text: 0, reasoning: 0 }, shown: { text: 0, reasoning: 0 } };
}

/** Turns ZCode's events into the rows of one turn. */
export class Rows {
  /** The latest message with text, which is what a fork can start from. */
  lastAnswerId: string | undefined;
  readonly #cwd: string;
  readonly #emit: (event: AgentEvent) => void;
  /** The calls that have not ended. */
  readonly #tools = new Map<string, Tool>();
  #draft = newDraft("");
  #count = 0;

  constructor(cwd: string, emit: (event: AgentEvent) => void) {
    this.#cwd = cwd;
    this.#emit = emit;
  }

  take(type: string, payload: unknown): void {
    if (type === "model.streaming") this.#stream(streaming.parse(payload));
    else if (type === "tool.updated") this.#updateTool(toolUpdate.parse(payload));
    else if (type === "streamRecovery.updated") this.#recover(recovery.parse(payload));
    else if (type === "permission.resolved") {
      const { toolCallId, decision, reason } = resolution.parse(payload);
      if (decision === "deny") this.#change(toolCallId, { status: "denied", output: reason });
    }
  }

  /** Appends what is new of the piece to the row that is streaming. Only session events begin rows. */
  show({ messageId, kind, offset, text }: Piece): void {
    const { shown, ids } = this.#draft;
    if (messageId !== this.#draft.messageId || kind !== this.#draft.kind || offset > shown[kind]) return;
    const unseen = text.slice(shown[kind] - offset);
    shown[kind] += unseen.length;
    if (unseen) this.#emit({ type: "delta", id: ids.at(-1)!, kind, text: unseen });
  }

  notice(text: string, level: "info" | "warning" = "info"): void {
    this.#emit({ type: "item", item: { id: this.#newId(), kind: "notice", level, text } });
  }

  retry(payload: unknown): void {
    const { attempt, maxAttempts, message: reason, statusCode: httpStatus } = retry.parse(payload);
    this.#emit({ type: "item", item: { id: this.#newId(), kind: "retry", attempt, maxAttempts, reason, httpStatus } });
  }

  compaction(payload: unknown): void {
    const { operationId: id, status: reported, ...counts } = compaction.parse(payload);
    if (reported === "skipped") {
      this.#emit({ type: "item.removed", id });
      return this.notice("There is nothing to compact yet.");
    }
    const ended = reported === "completed" ? "done" : "failed";
    const status = reported === "started" || reported === "retrying" ? "running" : ended;
    const tokensAfter = counts.truePostCompactTokenCount ?? counts.postCompactTokenCount;
    const item = { id, kind: "compaction", status, tokensBefore: counts.preCompactTokenCount, tokensAfter } as const;
    this.#emit({ type: "item", item });
  }

  /** Keeps the diff that was put to the user, so that a refused edit shows it too. */
  preview(toolCallId: string, call: ToolCall): void {
    if (call.kind === "edit") this.#change(toolCallId, { call });
  }

  endSubagent({ toolCallId, status, outputPath }: Task): void {
    const unfinished = status === "failed" || status === "lost" ? "failed" : "stopped";
    this.#change(toolCallId, { status: status === "completed" ? "done" : unfinished, output: savedReport(outputPath) });
  }

  #newId(): string {
    return `row-${++this.#count}`;
  }

  #stream(event: z.output<typeof streaming>): void {
    const { assistantMessageId: messageId, delta: text } = event;
    if (event.kind === "tool_call") return this.#addTool(event.toolCallId, event.toolName, event.input);
    const kind = deltaKinds[event.kind];
    if (!kind || !text) return;
    if (this.#draft.messageId !== messageId) this.#draft = newDraft(messageId);
    if (this.#draft.kind !== kind) this.#draft.ids.push(this.#newId());
    this.#draft.kind = kind;
    if (kind === "text") this.lastAnswerId = messageId;
    this.show({ messageId, kind, offset: this.#draft.heard[kind], text });
    this.#draft.heard[kind] += text.length;
  }

  #addTool(id: string, name: string, input: unknown, parentId?: string): void {
    if (!parentId) this.#draft.kind = undefined;
    const item = {
      id,
      parentId,
      kind: "tool",
      call: toCall(name, input, this.#cwd),
      status: "running",
      output: "",
    } as const;
    this.#tools.set(id, { name, input, item });
    this.#change(id, {});
  }

  #change(id: string, change: Partial<ToolItem>): void {
    const tool = this.#tools.get(id);
    if (!tool) return;
    tool.item = { ...tool.item, ...change };
    if (tool.item.status !== "running") this.#tools.delete(id);
    if (!rowlessTools.has(tool.name)) this.#emit({ type: "item", item: tool.item });
  }

  #updateTool(update: z.output<typeof toolUpdate>): void {
    const { kind, toolCallId: id, result, error } = update;
    const tool = this.#tools.get(id);
    const durationMs = update.duration;
    if (!tool) {
      if (kind === "scheduled") this.#addTool(id, update.toolName, update.input, update.parentToolCallId);
    } else if (kind === "progress") {
      const output = update.stdoutTail + update.stderrTail;
      if (output !== tool.item.output) this.#change(id, { output });
    } else if (error) {
      const stopped = /cancel/i.test(error.type ?? "");
      this.#change(id, stopped ? { status: "stopped" } : { status: "failed", output: error.message, durationMs });
    } else if (result) {
      if (tool.item.call.kind === "subagent" && result.content.startsWith("Async agent launched")) return;
      this.#change(id, { ...this.#outcome(tool, result), durationMs });
      if (tool.name !== "TodoWrite" || tool.item.parentId || !result.success) return;
      this.#emit({ type: "state", state: z.object({ todos }).parse(tool.input) });
    }
  }

  #outcome({ item: { call }, input }: Tool, result: z.output<typeof toolResult>): Partial<ToolItem> {
    const command = result.perf?.detail.command;
    const exitCode = command?.exitCode;
    if (command?.status === "cancelled") return { status: "stopped", output: result.content };
    if (!result.success || exitCode || command?.status === "timed_out")
      return { status: "failed", output: result.content, exitCode };
    const file = call.kind === "edit" && call.files[0];
    if (call.kind === "subagent") return { status: "done", output: subagentReport(result.content) };
    if (!file) return { status: "done", output: result.content, exitCode };
    const { structuredPatch, truncated } = result.display ?? {};
    if (file.hunks && (truncated || !structuredPatch)) return { status: "done" };
    if (!structuredPatch) return { status: "done", call: createdFile(input, this.#cwd) ?? call };
    return {
      status: "done",
      call: { kind: "edit", files: [{ path: file.path, hunks: formatHunks(structuredPatch) }] },
    };
  }

  #recover(update: z.output<typeof recovery>): void {
    const { message, retryNumber, maxRetries } = update;
    if (message && retryNumber)
      this.retry({ attempt: retryNumber, maxAttempts: maxRetries && maxRetries + 1, message });
    if (update.discardedTextBytes === undefined) return;
    const texts = update.assistantMessageId === this.#draft.messageId ? this.#draft.ids : [];
    for (const id of [...texts, ...update.discardedToolCallIds]) {
      this.#tools.delete(id);
      this.#emit({ type: "item.removed", id });
    }
    this.#draft = newDraft("");
  }
}
