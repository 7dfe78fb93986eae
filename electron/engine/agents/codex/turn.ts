import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { Todo } from "#shared/agents.ts";
import { addUsage, type Answer, type Request, type TurnError, type Usage } from "#shared/timeline.ts";
import type { SessionOptions, TurnOptions } from "../agent.ts";
import { askUntil } from "../conversation.ts";
import { PendingSteers } from "../steers.ts";
import { codexError, type ThreadItem, threadItem, toError } from "./items.ts";
import { Rows } from "./rows.ts";

const delta = z.object({ itemId: z.string(), delta: z.string() });
const userMessage = z.object({ item: z.object({ type: z.literal("userMessage"), clientId: z.string() }) });
const todos = z.object({ plan: z.array(z.object({ step: z.string(), status: z.string() })) });
const todoStatuses: Record<string, Todo["status"]> = { inProgress: "active", completed: "done" };
const lifecycle = z.object({ turn: z.object({ id: z.string(), status: z.string(), error: codexError.nullish() }) });
const tokens = z.object({
  totalTokens: z.number(),
  inputTokens: z.number(),
  cachedInputTokens: z.number(),
  outputTokens: z.number(),
});
const tokenUsage = z.object({
  tokenUsage: z.object({ total: tokens, last: tokens, modelContextWindow: z.number().nullish() }),
});

/** What has been heard of one of Skein's turns, which may span several of Codex's and of its subagents'. */
export class Turn {
  readonly rows: Rows;
  readonly steers = new PendingSteers();
  readonly aborter = new AbortController();
  /** The id of Codex's running turn, by thread. */
  readonly running = new Map<string, string>();
  /** Questions that the model did not wait for, until the session takes them. */
  readonly questions: (Request & { kind: "questions" })[] = [];
  options: TurnOptions;
  /** How many things the turn still waits for, besides those that run. */
  holds = 0;
  lastTurnId: string | undefined;
  plan: string | undefined;
  usage: Usage | undefined;
  error: TurnError | undefined;
  interrupted = false;
  readonly #session: SessionOptions;
  readonly #totals: Map<string, number>;

  /** `totals` outlives the turn, and has the tokens that each thread last reported. */
  constructor(session: SessionOptions, options: TurnOptions, totals: Map<string, number>) {
    this.#totals = totals;
    this.#session = session;
    this.options = options;
    this.rows = new Rows(session);
  }

  ask(request: Request): Promise<Answer> {
    return askUntil(this.#session, request, this.aborter.signal);
  }

  hear(method: string, params: unknown, threadId: string, isSubagent: boolean): void {
    const subagent = isSubagent ? threadId : undefined;
    switch (method) {
      case "turn/started":
        this.running.set(threadId, lifecycle.parse(params).turn.id);
        return subagent ? this.rows.subagentStatus(subagent, "running") : undefined;
      case "turn/completed":
        this.running.delete(threadId);
        if (!subagent) this.steers.settleAll(false);
        return this.#completed(lifecycle.parse(params).turn, subagent);
      case "item/started":
      case "item/completed": {
        const clientId = userMessage.safeParse(params).data?.item.clientId;
        if (clientId) return this.steers.settle(clientId, true);
        const { data } = z.object({ item: threadItem }).safeParse(params);
        return data && this.#item(data.item, method === "item/completed", subagent);
      }
      case "item/commandExecution/outputDelta": {
        const { itemId, delta: text } = delta.parse(params);
        return this.rows.output(itemId, text);
      }
      case "error": {
        const { error, willRetry } = z.object({ error: codexError, willRetry: z.boolean() }).parse(params);
        return willRetry ? this.rows.retry(error, subagent) : undefined;
      }
      case "thread/tokenUsage/updated":
        return this.#count(tokenUsage.parse(params).tokenUsage, threadId, isSubagent);
      default:
        return subagent ? undefined : this.#hearOwn(method, params);
    }
  }

  #hearOwn(method: string, params: unknown): void {
    if (/^item\/(agentMessage\/delta|reasoning\/(summaryTextDelta|textDelta))$/.test(method)) {
      const { itemId, delta: text } = delta.parse(params);
      this.rows.delta(itemId, method.includes("reasoning") ? "reasoning" : "text", text);
    } else if (method === "turn/plan/updated") {
      const list = todos
        .parse(params)
        .plan.map(({ step, status }) => ({ text: step, status: todoStatuses[status] ?? "pending" }));
      this.#session.emit({ type: "state", state: { todos: list } });
    } else if (method === "warning") {
      const text = z.object({ message: z.string() }).parse(params).message;
      this.rows.show({ id: randomUUID(), kind: "notice", level: "warning", text });
    }
  }

  #item(item: ThreadItem, completed: boolean, subagent?: string): void {
    if (item.type === "plan") {
      if (completed && !subagent) this.plan = item.text.trim();
    } else if (item.type === "agentMessage" && item.questions?.length) {
      const questions = item.questions.map(({ title, options }) => ({
        text: title,
        multiSelect: false,
        options: (options ?? []).map((label) => ({ label })),
      }));
      if (completed) this.questions.push({ kind: "questions", questions });
    } else this.rows.item(item, completed, subagent);
  }

  #completed({ id, status, error }: z.infer<typeof lifecycle>["turn"], subagent?: string): void {
    if (subagent) {
      const shown = status === "completed" ? "done" : status === "interrupted" ? "stopped" : "failed";
      return this.rows.subagentStatus(subagent, shown, error?.message);
    }
    this.lastTurnId = id;
    this.interrupted ||= status === "interrupted";
    if (status === "failed") this.error = error ? toError(error) : { message: "Codex could not finish." };
  }

  #count(report: z.infer<typeof tokenUsage>["tokenUsage"], threadId: string, isSubagent: boolean): void {
    const { total, last, modelContextWindow } = report;
    const { inputTokens, cachedInputTokens: cachedTokens, outputTokens } = last;
    // Codex repeats its last report, as when a rate limit changes.
    if (this.#totals.get(threadId) !== total.totalTokens && this.running.has(threadId)) {
      this.usage = addUsage(this.usage, { inputTokens, cachedTokens, outputTokens });
    }
    this.#totals.set(threadId, total.totalTokens);
    if (isSubagent || !modelContextWindow) return;
    const context = { usedTokens: last.totalTokens, maxTokens: modelContextWindow, sources: [] };
    this.#session.emit({ type: "state", state: { context } });
  }
}
