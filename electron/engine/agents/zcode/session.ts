import type { AgentEvent } from "#shared/events.ts";
import type { AgentSession, Message, SessionOptions, TurnOptions } from "../agent.ts";
import { Input } from "./input.ts";
import { LiveText } from "./live-text.ts";
import { McpServers } from "./mcp.ts";
import type { Lease } from "./pool.ts";
import { projectFiles } from "../project.ts";
import { Requests } from "./requests.ts";
import type { Listener, McpCount } from "./server.ts";
import type { Snapshot } from "./snapshot.ts";
import { settleMs, Turns } from "./turns.ts";

const closeMs = 3000;
/** How long after a task is cancelled ZCode may start a turn to tell the model. */
const aftermathMs = 500;

export class Session implements AgentSession, Listener {
  readonly #id: string;
  readonly #lease: Lease;
  readonly #options: SessionOptions;
  readonly #turns: Turns;
  readonly #input: Input;
  readonly #requests: Requests;
  readonly #liveText = new LiveText();
  readonly #mcp: McpServers;
  /** A project's servers start with the first turn at the latest, so they are looked at again after it. */
  #mcpIsLate = false;
  #silent = false;
  #sending: Promise<unknown> = Promise.resolve();
  #stopping: Promise<void> | undefined;
  #closing: Promise<void> | undefined;

  constructor(lease: Lease, options: SessionOptions, opened: Snapshot) {
    this.#id = opened.session.sessionId;
    this.#lease = lease;
    this.#options = options;
    this.#turns = new Turns({ sessionId: this.#id, cwd: options.cwd }, (event) => this.#emit(event));
    this.#input = new Input(this.#id, lease, options, this.#turns);
    this.#requests = new Requests(
      options,
      (id, call) => this.#turns.current?.rows.preview(id, call),
      (text) =>
        // A message restores the mode that it was submitted in, unless it names one.
        this.#input.submitSteer({ text, images: [] }, { mode: "build", planEnabled: false }),
    );
    this.#mcp = new McpServers(lease.server, options.cwd, (mcpServers) => this.#turns.setState({ mcpServers }));
    this.#turns.mode = opened.settings.mode.current;
    this.#turns.setState({ todos: opened.todos, goal: opened.projection.target, tasks: [] });
    // A session works without this list. Old releases hold up every thread to make it, so there it waits until needed.
    if (!lease.server.legacy) this.#input.listCommands().catch(() => {});
  }

  onEvent(type: string, payload: unknown): void {
    if (type === "permission.resolved") this.#requests.resolved(payload);
    this.#turns.take(type, payload);
    if (type === "turn.started" && this.#turns.halted) this.#interrupt().catch(() => {});
  }

  onFrame(frame: unknown): void {
    for (const piece of this.#liveText.read(frame)) this.#turns.current?.rows.show(piece);
  }

  onRequest(method: string, params: unknown): unknown {
    return this.#requests.answer(method, params, this.#turns.halted || !this.#turns.current);
  }

  onMcpStarted(count: McpCount): void {
    const { cwd, trusted } = this.#options;
    const hasOwn = trusted && projectFiles(cwd, "zcode.json", ".zcode/config.json", ".agents/mcp.json").length > 0;
    if (count.configuredCount > 0 || hasOwn) this.#mcp.refresh(count.failedCount);
    this.#mcpIsLate = hasOwn;
  }

  onGone(error: Error): void {
    this.#emit({ type: "closed", error: { message: error.message } });
    this.#silent = true;
    this.#requests.withdrawAll();
    this.#turns.abandon();
  }

  send(message: Message, options: TurnOptions): Promise<void> {
    const deliver = (): Promise<void> => this.#input.send(message, options);
    const unfinishedStop = this.#stopping ?? (this.#turns.halted && this.#turns.running ? this.stop() : undefined);
    const sending = unfinishedStop ? unfinishedStop.then(deliver) : deliver();
    this.#sending = sending.catch(() => {});
    return sending;
  }

  async steer(message: Message): Promise<boolean> {
    await this.#sending;
    return (await this.#input.submitSteer(message)).delivered;
  }

  stop(): Promise<void> {
    return (this.#stopping ??= this.#stop().finally(() => (this.#stopping = undefined)));
  }

  async cancelTask(taskId: string): Promise<void> {
    await this.#lease.server.request("session/cancelBackgroundTask", { sessionId: this.#id, taskId });
  }

  goal(action: "pause" | "resume" | "clear"): Promise<void> {
    return this.#input.goal(action);
  }

  close(): Promise<void> {
    this.#silent = true;
    return (this.#closing ??= this.#lease.exclusive(this.#id, () => this.#close()));
  }

  #emit(event: AgentEvent): void {
    if (event.type === "turn.ended") {
      this.#requests.withdrawAll();
      if (this.#mcpIsLate) this.#mcp.refreshUntilSettled();
      this.#mcpIsLate = false;
    }
    if (!this.#silent) this.#options.emit(event);
  }

  async #interrupt(): Promise<void> {
    await this.#lease.server.command(this.#id, "stop", {});
  }

  async #stop(): Promise<void> {
    const turns = this.#turns;
    await this.#sending;
    turns.halted = true;
    const hadTasks = turns.state.tasks.length > 0;
    // A turn that has not begun yet ends here without any event.
    await this.#interrupt();
    await turns.until(() => !turns.running, settleMs);
    if (turns.state.goal?.status === "active") await this.goal("pause");
    await Promise.allSettled(turns.state.tasks.map(({ id }) => this.cancelTask(id)));
    await turns.until(() => turns.state.tasks.length === 0, settleMs);
    while (hadTasks && (await turns.until(() => turns.running, aftermathMs))) {
      if (!(await turns.until(() => !turns.running, settleMs))) break;
    }
    if (turns.running) throw new Error("ZCode did not stop.");
    turns.end("interrupted");
  }

  async #close(): Promise<void> {
    const { server } = this.#lease;
    const { current, running, state } = this.#turns;
    // Old releases leave a session's commands running when it is closed.
    if (current || running || state.tasks.length > 0 || state.goal?.status === "active")
      await within(closeMs, this.stop());
    this.#requests.withdrawAll();
    const closed = server.closeSession(this.#id);
    // Other threads get the benefit of the doubt: the process may only be slow.
    if (!(await within(closeMs, closed)) && this.#lease.alone())
      await server.stop(new Error("ZCode stopped answering."));
    this.#mcp.dispose();
    server.listeners.delete(this.#id);
    this.#turns.abandon();
    this.#lease.release();
  }
}

/** Whether the work settled in time, with an error or not. */
function within(timeoutMs: number, work: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, timeoutMs, false);
    const settle = (): void => {
      clearTimeout(timer);
      resolve(true);
    };
    work.then(settle, settle);
  });
}
