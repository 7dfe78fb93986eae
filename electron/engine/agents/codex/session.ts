import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { SessionState } from "#shared/agents.ts";
import { messageOf } from "#shared/errors.ts";
import type { Answer, Request } from "#shared/timeline.ts";
import type { AgentSession, Message, SessionOptions, TurnOptions } from "../agent.ts";
import { afterPlan, refusalNote } from "../conversation.ts";
import { toCommands } from "./catalog.ts";
import { answerRequest } from "./requests.ts";
import type { Server } from "./server.ts";
import { Tasks } from "./tasks.ts";
import { openThread, rewindPoint, type Thread, toInput, turnParams } from "./thread.ts";
import { Turn } from "./turn.ts";

const addressed = z.object({ threadId: z.string() });
const mcpStatus = z.object({ name: z.string(), status: z.string() });
const mcpStatuses: Record<string, "pending" | "connected"> = { starting: "pending", ready: "connected" };

export class Session implements AgentSession {
  readonly #server: Server;
  readonly #options: SessionOptions;
  readonly #tasks: Tasks;
  readonly #mcpServers = new Map<string, SessionState["mcpServers"][number]>();
  readonly #tokenTotals = new Map<string, number>();
  #thread!: Thread;
  #turn: Turn | undefined;
  #lastOptions: TurnOptions = { model: null, effort: null, planning: false };
  /** Set from the request for one of Codex's turns until its start, before which it cannot be stopped or steered. */
  #starting: PromiseWithResolvers<void> | undefined;

  constructor(server: Server, options: SessionOptions) {
    this.#server = server;
    this.#options = options;
    this.#tasks = new Tasks(server, options);
    server.listener = {
      onNotification: (method, params) => this.#hear(method, params),
      onRequest: (method, params) => this.#answer(method, params),
      onGone: ({ message }) => {
        this.#dropTurn();
        if (this.#thread) options.emit({ type: "closed", error: { message } });
      },
    };
  }

  async open(textOnly: boolean): Promise<void> {
    this.#thread = await openThread(this.#server, this.#options, textOnly);
    this.#options.emit({ type: "state", state: { commands: toCommands(this.#thread.skills) } });
  }

  async send(message: Message, options: TurnOptions): Promise<void> {
    const turn = (this.#turn = new Turn(this.#options, options, this.#tokenTotals));
    await this.#start(turn, message).catch((error: unknown) => {
      this.#dropTurn();
      throw error;
    });
    // A thread is stored only with its first turn.
    this.#options.emit({ type: "cursor", cursor: this.#thread.id });
  }

