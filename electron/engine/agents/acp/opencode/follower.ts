import { randomUUID } from "node:crypto";
import { writeFile } from "atomically";
import { addUsage, type ToolCall } from "#shared/timeline.ts";
import { refusalNote } from "../../conversation.ts";
import { toArguments } from "../../tool-calls.ts";
import type { Joining } from "../dialect.ts";
import { toTodos } from "../state.ts";
import type { Interpreter, Turn } from "../turn.ts";
import type { Api } from "./api.ts";
import { askedEdit, toCall } from "./calls.ts";
import type { BusEvent, Part } from "./events.ts";

type Of<Type> = BusEvent & { type: Type };

const statuses = { pending: "pending", running: "in_progress", completed: "completed", error: "failed" } as const;

/**
 * Follows one session through the plugin's events. They run ahead of the protocol's, which stay the source of the
 * session's own text and rows. Subagents are heard only here: the protocol drops even their requests.
 */
export class Follower implements Interpreter {
  readonly cwd: string;
  readonly #api: Api;
  readonly #session: Joining;
  readonly #mcpServers: string[];
  /** The call that each subagent's session belongs to, once that is known. */
  readonly #subagents = new Map<string, string | undefined>();
  readonly #calls = new Map<string, ToolCall | null>();
  readonly #requests = new Map<string, Of<"permission.asked">>();
  readonly #refusals = new Map<string, string>();
  #turn: Turn | undefined;
  #title = "";
  #messageId = "";
  #compactionId = "";
  #retrying = false;

  constructor(api: Api, session: Joining, mcpServers: string[]) {
    this.#api = api;
    this.#session = session;
    this.#mcpServers = mcpServers;
    this.cwd = session.options.cwd;
  }

  callOf(id: string): ToolCall | null | undefined {
    return this.#calls.get(id);
  }

