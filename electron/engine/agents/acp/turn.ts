import { randomUUID } from "node:crypto";
import type * as acp from "@agentclientprotocol/sdk";
import type { Answer, Item, Request, ToolCall, ToolItem, TurnError, Usage } from "#shared/timeline.ts";
import type { SessionOptions } from "../agent.ts";
import { askUntil } from "../conversation.ts";
import { exitCodeOf, outputOf, toCall } from "./calls.ts";

/** Knows an agent's calls better than the protocol tells them. */
export interface Interpreter {
  /** Null for a call that gets no row, and undefined for one that is not known. */
  callOf(toolCallId: string): ToolCall | null | undefined;
  /** What the call's open request is about. Null if it needs no approval. */
  askedOf(toolCallId: string): ToolCall | null | undefined;
  /** Refuses the open request in a way that takes the reason to the model. */
  refuse(toolCallId: string, reason?: string): Promise<void>;
}

interface Tool {
  known: acp.ToolCallUpdate;
  parentId?: string;
  startedAt: number;
  /** What was asked about, which has the diff that later updates may lack. */
  asked?: ToolCall;
  denied?: boolean;
  ended: AbortController;
}

const planPattern = /<proposed_plan>(.*)<\/proposed_plan>/s;
export const planInstruction =
  "You are in plan mode: change nothing. Once your plan is ready, end your answer with it, in Markdown, between <proposed_plan> and </proposed_plan>. The user is then asked to approve it.";

/** The rows and requests of one of Skein's turns, which may span several prompts. */
export class Turn {
  readonly aborter = new AbortController();
  /** Why calls were refused, until the model is told. */
  readonly reasons = new Set<string>();
  usage: Usage | undefined;
  error: TurnError | undefined;
  planning: boolean;
  /** The note of an approval that could not carry it, until it is sent. */
  planNote: string | undefined;
  readonly #options: SessionOptions;
  readonly #interpreter: Interpreter | undefined;
  readonly #tools = new Map<string, Tool>();
  readonly #hiddenMessages = new Set<string>();
  #nextTool = Promise.withResolvers<void>();
  #words: { id: string; kind: "text" | "reasoning"; messageId?: string | null; text: string } | undefined;

  constructor(options: SessionOptions, planning: boolean, interpreter?: Interpreter) {
    this.#options = options;
    this.#interpreter = interpreter;
    this.planning = planning;
  }

  get stopped(): boolean {
    return this.aborter.signal.aborted;
  }

  /** Settles as soon as a tool call is under way. */
  toolRuns(): Promise<void> {
    return this.#tools.values().some(({ ended }) => !ended.signal.aborted) ? Promise.resolve() : this.#nextTool.promise;
  }

  hear(update: acp.SessionUpdate): void {
    if (update.sessionUpdate === "agent_message_chunk") this.#say("text", update);
    else if (update.sessionUpdate === "agent_thought_chunk") this.#say("reasoning", update);
    else if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update") this.tool(update);
    else if (update.sessionUpdate === "notice") {
      this.show({
        id: randomUUID(),
        kind: "notice",
        level: update.severity === "info" ? "info" : "warning",
        text: update.title,
      });
    }
  }

  show(item: Item): void {
    this.#options.emit({ type: "item", item });
  }

  ask(request: Request, signal?: AbortSignal): Promise<Answer> {
    return askUntil(
      this.#options,
      request,
      signal ? AbortSignal.any([this.aborter.signal, signal]) : this.aborter.signal,
    );
  }

  /** An update has only what changed. */
  tool(update: acp.ToolCallUpdate, parentId?: string): void {
    const tool = this.#track(update.toolCallId, parentId);
    if (tool.ended.signal.aborted) return;
    Object.assign(tool.known, Object.fromEntries(Object.entries(update).filter(([, value]) => value != null)));
    if (update.status === "completed" || update.status === "failed") tool.ended.abort();
    // A call is announced before its input is there.
    if (update.status !== "pending") this.#showTool(tool);
  }