  async steer(message: Message): Promise<boolean> {
    await this.#starting?.promise;
    const turn = this.#turn;
    const expectedTurnId = turn?.running.get(this.#thread.id);
    if (!turn || !expectedTurnId) return false;
    const clientUserMessageId = randomUUID();
    const params = {
      threadId: this.#thread.id,
      expectedTurnId,
      clientUserMessageId,
      input: toInput(this.#thread, message),
    };
    const delivered = turn.steers.add(clientUserMessageId);
    await this.#server.request("turn/steer", params).catch(() => turn.steers.settle(clientUserMessageId, false));
    return delivered;
  }

  async stop(): Promise<void> {
    const turn = this.#turn;
    if (!turn) return this.#tasks.endAll();
    turn.interrupted = true;
    // The turn is held, so that its checkpoint comes after its commands, which an interrupt leaves alive.
    await this.#hold(turn, async () => {
      await this.#starting?.promise;
      await Promise.all([...turn.running].map(([threadId, turnId]) => this.#interrupt(threadId, turnId)));
      turn.aborter.abort();
      await this.#tasks.endAll();
    });
  }

  cancelTask(id: string): Promise<void> {
    return this.#tasks.cancel(id);
  }

  close(): Promise<void> {
    this.#server.listener = undefined;
    this.#dropTurn();
    return this.#server.stop();
  }

  async #start(turn: Turn, message: Message): Promise<void> {
    const threadId = this.#thread.id;
    this.#lastOptions = turn.options;
    this.#starting = Promise.withResolvers();
    const params = { threadId, input: toInput(this.#thread, message), ...turnParams(this.#thread, turn.options) };
    const compacts = /^\/compact(\s|$)/.test(message.text);
    await this.#server
      .request(compacts ? "thread/compact/start" : "turn/start", compacts ? { threadId } : params)
      .catch((error: unknown) => {
        this.#started();
        throw error;
      });
  }

  #started(): void {
    this.#starting?.resolve();
    this.#starting = undefined;
  }

  /** It fails only if the turn has just ended. */
  async #interrupt(threadId: string, turnId: string): Promise<void> {
    await this.#server.request("turn/interrupt", { threadId, turnId }).catch(() => {});
  }

  #hear(method: string, params: unknown): void {
    const threadId = addressed.safeParse(params).data?.threadId;
    if (method === "mcpServer/startupStatus/updated") {
      const { name, status } = mcpStatus.parse(params);
      if (status !== "cancelled") this.#mcpServers.set(name, { name, status: mcpStatuses[status] ?? "failed" });
      return this.#options.emit({ type: "state", state: { mcpServers: [...this.#mcpServers.values()] } });
    }
    if (!threadId || !this.#thread || this.#tasks.hear(method, params, threadId)) return;
    if (method === "turn/started" && !this.#turn) {
      this.#turn = new Turn(this.#options, this.#lastOptions, this.#tokenTotals);
      this.#options.emit({ type: "turn.started", reason: "Codex went on by itself" });
    }
    const turn = this.#turn;
    if (!turn) return;
    const isSubagent = threadId !== this.#thread.id;
    turn.hear(method, params, threadId, isSubagent);
    if (method === "turn/started" && !isSubagent) this.#started();
    else if (method === "turn/started" && turn.interrupted) void this.stop();
    for (const request of turn.questions.splice(0)) void this.#hold(turn, () => this.#relay(turn, request));
    if (method === "turn/completed") this.#settle(turn);
  }

  #answer(method: string, params: unknown): Promise<object | undefined> {
    const turn = this.#turn;
    const ask = async (request: Request): Promise<Answer> => {
      const answer = (await turn?.ask(request)) ?? { kind: "deny" };
      // A decision has no room for a reason.
      if (answer.kind === "deny" && answer.reason && !turn?.interrupted) {
        const content = [{ type: "input_text", text: refusalNote(answer.reason) }];
        const items = [{ type: "message", role: "user", content }];
        await this.#server.request("thread/inject_items", { ...addressed.parse(params), items }).catch(() => {});
      }
      return answer;
    };
    return answerRequest(method, params, {
      cwd: this.#options.cwd,
      ask,
      callOf: (id) => turn?.rows.tools.get(id)?.call,
    });
  }

  /** The model takes the answers to these questions as a message, in its running turn or in another. */
  async #relay(turn: Turn, request: Request & { kind: "questions" }): Promise<void> {
    const answer = await turn.ask(request);
    if (answer.kind !== "answers") return;
    const text = request.questions
      .map((question, at) => `${question.text}\n${answer.answers[at]?.join(", ")}`)
      .join("\n\n");
    const message = { text, images: [] };
    if (!(await this.steer(message)) && !turn.interrupted) await this.#start(turn, message);
  }

  async #review(turn: Turn, markdown: string): Promise<void> {
    const next = afterPlan(await turn.ask({ kind: "plan", markdown }));
    if (!next || turn.interrupted) return;
    turn.options = { ...turn.options, planning: next.planning };
    await this.#start(turn, { text: next.text, images: [] });
  }

  async #hold(turn: Turn, work: () => Promise<void>): Promise<void> {
    turn.holds++;
    await work().catch((error: unknown) => (turn.error ??= { message: messageOf(error) }));
    turn.holds--;
    this.#settle(turn);
  }

  /** Ends the turn once Codex, its subagents and the user have nothing more to add. */
  #settle(turn: Turn): void {
    if (this.#turn !== turn || this.#starting || turn.running.size > 0) return;
    const { plan, error, interrupted, usage, lastTurnId } = turn;
    if (error || interrupted) turn.aborter.abort();
    if (turn.holds > 0) return;
    turn.plan = undefined;
    if (plan && !error && !interrupted) return void this.#hold(turn, () => this.#review(turn, plan));
    if (!interrupted) this.#tasks.add(turn.rows.leaveInBackground());
    this.#dropTurn();
    this.#options.emit({
      type: "turn.ended",
      ...(interrupted ? { outcome: "interrupted" } : { outcome: error ? "failed" : "completed", error }),
      usage,
      rewindPoint: lastTurnId && rewindPoint(this.#thread.id, lastTurnId),
    });
  }

  #dropTurn(): void {
    this.#turn?.steers.settleAll(false);
    this.#turn?.rows.dispose();
    this.#turn?.aborter.abort();
    this.#turn = undefined;
    this.#started();
  }
}
