import { z } from "zod";
import type { Item, ToolItem } from "#shared/timeline.ts";
import { addTokens, beginTurn, type PastTurn } from "../history.ts";
import { formatHunks } from "../tool-calls.ts";
import { type Cursor, writeCursor } from "./memory.ts";
import { toolResult } from "./row-events.ts";
import { todos } from "./snapshot.ts";
import { turnError } from "./state.ts";
import { createdFile, rowlessTools, toCall } from "./tools.ts";

const text = z.string().optional();
const count = z.number().optional();

export const messageSchema = z
  .object({
    role: z.enum(["user", "assistant"]),
    time: z.object({ created: z.number(), completed: count }),
    anchor: z.object({ turnId: text }).optional(),
    semantics: z.object({ uiVisibility: text, kind: text }).optional(),
    visibility: text,
    // Old releases spell these with `ID`.
    providerId: text,
    providerID: text,
    modelId: text,
    modelID: text,
    finish: text,
    tokens: z.object({ input: count, output: count, cache: z.object({ read: count }).optional() }).optional(),
    error: z.object({ data: z.looseObject({ turnResult: text, code: z.unknown().optional() }).optional() }).optional(),
  })
  .transform((message) => {
    const hidden = (message.semantics?.uiVisibility ?? "visible") !== "visible" || message.visibility === "model-only";
    return { ...message, hidden };
  });

const toolState = z.object({
  status: z.string(),
  input: z.unknown().optional(),
  output: z.string().catch(""),
  error: z.string().catch(""),
  metadata: z.object({ display: toolResult.shape.display, providerIsError: z.boolean() }).partial().catch({}),
  time: z.object({ start: count, end: count }).optional(),
});

/** One shape for every type of part, so that a type from a later release is passed over. */
export const partSchema = z.object({
  type: z.string(),
  blockIndex: count,
  text: z.string().catch(""),
  synthetic: z.boolean().optional(),
  filename: text,
  tool: text,
  state: toolState.optional(),
  timelineStatus: text,
  trigger: text,
  preCompactTokenCount: count,
  postCompactTokenCount: count,
  truePostCompactTokenCount: count,
});

type Part = z.output<typeof partSchema>;
export type Message = z.output<typeof messageSchema> & { id: string; parts: Part[] };

const question = z.object({ question: z.string(), multiSelect: z.boolean().catch(false) });
const asked = z.object({ plan: text, questions: z.array(question).optional() }).catch({});

/** `cursor` names the session. */
export function* toTurns(messages: Iterable<Message>, cursor: Cursor): Generator<PastTurn> {
  let turn: PastTurn | undefined;
  let turnId: string | undefined;
  for (const message of messages) {
    const start = startOf(message, turnId);
    if (start || (!turn && isAnswer(message))) {
      if (turn) yield turn;
      const { origin = "agent", prompt = "ZCode went on by itself" } = start ?? {};
      const last = turn;
      turn = beginTurn({ id: message.id, origin, prompt, startedAt: message.time.created }, last);
      turnId = message.anchor?.turnId;
      // A compaction adds no answer to fork from, and the one before it still serves.
      if (message.role === "assistant" && !isAnswer(message))
        Object.assign(turn, { status: "completed", rewindPoint: last?.rewindPoint });
    }
    if (!turn || message.hidden) continue;
    if (message.role === "assistant") addAnswer(turn, message, cursor);
    else if (!start && promptOf(message))
      turn.items.push({ id: message.id, kind: "steer", prompt: { text: promptOf(message), images: [] } });
  }
  if (turn) yield turn;
}

function isAnswer({ role, hidden, semantics }: Message): boolean {
  return role === "assistant" && !hidden && semantics?.kind !== "timeline_event";
}

function promptOf({ parts }: Message): string {
  const lines = parts.map((part) => {
    if (part.type === "file") return `(Attached: ${part.filename ?? "a file"})`;
    return part.type === "text" && !part.synthetic ? part.text : "";
  });
  return lines.filter(Boolean).join("\n");
}

/** The turn that this message begins, if it does. A steering message has the id of the turn that it joined. */
function startOf(message: Message, turnId: string | undefined): Pick<PastTurn, "origin" | "prompt"> | undefined {
  const id = message.anchor?.turnId;
  if (message.parts.some((part) => part.type === "compaction" && part.trigger === "manual"))
    return { origin: "user", prompt: "/compact" };
  if (id !== undefined && id === turnId) return undefined;
  if (message.role === "user" && promptOf(message)) return { origin: "user", prompt: promptOf(message) };
  return id && isAnswer(message) ? { origin: "agent", prompt: "ZCode went on by itself" } : undefined;
}