  async approve(about: acp.ToolCallUpdate, parentId?: string): Promise<boolean> {
    const id = about.toolCallId;
    const tool = this.#track(id, parentId);
    if (about.kind === "switch_mode" && this.planning) return this.#reviewPlan(about, tool);
    const interpreted = this.#interpreter?.askedOf(id);
    if (interpreted === null) return true;
    const call = (tool.asked = interpreted ?? toCall({ ...tool.known, ...about }, this.#options.cwd));
    this.#showTool(tool);
    const answer = await this.ask({ kind: "approval", call }, tool.ended.signal);
    tool.startedAt = Date.now();
    if (answer.kind !== "deny" || this.stopped || tool.ended.signal.aborted) return answer.kind === "allow";
    tool.denied = true;
    this.#showTool(tool);
    if (this.#interpreter) await this.#interpreter.refuse(id, answer.reason);
    else if (answer.reason) this.reasons.add(answer.reason);
    return false;
  }

  /** Takes back the text of a message that the agent asks the model for again. */
  discard(messageId: string): void {
    if (this.#words?.messageId !== messageId) return;
    this.#options.emit({ type: "item.removed", id: this.#words.id });
    this.#words = undefined;
  }

  hide(messageId: string): void {
    this.#hiddenMessages.add(messageId);
  }

  /** Moves the plan, if the answer ended with one, out of its text. */
  takePlan(): string | undefined {
    const words = this.#words;
    this.#words = undefined;
    const plan = this.planning && words?.kind === "text" && planPattern.exec(words.text)?.[1]?.trim();
    if (!plan) return undefined;
    const text = words.text.replace(planPattern, "").trim();
    if (text) this.show({ id: words.id, kind: "text", text });
    else this.#options.emit({ type: "item.removed", id: words.id });
    return plan;
  }

  async #reviewPlan(about: acp.ToolCallUpdate, tool: Tool): Promise<boolean> {
    const answer = await this.ask({
      kind: "plan",
      markdown: outputOf({ ...tool.known, ...about }) || (about.title ?? ""),
    });
    if (answer.kind === "deny" && answer.reason) this.reasons.add(answer.reason);
    if (answer.kind === "allow") this.planNote = answer.note;
    this.planning = answer.kind !== "allow";
    return !this.planning;
  }

  #say(kind: "text" | "reasoning", { content, messageId }: acp.ContentChunk): void {
    if (content.type !== "text" || this.#hiddenMessages.has(messageId ?? "")) return;
    if (this.#words?.kind !== kind || this.#words.messageId !== messageId) {
      this.#words = { id: randomUUID(), kind, messageId, text: "" };
    }
    if (this.planning) this.#words.text += content.text;
    this.#options.emit({ type: "delta", id: this.#words.id, kind, text: content.text });
  }

  #track(toolCallId: string, parentId?: string): Tool {
    const tool = this.#tools.get(toolCallId) ?? {
      known: { toolCallId },
      parentId,
      startedAt: Date.now(),
      ended: new AbortController(),
    };
    if (this.#tools.has(toolCallId)) return tool;
    this.#tools.set(toolCallId, tool);
    if (!parentId) this.#words = undefined;
    this.#nextTool.resolve();
    this.#nextTool = Promise.withResolvers();
    return tool;
  }

  #showTool(tool: Tool): void {
    const { known, parentId, asked } = tool;
    const interpreted = this.#interpreter?.callOf(known.toolCallId);
    if (interpreted === null) return;
    const call = asked?.kind === "edit" ? asked : (interpreted ?? asked ?? toCall(known, this.#options.cwd));
    const status = this.#statusOf(tool);
    const durationMs =
      call.kind === "command" && tool.ended.signal.aborted && !tool.denied ? Date.now() - tool.startedAt : undefined;
    const output = tool.denied ? "" : outputOf(known);
    this.show({
      id: known.toolCallId,
      parentId,
      kind: "tool",
      call,
      status,
      output,
      exitCode: exitCodeOf(known),
      durationMs,
    });
  }

  #statusOf({ known, denied, ended }: Tool): ToolItem["status"] {
    if (denied) return "denied";
    if (!ended.signal.aborted) return "running";
    // A command that was cancelled may be reported as completed.
    if (this.stopped) return "stopped";
    return known.status === "failed" || exitCodeOf(known) ? "failed" : "done";
  }
}
