import type { SlashCommand } from "@anthropic-ai/claude-agent-sdk/core";
import type { SessionState } from "#shared/agents.ts";
import type { ClaudeProcess, Control, Incoming } from "./launch.ts";
import { listCommands, mcpServers, paysListPrice, readContext } from "./state.ts";
import type { Scene } from "./tool-rows.ts";

/** These are extras: no turn waits for one, and a release may lack it. */
const ignore = (): void => {};

/** Tells the engine about a session as a whole. */
export class Reports {
  /** Includes the tasks that are not shown. */
  taskIds: string[] = [];
  paysListPrice = false;
  #scene: Scene;
  #control: Control | undefined;
  #wantsTitle: boolean;
  #titleSource = "";

  constructor(scene: Scene, wantsTitle: boolean) {
    this.#scene = scene;
    this.#wantsTitle = wantsTitle;
  }

  started(process: ClaudeProcess): void {
    this.#control = process.control;
    this.taskIds = [];
    this.paysListPrice = false;
    this.#state({ tasks: [] });
    this.#commands(process.init.commands);
    paysListPrice(process, this.#scene.env).then((pays) => (this.paysListPrice = pays), ignore);
  }

  sent(text: string): void {
    this.#titleSource = text;
  }

  read(message: Incoming): void {
    if (message.type === "stream_event") {
      const { event } = message;
      // Only once the model answers, so that neither holds up the turn's own request.
      if (event.type === "message_start") this.#title();
      if (event.type === "message_delta" && event.delta.stop_reason === "tool_use") this.#context();
    } else if (message.type === "rate_limit_event") {
      this.#scene.emit({ type: "billing", isPaidUsage: message.rate_limit_info.isUsingOverage ?? false });
    } else if (message.type === "conversation_reset") {
      this.#state({ todos: [] });
    } else if (message.type === "system") {
      if (message.subtype === "init") this.#state(mcpServers(message.mcp_servers));
      if (message.subtype === "commands_changed") this.#commands(message.commands);
      if (message.subtype !== "background_tasks_changed") return;
      this.taskIds = message.tasks.map((task) => task.task_id);
      const shown = message.tasks.filter((task) => !task.ambient);
      this.#state({ tasks: shown.map((task) => ({ id: task.task_id, label: task.description })) });
    }
  }

  turnEnded(): void {
    this.#context();
    this.#control?.mcpServerStatus().then(mcpServers).then(this.#state, ignore);
  }

  #title(): void {
    if (!this.#wantsTitle || !this.#titleSource) return;
    this.#wantsTitle = false;
    this.#control
      ?.generateSessionTitle(this.#titleSource, { persist: true })
      .then((title) => title && this.#scene.emit({ type: "title", title }), ignore);
  }

  #context(): void {
    if (this.#control) readContext(this.#control).then(this.#state, ignore);
  }

  #commands(listed: SlashCommand[]): void {
    this.#state({ commands: listCommands(listed, this.#scene.cwd, this.#scene.env) });
  }

  #state = (state: Partial<SessionState>): void => this.#scene.emit({ type: "state", state });
}
