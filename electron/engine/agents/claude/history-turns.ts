import { z } from "zod";
import type { Todo } from "#shared/agents.ts";
import type { Item } from "#shared/timeline.ts";
import { addTokens, beginTurn, type PastSession, type PastTurn } from "../history.ts";
import { editedFile } from "../tool-calls.ts";
import type { Cursor } from "./cursor.ts";
import { rowless } from "./tool-rows.ts";
import { type Input, joinText, toCall, toQuestions, toResult, toTodos } from "./tools.ts";

const text = z.string().optional().catch(undefined);
const count = z.number().optional().catch(undefined);
const flag = z.boolean().optional().catch(undefined);

const block = z.object({
  type: z.string(),
  text,
  thinking: text,
  id: text,
  name: text,
  input: z.record(z.string(), z.unknown()).catch({}),
  tool_use_id: text,
  is_error: flag,
  content: z.union([z.string(), z.array(z.object({ text })).transform(joinText)]).catch(""),
});
const content = z.preprocess(
  (value) => (typeof value === "string" ? [{ type: "text", text: value }] : value),
  z.array(block),
);

const usage = z.object({
  input_tokens: z.number().catch(0),
  output_tokens: z.number().catch(0),
  cache_read_input_tokens: z.number().catch(0),
  cache_creation_input_tokens: z.number().catch(0),
});

/** One shape for every type of line, so that a type from a later release is passed over. */
export const entrySchema = z.object({
  type: z.string(),
  subtype: text,
  uuid: text,
  parentUuid: text,
  logicalParentUuid: text,
  timestamp: text.transform((time) => Date.parse(time ?? "") || 0),
  cwd: text,
  isSidechain: flag,
  isMeta: flag,
  isCompactSummary: flag,
  isApiErrorMessage: flag,
  apiErrorStatus: count,
  customTitle: text,
  aiTitle: text,
  summary: text,
  toolDenialKind: text,
  toolUseResult: z.unknown().optional(),
  compactMetadata: z.object({ trigger: text, preTokens: count, postTokens: count }).optional(),
  attachment: z.object({ type: text, commandMode: text, prompt: content.optional() }).optional().catch(undefined),
  message: z.object({ id: text, model: text, content, usage: usage.nullish() }).optional().catch(undefined),
});

export type Entry = z.output<typeof entrySchema>;
type Block = z.output<typeof block>;

const detailSchema = z
  .object({ answers: z.record(z.string(), z.string()), plan: z.string(), task: z.object({ id: z.string() }) })
  .partial()
  .catch({});

const tag = (source: string, name: string): string | undefined =>
  new RegExp(`<${name}>(.*?)</${name}>`, "s").exec(source)?.[1]?.trim();

function said(blocks: Block[]): string {
  const lines = blocks.map(({ type, text }) => (type === "image" ? "(Attached: an image)" : (text ?? "")));
  return lines.filter((line) => line && !/^<(system-reminder|ide_\w+)>/.test(line)).join("\n");
}

