import { readFile } from "node:fs/promises";
import * as acp from "@agentclientprotocol/sdk";
import type { Model, SlashCommand } from "#shared/agents.ts";
import { messageOf } from "#shared/errors.ts";
import { type AgentSession, MemoryLost, type Message, type SessionOptions, type TurnOptions } from "../agent.ts";
import { afterPlan, approvalNote, refusalNote } from "../conversation.ts";
import type { Lease } from "../process/pool.ts";
import { Choices } from "./choices.ts";
import type { Member } from "./dialect.ts";
import { isAuthError, type Server } from "./server.ts";
import { hearState } from "./state.ts";
import { planInstruction, Turn } from "./turn.ts";

const cancelEveryMs = 250;
const closeTimeoutMs = 5000;
const unfinished: Partial<Record<acp.StopReason, string>> = {
  max_tokens: "The answer was cut off at the model's output limit.",
  max_turn_requests: "The agent reached its limit of requests for one turn.",
  refusal: "The model refused to go on.",
};

export class Session implements AgentSession {
  readonly #lease: Lease<Server>;
  readonly #server: Server;
  readonly #options: SessionOptions;
  /** A project can gain files while a session is open. */
  readonly #checkTrust: () => void;
  #id = "";
  #choices!: Choices;
  #member: Member | undefined;
  #commands: SlashCommand[] | undefined;
  #unlisten: (() => void) | undefined;
  #turn: Turn | undefined;
  #finished: Promise<void> = Promise.resolve();
  /** The prompts that the agent has not answered yet. */
  readonly #prompts = new Set<Promise<void>>();
  #silent = false;
  #closing: Promise<void> | undefined;
  #throwaway = false;