function addAnswer(turn: PastTurn, message: Message, cursor: Cursor): void {
  // A tool that ran while the answer was still streaming is stored ahead of the words that led to it.
  const rank = (part: Part): number => part.blockIndex ?? { reasoning: -2, text: -1 }[part.type] ?? 0;
  for (const [index, part] of message.parts.toSorted((a, b) => rank(a) - rank(b)).entries()) {
    const item = toItem(part, `${message.id}/${index}`, cursor.cwd);
    if (item) turn.items.push(item);
    if (part.tool === "TodoWrite" && part.state?.status === "completed")
      turn.todos = z.object({ todos }).safeParse(part.state.input).data?.todos ?? turn.todos;
    if (item) turn.endedAt = message.time.completed ?? message.time.created;
  }
  if (!isAnswer(message)) return;
  const { tokens, error, finish, time } = message;
  const model = message.modelId ?? message.modelID;
  if (model) turn.model = `${message.providerId ?? message.providerID}/${model}`;
  const { input: inputTokens = 0, output: outputTokens = 0, cache } = tokens ?? {};
  addTokens(turn, { inputTokens, outputTokens, cachedTokens: cache?.read ?? 0 });
  const cancelled = error?.data?.turnResult === "cancelled" || /cancel/i.test(String(error?.data?.code));
  const unfinished = finish === "tool-calls" || (message.semantics !== undefined && time.completed === undefined);
  turn.status = error && !cancelled ? "failed" : cancelled || unfinished ? "interrupted" : "completed";
  turn.error = turn.status === "failed" ? turnError.parse(error?.data) : undefined;
  turn.endedAt = time.completed ?? time.created;
  const canFork = turn.status === "completed" && message.parts.some((part) => part.type === "text");
  turn.rewindPoint = canFork ? writeCursor({ ...cursor, messageId: message.id }) : undefined;
}

function toItem(part: Part, id: string, cwd: string): Item | undefined {
  const { type, text, tool, state } = part;
  if (type === "text" || type === "reasoning") return text.trim() ? { id, kind: type, text } : undefined;
  if (type === "compaction" && part.timelineStatus !== "skipped") {
    const status = (part.timelineStatus ?? "completed") === "completed" ? "done" : "failed";
    const tokensAfter = part.truePostCompactTokenCount ?? part.postCompactTokenCount;
    return { id, kind: "compaction", status, tokensBefore: part.preCompactTokenCount, tokensAfter };
  }
  if (!tool || !state) return undefined;
  if (!rowlessTools.has(tool)) return { id, ...toTool(tool, state, cwd) };
  const { plan, questions } = asked.parse(state.input);
  const answered = state.status === "completed";
  if (plan) {
    const answer = { kind: answered ? "allow" : "deny" } as const;
    return { id, kind: "request", request: { kind: "plan", markdown: plan }, answer };
  }
  if (!questions) return undefined;
  // The answers are stored only inside the sentence that the model was told.
  const answers = questions.map(({ question }) => [state.output.split(`"${question}"="`)[1]?.split(/"[,.] /)[0] ?? ""]);
  const list = questions.map(({ question: text, multiSelect }) => ({ text, multiSelect, options: [] }));
  const request = { kind: "questions", questions: list } as const;
  return { id, kind: "request", request, answer: answered ? { kind: "answers", answers } : { kind: "deny" } };
}

function toTool(name: string, state: z.output<typeof toolState>, cwd: string): ToolItem {
  const { status, input, output, metadata, time } = state;
  const call = toCall(name, input, cwd);
  const durationMs = time?.end && time.start ? time.end - time.start : undefined;
  const row = { kind: "tool", call, durationMs } as const;
  if (status !== "completed") return { ...row, status: status === "error" ? "failed" : "stopped", output: state.error };
  const [prefix = "", code] = (call.kind === "command" && /^Exit code (\d+)\n?/.exec(output)) || [];
  if (code || metadata.providerIsError)
    return { ...row, status: "failed", output: output.slice(prefix.length), exitCode: Number(code) || undefined };
  // What was read is most of a store, and only an old copy of the user's files.
  if (call.kind === "read") return { ...row, status: "done", output: "" };
  if (call.kind !== "edit") return { ...row, status: "done", output };
  const patch = metadata.display?.structuredPatch;
  const files = patch && call.files.map(({ path }) => ({ path, hunks: formatHunks(patch) }));
  const edit = files ? { ...call, files } : createdFile(input, cwd);
  return { ...row, status: "done", output: "", call: edit ?? call };
}
