import { randomUUID } from "node:crypto";
import type { EffortLevel, SDKUserMessage } from "@anthropic-ai/claude-agent-sdk/core";
import { type AgentSession, MemoryLost, type Message, type SessionOptions, type TurnOptions } from "../agent.ts";
import { type Cursor, parseCursor, resumeOptions } from "./cursor.ts";
import { type ClaudeProcess, type Control, type Incoming, launch, type Runtime } from "./launch.ts";
import { permissionOptions } from "./permissions.ts";
import type { Choice } from "./profiles.ts";
import { Reports } from "./reports.ts";
import { refusal } from "./results.ts";
import { launchOptions, toContent } from "./session-options.ts";
import type { Scene } from "./tool-rows.ts";
import { Turn } from "./turn.ts";

/** One thread's conversation, in one process that serves all of its turns. */
export class Session implements AgentSession {
  #runtime: Runtime;
  #options: SessionOptions;
  #chooseModel: (id: string | null) => Promise<Choice>;
  #scene: Scene;
  #reports: Reports;
  #cursor: Cursor;
  /** A fork is not saved before its first message, so until then a restart has to fork again. */
  #unsavedFork: boolean;
  #process!: ClaudeProcess;
  /** What the process is set to, so that a turn asks only for what differs. */
  #applied!: { model: Choice; effort: string | null; planning: boolean };
  /** Counts processes, to tell the messages of one that has been replaced or closed. */
  #generation = 0;
  #closed = false;
  #sending: Promise<void> | undefined;
  #turn: Turn | undefined;
  /** From a stop until the next message, no turn may start. */
  #stopped = false;

