import { z } from "zod";
import type { ToolCall } from "#shared/timeline.ts";
import type { SessionOptions } from "../agent.ts";
import { approvalNote } from "../conversation.ts";
import { previewCall } from "./tools.ts";

const identified = z.object({ requestId: z.string().default("") });
const permission = z.object({ toolCallId: z.string(), toolName: z.string(), input: z.unknown().optional() });

const question = z.object({
  question: z.string(),
  header: z.string().optional(),
  multiSelect: z.boolean().default(false),
  options: z.array(z.object({ label: z.string(), description: z.string().optional() })).default([]),
});

const userInput = z.object({
  questions: z.array(question).default([]),
  schema: z.object({ interaction: z.string().optional() }).optional(),
  input: z.object({ plan: z.string() }).catch({ plan: "" }),
});

/** Passes what ZCode asks on to the engine. */
export class Requests {
  readonly #options: SessionOptions;
  readonly #onPreview: (toolCallId: string, call: ToolCall) => void;
  readonly #submitSteer: (text: string) => Promise<unknown>;
  /** ZCode repeats a request until it has the answer, so an entry stays after that. */
  readonly #asked = new Map<string, { answer: Promise<object>; waiting: AbortController }>();

  constructor(
    options: SessionOptions,
    onPreview: (toolCallId: string, call: ToolCall) => void,
    submitSteer: (text: string) => Promise<unknown>,
  ) {
    this.#options = options;
    this.#onPreview = onPreview;
    this.#submitSteer = submitSteer;
  }

  answer(method: string, params: unknown, refuse: boolean): Promise<object> | object | undefined {
    const isPermission = method === "interaction/requestPermission";
    if (!isPermission && method !== "interaction/requestUserInput") return undefined;
    const refusal = isPermission ? { decision: "deny", reason: "The user stopped this." } : { action: "decline" };
    if (refuse) return refusal;
    const { requestId } = identified.parse(params);
    const known = this.#asked.get(requestId);
    if (known) return known.answer;
    const waiting = new AbortController();
    const asking = isPermission ? this.#approve(params, waiting.signal) : this.#consult(params, waiting.signal);
    const answer = asking.catch(() => refusal);
    this.#asked.set(requestId, { answer, waiting });
    return answer;
  }

  resolved(payload: unknown): void {
    this.#asked.get(identified.parse(payload).requestId)?.waiting.abort();
  }

  withdrawAll(): void {
    for (const { waiting } of this.#asked.values()) waiting.abort();
    this.#asked.clear();
  }

  async #approve(params: unknown, signal: AbortSignal): Promise<object> {
    const { toolCallId, toolName, input } = permission.parse(params);
    const call = await previewCall(toolName, input, this.#options.cwd);
    signal.throwIfAborted();
    this.#onPreview(toolCallId, call);
    const answer = await this.#options.ask({ kind: "approval", call }, signal);
    if (answer.kind === "allow") return { decision: "allow" };
    return { decision: "deny", reason: (answer.kind === "deny" && answer.reason) || "The user denied this." };
  }

  async #consult(params: unknown, signal: AbortSignal): Promise<object> {
    const { questions, schema, input } = userInput.parse(params);
    if (schema?.interaction === "plan_approval") {
      const answer = await this.#options.ask({ kind: "plan", markdown: input.plan }, signal);
      // An approval has no room for a note. A steer that is submitted first reaches the model in the same request.
      if (answer.kind === "allow" && answer.note) await this.#submitSteer(approvalNote(answer.note));
      if (answer.kind === "allow") return { action: "accept", content: { answer: "approve" } };
      if (answer.kind !== "deny" || !answer.reason?.trim()) return { action: "decline" };
      // Feedback travels in the same field as approval, so it must never be the bare word.
      return { action: "accept", content: { answer: `Change the plan: ${answer.reason}` } };
    }
    const asked = questions.map(({ question: text, ...rest }) => ({ text, ...rest }));
    const answer = await this.#options.ask({ kind: "questions", questions: asked }, signal);
    if (answer.kind !== "answers") return { action: "decline" };
    const answers = asked.map(({ text }, index) => [text, answer.answers[index]?.join(", ") ?? ""]);
    return { action: "accept", content: { answers: Object.fromEntries(answers) } };
  }
}