  constructor(lease: Lease<Server>, options: SessionOptions, checkTrust: () => void) {
    this.#lease = lease;
    this.#server = lease.server;
    this.#checkTrust = checkTrust;
    const emit: SessionOptions["emit"] = (event) => {
      if (event.type === "state") this.#commands = event.state.commands ?? this.#commands;
      if (!this.#silent) options.emit(event);
    };
    this.#options = { ...options, emit };
  }

  async open(throwaway: boolean): Promise<void> {
    const [server, options] = [this.#server, this.#options];
    const { sessionId, ...offered } = await server.inTime(this.#load());
    this.#id = sessionId;
    this.#throwaway = throwaway;
    this.#choices = new Choices(server, sessionId, offered);
    this.#unlisten = server.listen(sessionId, {
      onUpdate: (update) => this.#hear(update),
      onPermission: (request) => this.#permit(request),
      onGone: ({ message }) => {
        options.emit({ type: "closed", error: { message } });
        this.#silent = true;
        this.#turn?.aborter.abort();
      },
    });
    this.#member = await server.companion?.join({ id: sessionId, options, throwaway, turn: () => this.#turn });
    // A session only works in the folder that it began in.
    options.emit({ type: "cursor", cursor: `${options.cwd}\n${sessionId}` });
  }

  async models(): Promise<Model[]> {
    const { agentCapabilities } = await this.#server.ready;
    const models = this.#choices.models(agentCapabilities?.promptCapabilities?.image ?? false);
    return this.#server.companion?.describe(models) ?? models;
  }

  async send(message: Message, options: TurnOptions): Promise<void> {
    this.#checkTrust();
    const turn = (this.#turn = new Turn(this.#options, options.planning, this.#member));
    this.#finished = this.#run(turn, message, options);
  }

  /**
   * A second prompt, which only some agents take into the running one. It waits for a tool call, which another request
   * to the model is sure to follow: one that crosses the end of the answer can be left unanswered.
   */
  async steer(message: Message): Promise<boolean> {
    const prompt = await this.#toBlocks(message);
    const turn = this.#turn;
    if (!turn || this.#prompts.size === 0) return false;
    await Promise.race([turn.toolRuns(), Promise.all(this.#prompts)]);
    if (turn.stopped || this.#prompts.size === 0) return false;
    this.#prompt(turn, prompt);
    return true;
  }

  async stop(): Promise<void> {
    if (!this.#turn) return;
    this.#turn.aborter.abort();
    // A cancel is lost on a prompt that the agent has not begun yet.
    const cancel = (): void =>
      void this.#server.agent.notify("session/cancel", { sessionId: this.#id }).catch(() => {});
    const timer = setInterval(cancel, cancelEveryMs);
    cancel();
    await this.#finished.finally(() => clearInterval(timer));
  }

  close(): Promise<void> {
    this.#silent = true;
    return (this.#closing ??= this.#release());
  }

  async #release(): Promise<void> {
    const server = this.#server;
    // A command that cannot be stopped ends with the process, and so do the other sessions in it.
    await server.inTime(this.stop(), closeTimeoutMs).catch((error: Error) => server.stop(error));
    this.#unlisten?.();
    const offers = (await server.ready).agentCapabilities?.sessionCapabilities;
    const method = this.#throwaway && offers?.delete ? "session/delete" : offers?.close && "session/close";
    const goodbye = Promise.resolve(method && this.#id && server.agent.request(method, { sessionId: this.#id }));
    await server
      .inTime(
        goodbye.finally(() => this.#member?.leave()),
        closeTimeoutMs,
      )
      .catch(() => {});
    if (!server.companion || !server.alive) await server.stop();
    this.#lease.release();
  }

  async #load(): Promise<acp.NewSessionResponse> {
    const { agent, ready } = this.#server;
    const { cwd, resume } = this.#options;
    if (!resume) return agent.request("session/new", { cwd, mcpServers: [] });
    const offers = (await ready).agentCapabilities;
    const method = offers?.sessionCapabilities?.resume ? "session/resume" : offers?.loadSession && "session/load";
    if (!method || resume.fork || !resume.cursor.startsWith(`${cwd}\n`)) throw new MemoryLost();
    const sessionId = resume.cursor.slice(cwd.length + 1);
    const offered = await agent.request(method, { sessionId, cwd, mcpServers: [] }).catch((error: unknown) => {
      throw error instanceof acp.RequestError && !isAuthError(error) ? new MemoryLost(error.message) : error;
    });
    return { ...offered, sessionId };
  }

  async #run(turn: Turn, first: Message, options: TurnOptions): Promise<void> {
    try {
      for (let message: Message | undefined = first; message; message = await this.#followUp(turn)) {
        const prompt = await this.#toBlocks(message);
        if (turn.planning && !message.text.startsWith("/")) prompt.push({ type: "text", text: planInstruction });
        await this.#choices.apply({ ...options, planning: turn.planning });
        if (!turn.stopped) this.#prompt(turn, prompt);
        while (this.#prompts.size > 0) await Promise.all(this.#prompts);
      }
    } catch (error) {
      turn.error = { message: messageOf(this.#server.explain(error)) };
    }
    const { stopped, error, usage } = turn;
    this.#turn = undefined;
    turn.aborter.abort();
    const outcome = stopped ? "interrupted" : error ? "failed" : "completed";
    this.#options.emit({ type: "turn.ended", outcome, error: stopped ? undefined : error, usage });
  }

  /** The protocol has no place for a verdict on a plan or the reason for a refusal, so they follow as a message. */
  async #followUp(turn: Turn): Promise<Message | undefined> {
    const [markdown, reasons] = [turn.takePlan(), [...turn.reasons]];
    turn.reasons.clear();
    if (turn.stopped || turn.error) return undefined;
    if (!markdown) {
      const notes = [
        reasons.length > 0 && refusalNote(reasons.join("\n")),
        turn.planNote && approvalNote(turn.planNote),
      ];
      turn.planNote = undefined;
      const text = notes.filter(Boolean).join("\n\n");
      return text ? { text, images: [] } : undefined;
    }
    const next = afterPlan(await turn.ask({ kind: "plan", markdown }));
    turn.planning = next?.planning ?? true;
    return next && { text: next.text, images: [] };
  }

  #prompt(turn: Turn, prompt: acp.ContentBlock[]): void {
    const answered = this.#server.agent
      .request("session/prompt", { sessionId: this.#id, prompt })
      .then(({ stopReason }) => {
        const message = unfinished[stopReason];
        if (message) turn.error = { message };
        if (stopReason === "cancelled") turn.aborter.abort();
      })
      .catch((error: unknown) => void (turn.error ??= { message: messageOf(this.#server.explain(error)) }))
      .finally(() => this.#prompts.delete(answered));
    this.#prompts.add(answered);
  }

  async #toBlocks({ text, images }: Message): Promise<acp.ContentBlock[]> {
    const command = /^\s*\/(\S*)/.exec(text)?.[1];
    // An agent may drop a message that looks like a command and is none, such as one that starts with a path.
    const isPlain = command === undefined || !this.#commands || this.#commands.some(({ name }) => name === command);
    const pictures = images.map(async ({ path, mime }) => ({
      type: "image" as const,
      mimeType: mime,
      data: await readFile(path, "base64"),
    }));
    return [{ type: "text", text: isPlain ? text : `\u200b${text}` }, ...(await Promise.all(pictures))];
  }

  #hear(update: acp.SessionUpdate): void {
    this.#choices.hear(update);
    this.#turn?.hear(update);
    // A companion lists the commands itself, and tells skills apart.
    if (!this.#server.companion || update.sessionUpdate !== "available_commands_update")
      hearState(update, this.#options);
  }

  /** Never "always": what an agent then allows is wider than what was asked. */
  async #permit({ toolCall, options }: acp.RequestPermissionRequest): Promise<acp.RequestPermissionOutcome> {
    const turn = this.#turn;
    const kind = (await turn?.approve(toolCall)) ? "allow_once" : "reject_once";
    const optionId = options.find((option) => option.kind === kind)?.optionId;
    return optionId && turn && !turn.stopped ? { outcome: "selected", optionId } : { outcome: "cancelled" };
  }
}