  constructor(runtime: Runtime, options: SessionOptions, chooseModel: (id: string | null) => Promise<Choice>) {
    this.#runtime = runtime;
    this.#options = options;
    this.#chooseModel = chooseModel;
    this.#scene = {
      cwd: options.cwd,
      env: runtime.host.env,
      emit: (event) => void (this.#closed || runtime.disposed || options.emit(event)),
    };
    this.#reports = new Reports(this.#scene, options.wantsTitle);
    this.#cursor = options.resume ? parseCursor(options.resume.cursor) : {};
    this.#unsavedFork = options.resume?.fork ?? false;
    if (!this.#unsavedFork) this.#cursor.at = undefined;
  }

  get lastModel(): string | undefined {
    return this.#cursor.model;
  }

  async start(model: Choice): Promise<void> {
    const generation = ++this.#generation;
    const { host } = this.#runtime;
    const control = (): Control => this.#process.control;
    this.#applied = { model, effort: null, planning: false };
    this.#process = await launch(this.#runtime, {
      ...(await launchOptions(this.#options)),
      ...resumeOptions(this.#cursor, this.#unsavedFork),
      ...permissionOptions({ ...this.#options, host, control, tools: () => this.#turn?.rows.tools }),
      model: model.name,
      profile: model.profile,
      onMessage: (message) => generation === this.#generation && this.#read(message),
    }).catch((error: Error) => {
      throw /No (conversation|message) found/.test(error.message) ? new MemoryLost(error.message) : error;
    });
    if (this.#closed) {
      await this.#process.stop();
      throw new Error("The session was closed.");
    }
    void this.#process.ended.then((reason) => generation === this.#generation && this.#lose(reason));
    this.#reports.started(this.#process);
  }

  send(message: Message, options: TurnOptions): Promise<void> {
    return (this.#sending = this.#send(message, options).finally(() => (this.#sending = undefined)));
  }

  async steer(message: Message): Promise<boolean> {
    const turn = this.#turn;
    const content = await toContent(message);
    if (!turn || turn !== this.#turn || turn.stopping) return false;
    return turn.steers.add(this.#write(turn, content));
  }

  async stop(): Promise<void> {
    if (this.#sending) await Promise.allSettled([this.#sending]);
    await this.#interrupt();
  }

  async cancelTask(id: string): Promise<void> {
    if (this.#reports.taskIds.includes(id)) await this.#process.control.stopTask(id);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#release();
  }

  async #send(message: Message, options: TurnOptions): Promise<void> {
    const content = await toContent(message);
    await this.#apply(await this.#chooseModel(options.model), options);
    if (this.#closed) throw new Error("Claude Code is no longer running. Send the message again.");
    this.#stopped = false;
    this.#reports.sent(message.text);
    this.#write((this.#turn ??= new Turn(this.#scene)), content);
  }

  async #apply(model: Choice, { effort, planning }: TurnOptions): Promise<void> {
    // A process talks to one endpoint for as long as it lives.
    if (JSON.stringify(model.profile) !== JSON.stringify(this.#applied.model.profile)) {
      await this.#release();
      await this.start(model).catch((error: Error) => {
        this.#lose(error.message);
        throw error;
      });
    }
    const { control } = this.#process;
    const applied = this.#applied;
    if (model.name !== applied.model.name) await control.setModel(model.name);
    applied.model = model;
    if (effort !== applied.effort) await control.applyFlagSettings({ effortLevel: effort as EffortLevel | null });
    applied.effort = effort;
    if (planning === applied.planning) return;
    // Set first, so that the announcement of this change is not taken for the model's own doing.
    applied.planning = planning;
    await control.setPermissionMode(planning ? "plan" : "default").catch((error: unknown) => {
      applied.planning = !planning;
      throw error;
    });
  }

  /** Returns the id of the message. */
  #write(turn: Turn, content: SDKUserMessage["message"]["content"]): string {
    const uuid = randomUUID();
    turn.pending.add(uuid);
    this.#process.write({ type: "user", uuid, parent_tool_use_id: null, message: { role: "user", content } });
    return uuid;
  }

  async #interrupt(): Promise<void> {
    const turn = this.#turn;
    const { control } = this.#process;
    this.#stopped = true;
    turn?.stop();
    // These fail for a task that has just ended and for a process that has gone, and both are as good as stopped.
    await Promise.allSettled([
      control.interrupt({ cancelQueued: true }),
      ...this.#reports.taskIds.map((id) => control.stopTask(id)),
    ]);
    await turn?.over.promise;
  }

  #read(message: Incoming): void {
    this.#reports.read(message);
    if (message.type === "conversation_reset") this.#cursor = {};
    if (message.type === "system" && message.subtype === "init") this.#noteSession(message.session_id);
    if (message.type === "system" && message.subtype === "status") {
      if (message.status) this.#noteWork();
      if (message.permissionMode) this.#notePlanning(message.permissionMode === "plan");
    }
    const turn = this.#turn;
    if (!turn) return;
    const refused = refusal(message);
    if (refused) {
      turn.hopeless = refused;
      void this.#interrupt();
    }
    if (!turn.read(message, this.#process.control, this.#reports.paysListPrice)) return;
    this.#dropTurn();
    this.#cursor.at = turn.lastMessageId ?? this.#cursor.at;
    const { at, model } = this.#cursor;
    const point = at ? this.#cursor : turn.cleared ? { model } : undefined;
    this.#scene.emit({ ...turn.ending(), rewindPoint: point && JSON.stringify(point) });
    this.#reports.turnEnded();
  }

  #noteSession(session: string): void {
    this.#unsavedFork = false;
    const model = this.#applied.model.id;
    if (session === this.#cursor.session && model === this.#cursor.model) return;
    Object.assign(this.#cursor, { session, model });
    this.#scene.emit({ type: "cursor", cursor: JSON.stringify({ session, model }) });
  }

  /** A stop can overtake the message before it, and a task's end can wake Claude Code after a stop. */
  #noteWork(): void {
    if (this.#stopped) return void this.#interrupt();
    if (this.#turn) return;
    this.#turn = new Turn(this.#scene);
    if (!this.#sending) this.#scene.emit({ type: "turn.started", reason: "A background task ended" });
  }

  #notePlanning(planning: boolean): void {
    if (planning && !this.#applied.planning) this.#scene.emit({ type: "planning" });
    this.#applied.planning = planning;
  }

  #dropTurn(): void {
    this.#turn?.dispose();
    this.#turn = undefined;
  }

  #release(): Promise<void> {
    this.#generation++;
    this.#dropTurn();
    return this.#process.stop();
  }

  #lose(reason: string): void {
    this.#dropTurn();
    this.#scene.emit({ type: "closed", error: { message: `Claude Code ended unexpectedly. ${reason}`.trim() } });
    this.#closed = true;
  }
}