/** What the user typed. Claude Code stores much else as the user's messages too. */
export function promptOf({ type, message, isMeta, isCompactSummary }: Entry): string | undefined {
  if (type !== "user" || !message || isMeta || isCompactSummary) return undefined;
  if (message.content.some((block) => block.type === "tool_result")) return undefined;
  const words = said(message.content);
  if (words.startsWith("<command-")) return `${tag(words, "command-name")} ${tag(words, "command-args") ?? ""}`.trim();
  if (words.startsWith("<bash-input>")) return `! ${tag(words, "bash-input")}`;
  const isNote = /^(<(local-command-\w+|bash-std\w+|task-notification)>|\[Request interrupted by user)/.test(words);
  return isNote || !words ? undefined : words;
}

function startOf(entry: Entry, turn: PastTurn | undefined): Pick<PastTurn, "origin" | "prompt"> | undefined {
  // The command is stored after the compaction that it caused.
  if (entry.compactMetadata?.trigger === "manual") return { origin: "user", prompt: "/compact" };
  const prompt = promptOf(entry);
  if (prompt)
    return prompt.startsWith("/compact") && turn?.prompt === "/compact" ? undefined : { origin: "user", prompt };
  if (entry.type === "user" && said(entry.message?.content ?? []).startsWith("<task-notification>"))
    return { origin: "agent", prompt: "A background task ended" };
  const isWork = entry.type === "assistant" || entry.compactMetadata;
  return isWork && !turn ? { origin: "agent", prompt: "Continued from an earlier session" } : undefined;
}

/** `live` holds the ids of the entries and answers that count. */
export async function* toTurns(
  entries: AsyncIterable<Entry>,
  live: Set<string>,
  session: PastSession,
): AsyncGenerator<PastTurn> {
  let reader: TurnReader | undefined;
  const seen = new Set<string>();
  const tasks = new Map<string, Todo>();
  for await (const entry of entries) {
    const { uuid, message, timestamp } = entry;
    if (!uuid || seen.has(uuid)) continue;
    seen.add(uuid);
    // The results of calls that ran side by side lie off the branch.
    for (const block of message?.content ?? []) if (block.tool_use_id) reader?.finishCall(block, entry);
    if (!live.has(uuid) && !live.has(message?.id ?? "")) continue;
    const start = startOf(entry, reader?.turn);
    if (start) {
      if (reader) yield reader.finish();
      reader = new TurnReader(beginTurn({ ...start, id: uuid, startedAt: timestamp }, reader?.turn), session, tasks);
    }
    reader?.read(uuid, entry);
  }
  if (reader) yield reader.finish();
}

class TurnReader {
  readonly turn: PastTurn;
  readonly #session: PastSession;
  /** The session's todos by id, where it uses the tools that change one at a time. */
  readonly #tasks: Map<string, Todo>;
  readonly #calls = new Map<string, { name: string; input: Input; at: number; item?: Item }>();
  /** By answer, since each of its blocks repeats the count. */
  readonly #usage = new Map<string | undefined, z.output<typeof usage>>();

  constructor(turn: PastTurn, session: PastSession, tasks: Map<string, Todo>) {
    this.turn = turn;
    this.#session = session;
    this.#tasks = tasks;
    // A command need not reach the model.
    if (/^[/!]/.test(turn.prompt)) turn.status = "completed";
  }

  read(id: string, entry: Entry): void {
    const { turn } = this;
    const { type, message, attachment, compactMetadata: compaction } = entry;
    if (compaction) {
      const { preTokens: tokensBefore, postTokens: tokensAfter } = compaction;
      turn.items.push({ id, kind: "compaction", status: "done", tokensBefore, tokensAfter });
    } else if (attachment?.type === "queued_command" && attachment.commandMode === "prompt") {
      turn.items.push({ id, kind: "steer", prompt: { text: said(attachment.prompt ?? []), images: [] } });
    }
    if (!message) return;
    turn.endedAt = Math.max(turn.endedAt, entry.timestamp);
    turn.rewindPoint = JSON.stringify({ session: this.#session.id, at: id } satisfies Cursor);
    const words = said(message.content);
    if (type !== "assistant") {
      if (words.startsWith("[Request interrupted by user")) turn.status = "interrupted";
      const printed = /^<(local-command|bash)-stdout>/.test(words) && tag(words, "(?:local-command|bash)-stdout");
      if (printed && turn.prompt !== "/compact") turn.items.push({ id, kind: "text", text: printed });
    } else if (entry.isApiErrorMessage) {
      Object.assign(turn, { status: "failed", error: { message: words, httpStatus: entry.apiErrorStatus } });
    } else if (message.model !== "<synthetic>") {
      const calls = message.content.some((block) => block.type === "tool_use");
      Object.assign(turn, { status: calls ? "interrupted" : "completed", error: undefined, model: message.model });
      if (message.usage) this.#usage.set(message.id, message.usage);
      for (const [index, block] of message.content.entries()) this.#addBlock(`${id}/${index}`, block, entry.timestamp);
    }
  }

  finishCall({ tool_use_id = "", content: output, is_error: failed = false }: Block, entry: Entry): void {
    const call = this.#calls.get(tool_use_id);
    if (!call) return;
    const { name, input, item, at } = call;
    const { answers, plan, task } = detailSchema.parse(entry.toolUseResult);
    if (item?.kind === "tool") {
      Object.assign(item, toResult(item.call, output, failed, entry.toolUseResult));
      if (entry.toolDenialKind) item.status = "denied";
      else item.durationMs = Math.max(0, entry.timestamp - at);
      // A subagent in the background answers later, in a turn of its own.
      if (item.status === "running") item.status = "done";
    } else if (item?.kind === "request" && item.request.kind === "questions") {
      const given = item.request.questions.map(({ text }) => [answers?.[text] ?? ""]);
      item.answer = failed ? { kind: "deny" } : { kind: "answers", answers: given };
    } else if (item?.kind === "request" && item.request.kind === "plan") {
      item.request.markdown ||= plan ?? "";
      item.answer = { kind: failed ? "deny" : "allow" };
    }
    if (failed) return;
    if (name === "TodoWrite") this.turn.todos = toTodos(input);
    if (name === "TaskCreate" || name === "TaskUpdate") this.#changeTask(task?.id ?? String(input.taskId), input);
  }

  finish(): PastTurn {
    for (const used of this.#usage.values()) {
      const { cache_read_input_tokens: cachedTokens, output_tokens: outputTokens } = used;
      const inputTokens = used.input_tokens + cachedTokens + used.cache_creation_input_tokens;
      addTokens(this.turn, { inputTokens, cachedTokens, outputTokens });
    }
    return this.turn;
  }

  #addBlock(id: string, block: Block, at: number): void {
    const { type, name = "", input } = block;
    const text = block.text ?? block.thinking;
    if (text?.trim()) this.turn.items.push({ id, kind: type === "text" ? "text" : "reasoning", text });
    if (type !== "tool_use") return;
    const item = toItem(id, name, input, this.#session.folder);
    if (item) this.turn.items.push(item);
    this.#calls.set(block.id ?? "", { name, input, at, item });
  }

  #changeTask(id: string, { subject, status = "pending" }: Input): void {
    const [todo] = toTodos({ todos: [{ content: subject ?? this.#tasks.get(id)?.text, status }] });
    if (todo) this.#tasks.set(id, todo);
    else this.#tasks.delete(id);
    this.turn.todos = [...this.#tasks.values()];
  }
}

function toItem(id: string, name: string, input: Input, cwd: string): Item | undefined {
  if (name === "ExitPlanMode")
    return { id, kind: "request", request: { kind: "plan", markdown: text.parse(input.plan) ?? "" } };
  if (name === "AskUserQuestion") {
    try {
      return { id, kind: "request", request: { kind: "questions", questions: toQuestions(input) } };
    } catch {
      // Claude Code refused such a call too, so nobody was asked.
      return undefined;
    }
  }
  if (rowless.has(name) || /^Task(Create|Update|Get|List)$/.test(name)) return undefined;
  const call = toCall(name, input, cwd);
  // The result of a Write that creates its file has no diff.
  if (call.kind === "edit" && typeof input.content === "string")
    call.files = call.files.map(({ path }) => editedFile(cwd, path, "", input.content as string));
  return { id, kind: "tool", call, status: "running", output: "" };
}