  askedOf(id: string): ToolCall | null | undefined {
    const [request, call] = [this.#requests.get(id), this.#calls.get(id)];
    if (request?.permission === "edit") return askedEdit(request.metadata, this.cwd);
    if (request?.permission === "doom_loop")
      return { kind: "other", name: "the same call again", args: toArguments(request.metadata) };
    // The request for the command or the edit itself follows.
    if (request?.permission === "external_directory" && (call?.kind === "command" || call?.kind === "edit"))
      return null;
    return call;
  }

  async refuse(id: string, reason?: string): Promise<void> {
    const request = this.#requests.get(id);
    if (request) await this.#reply(`/permission/${request.id}/reply`, { reply: "reject", message: reason });
    else if (reason) this.#refusals.set(id, refusalNote(reason));
  }

  hear(event: BusEvent): void {
    const isMine = (id: string): boolean => id === this.#session.id || this.#subagents.has(id);
    if (event.type === "session.created" && isMine(event.info.parentID))
      this.#subagents.set(event.sessionID, undefined);
    if (!isMine(event.sessionID)) return;
    const isOwn = event.sessionID === this.#session.id;
    if (event.type === "session.updated" && isOwn) return this.#retitle(event.info.title);
    const turn = this.#session.turn();
    if (!turn) return;
    if (turn !== this.#turn) for (const known of [this.#calls, this.#requests, this.#refusals]) known.clear();
    this.#turn = turn;
    const parentId = this.#subagents.get(event.sessionID);
    if (event.type === "tool.called") void this.#hearCall(turn, event, parentId);
    else if (event.type === "message.part.updated") this.#hearPart(turn, event.part, isOwn, parentId);
    else if (event.type === "question.asked") void this.#askQuestions(turn, event);
    else if (event.type === "permission.asked") {
      const toolCallId = event.tool?.callID ?? event.id;
      this.#requests.set(toolCallId, event);
      if (!isOwn) void this.#approve(turn, event, toolCallId, parentId);
    } else if (event.type === "session.status" && event.status.type === "retry") {
      turn.show({
        id: randomUUID(),
        parentId,
        kind: "retry",
        attempt: event.status.attempt,
        reason: event.status.message,
      });
      this.#retrying ||= isOwn;
    } else if (isOwn) this.#hearOwn(turn, event);
  }

  async #hearCall(
    turn: Turn,
    { callID, tool, args, verdictFile }: Of<"tool.called">,
    parentId?: string,
  ): Promise<void> {
    this.#calls.set(callID, toCall(tool, args, this.cwd, this.#mcpServers));
    if (!verdictFile) return;
    const allowed = await turn.approve({ toolCallId: callID }, parentId).catch(() => false);
    const verdict = allowed ? "" : (this.#refusals.get(callID) ?? "The user refused this call.");
    // Without it the call does not run, and waits for a stop.
    await writeFile(verdictFile, verdict, { fsync: false }).catch(() => {});
  }

  #hearOwn(turn: Turn, event: BusEvent): void {
    switch (event.type) {
      case "session.status":
        if (this.#retrying) turn.discard(this.#messageId);
        this.#retrying = false;
        return;
      case "session.error":
        turn.error = { message: event.error.data.message, httpStatus: event.error.data.statusCode };
        return;
      case "message.updated":
        if (event.info.id <= this.#messageId) return;
        this.#messageId = event.info.id;
        if (!event.info.summary) return;
        turn.hide(this.#messageId);
        this.#compactionId = this.#messageId;
        return turn.show({ id: this.#compactionId, kind: "compaction", status: "running" });
      case "session.compacted":
        return turn.show({ id: this.#compactionId, kind: "compaction", status: "done" });
      case "todo.updated":
        return this.#session.options.emit({ type: "state", state: { todos: toTodos(event.todos) } });
    }
  }

  #hearPart(turn: Turn, part: Part, isOwn: boolean, parentId?: string): void {
    if (part.type === "text") return turn.show({ id: part.id, parentId, kind: "text", text: part.text });
    if (part.type === "step-finish") return this.#finishStep(turn, part, isOwn);
    const { status, input, output, error, metadata } = part.state;
    if (metadata?.sessionId && !this.#subagents.get(metadata.sessionId)) {
      this.#subagents.set(metadata.sessionId, part.callID);
      // A command such as /review starts one with no call of the model's.
      this.#calls.set(part.callID, toCall("task", input, this.cwd, []));
      turn.tool({ toolCallId: part.callID, status: "in_progress" }, parentId);
    }
    if (isOwn || !this.#calls.has(part.callID)) return;
    const content = [
      { type: "content", content: { type: "text", text: error ?? output ?? metadata?.output ?? "" } } as const,
    ];
    turn.tool({ toolCallId: part.callID, status: statuses[status], content, rawOutput: { metadata } }, parentId);
  }

  #finishStep(turn: Turn, { tokens, cost, reason }: Part & { type: "step-finish" }, isOwn: boolean): void {
    turn.usage = addUsage(turn.usage, {
      inputTokens: tokens.input + tokens.cache.read + tokens.cache.write,
      cachedTokens: tokens.cache.read,
      outputTokens: tokens.output + tokens.reasoning,
      // Zero stands for a price that OpenCode does not know.
      costUsd: cost || undefined,
    });
    if (!isOwn) return;
    turn.error = reason === "length" ? { message: "The answer was cut off at the model's output limit." } : undefined;
    // OpenCode keeps what it has, and asks the model to go on.
    if (reason === "unknown")
      turn.show({ id: randomUUID(), kind: "retry", attempt: 1, reason: "The answer was cut off." });
  }

  #retitle(title: string): void {
    const { wantsTitle, emit } = this.#session.options;
    if (wantsTitle && title !== this.#title && !title.startsWith("New session - ")) emit({ type: "title", title });
    this.#title = title;
  }

  async #approve(
    turn: Turn,
    { id, permission }: Of<"permission.asked">,
    toolCallId: string,
    parentId?: string,
  ): Promise<void> {
    const allowed = await turn.approve({ toolCallId, title: permission }, parentId).catch(() => false);
    await this.#reply(`/permission/${id}/reply`, { reply: allowed ? "once" : "reject" });
  }

  async #askQuestions(turn: Turn, { id, questions }: Of<"question.asked">): Promise<void> {
    const asked = questions.map(({ question, multiple, ...rest }) => ({
      ...rest,
      text: question,
      multiSelect: multiple,
    }));
    const answer = await turn.ask({ kind: "questions", questions: asked }).catch(() => undefined);
    if (answer?.kind === "answers") await this.#reply(`/question/${id}/reply`, { answers: answer.answers });
    else await this.#reply(`/question/${id}/reject`, {});
  }

  /** It fails only if OpenCode no longer waits. */
  async #reply(path: string, body: object): Promise<void> {
    await this.#api.call("POST", path, this.cwd, body).catch(() => {});
  }
}
