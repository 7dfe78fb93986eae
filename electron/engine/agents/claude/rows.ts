import type { SDKAssistantMessage, SDKMessage, SDKPartialAssistantMessage } from "@anthropic-ai/claude-agent-sdk/core";
import type { AgentEvent } from "#shared/events.ts";
import type { Item } from "#shared/timeline.ts";
import type { Incoming } from "./launch.ts";
import { type Scene, ToolRows } from "./tool-rows.ts";
import { type Input, joinText } from "./tools.ts";

const taskStatus = { completed: "done", failed: "failed", stopped: "stopped" } as const;
const retryReasons: Record<string, string> = {
  authentication_failed: "The key or sign-in was refused",
  rate_limit: "The rate limit was reached",
  overloaded: "The model is overloaded",
  server_error: "The endpoint had an error",
};

/** Turns Claude Code's messages into the rows of one turn. */
export class Rows {
  readonly tools: ToolRows;
  #emit: (event: AgentEvent) => void;
  #count = 0;
  /** Streamed blocks that no whole message has confirmed yet, by their index. */
  #drafts = new Map<number, { id: string; kind: "text" | "reasoning" }>();
  #retryId: string | undefined;
  #compactionId: string | undefined;

  constructor(scene: Scene) {
    this.tools = new ToolRows(scene);
    this.#emit = scene.emit;
  }

  read(message: Incoming): void {
    if (message.type === "stream_event") return this.#stream(message);
    if (message.type === "assistant") return this.#assistant(message);
    if (message.type === "system") return this.#system(message);
    if (message.type === "conversation_reset") return this.#notice("info", "Claude Code has cleared its context.");
    if (message.type === "rate_limit_event" && message.rate_limit_info.status === "allowed_warning") {
      const text = "You are close to your plan's usage limit.";
      return this.#put({ id: "usage-limit", kind: "notice", level: "warning", text });
    }
    if (message.type !== "user" || typeof message.message.content === "string") return;
    for (const block of message.message.content) {
      if (block.type !== "tool_result") continue;
      const output = typeof block.content === "string" ? block.content : joinText(block.content ?? []);
      this.tools.finish(block.tool_use_id, output, block.is_error ?? false, message.tool_use_result);
    }
  }

  #stream({ event, parent_tool_use_id }: SDKPartialAssistantMessage): void {
    if (parent_tool_use_id) return;
    if (event.type === "message_start") return this.#dropDrafts();
    if (event.type !== "content_block_delta") return;
    const { delta, index } = event;
    const text = delta.type === "text_delta" ? delta.text : delta.type === "thinking_delta" ? delta.thinking : "";
    if (!text) return;
    let draft = this.#drafts.get(index);
    if (!draft) {
      draft = { id: this.#nextId(), kind: delta.type === "text_delta" ? "text" : "reasoning" };
      this.#drafts.set(index, draft);
    }
    this.#emit({ type: "delta", ...draft, text });
  }

  #assistant({ message, parent_tool_use_id, error }: SDKAssistantMessage): void {
    // The result repeats a failed request's message, and it is shown as the turn's error.
    if (error) return;
    const parentId = parent_tool_use_id ?? undefined;
    if (!parentId) this.#retryId = undefined;
    for (const block of message.content) {
      if (block.type === "tool_use") this.tools.add(block.id, block.name, (block.input ?? {}) as Input, parentId);
      const text = block.type === "text" ? block.text : block.type === "thinking" ? block.thinking : "";
      if (!text) continue;
      const kind = block.type === "text" ? "text" : "reasoning";
      const streamed = parentId ? undefined : [...this.#drafts].find(([, draft]) => draft.kind === kind);
      if (streamed) this.#drafts.delete(streamed[0]);
      this.#put({ id: streamed?.[1].id ?? this.#nextId(), parentId, kind, text });
    }
  }

  #system(message: SDKMessage & { type: "system" }): void {
    switch (message.subtype) {
      case "api_retry":
        this.#dropDrafts();
        return this.#put({
          id: (this.#retryId ??= this.#nextId()),
          kind: "retry",
          attempt: message.attempt,
          maxAttempts: message.max_retries,
          reason:
            retryReasons[message.error] ?? (message.error_status ? "The request failed" : "The connection failed"),
          httpStatus: message.error_status ?? undefined,
        });
      case "status":
        if (message.status === "compacting") {
          this.#put({ id: (this.#compactionId ??= this.#nextId()), kind: "compaction", status: "running" });
        } else if (message.compact_result === "failed") {
          this.#put({ id: this.#endCompaction(), kind: "compaction", status: "failed" });
        }
        return;
      case "compact_boundary": {
        const { pre_tokens: tokensBefore, post_tokens: tokensAfter } = message.compact_metadata;
        return this.#put({ id: this.#endCompaction(), kind: "compaction", status: "done", tokensBefore, tokensAfter });
      }
      case "task_notification": {
        const change = { status: taskStatus[message.status], output: message.summary };
        return this.tools.finishSubagent(message.tool_use_id ?? "", change);
      }
      case "permission_denied":
        return this.tools.update(message.tool_use_id, { status: "denied", output: message.message });
      case "local_command_output":
        return this.#put({ id: this.#nextId(), kind: "text", text: message.content });
      case "informational":
        if (message.level === "warning" || message.prevent_continuation) this.#notice("warning", message.content);
        return;
    }
    // Fallback is turned off, but a settings file can turn it on again.
    if (/^model(_refusal)?_fallback$/.test(message.subtype) && "fallback_model" in message) {
      this.#notice("warning", `Claude Code has switched to ${message.fallback_model}.`);
    }
  }

  #dropDrafts(): void {
    for (const { id } of this.#drafts.values()) this.#emit({ type: "item.removed", id });
    this.#drafts.clear();
  }

  #endCompaction(): string {
    const id = this.#compactionId ?? this.#nextId();
    this.#compactionId = undefined;
    return id;
  }

  #notice(level: "info" | "warning", text: string): void {
    this.#put({ id: this.#nextId(), kind: "notice", level, text });
  }

  #put(item: Item): void {
    this.#emit({ type: "item", item });
  }

  #nextId(): string {
    return `claude-${++this.#count}`;
  }
}
