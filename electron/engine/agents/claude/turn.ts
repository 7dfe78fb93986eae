import type { AgentEvent } from "#shared/events.ts";
import type { TurnError, Usage } from "#shared/timeline.ts";
import { PendingSteers } from "../steers.ts";
import type { Control, Incoming } from "./launch.ts";
import { addUsage, errorOf } from "./results.ts";
import { Rows } from "./rows.ts";
import type { Scene } from "./tool-rows.ts";

/**
 * A turn lasts until Claude Code is idle and has dealt with all that we sent. That can span several of its results:
 * a subagent in the background still asks and edits after the first, and a late steer gets one of its own.
 */
export class Turn {
  readonly rows: Rows;
  readonly over = Promise.withResolvers<void>();
  /** The ids of our messages that are neither answered nor withdrawn. */
  readonly pending = new Set<string>();
  readonly steers = new PendingSteers();
  stopping = false;
  cleared = false;
  /** The turn's last entry in the transcript, from which a fork knows all of it. */
  lastMessageId: string | undefined;
  /** Set when we end the turn ourselves because it cannot succeed. */
  hopeless: TurnError | undefined;
  #idle = false;
  #tracked = false;
  #error: TurnError | undefined;
  #usage: Usage | undefined;

  constructor(scene: Scene) {
    this.rows = new Rows(scene);
  }

  /** Returns whether the turn is over. */
  read(message: Incoming, control: Control, paysListPrice: boolean): boolean {
    this.rows.read(message);
    if (message.type === "conversation_reset") {
      this.cleared = true;
      this.lastMessageId = undefined;
    } else if (message.type === "assistant" || message.type === "user") {
      if (!message.parent_tool_use_id) this.lastMessageId = message.uuid;
    } else if (message.type === "result") {
      this.#error = errorOf(message);
      this.#usage = addUsage(this.#usage, message, paysListPrice);
      // A release that does not follow messages one by one has taken them all by the time it is idle.
      if (!this.#tracked && message.origin?.kind !== "task-notification") {
        this.pending.clear();
        this.steers.settleAll(!this.stopping);
      }
    } else if (message.type === "command_lifecycle") {
      this.#tracked = true;
      if (message.state !== "queued")
        this.steers.settle(message.command_uuid, ["started", "completed"].includes(message.state));
      if (message.state === "started") this.lastMessageId = message.command_uuid;
      else if (message.state !== "queued") this.pending.delete(message.command_uuid);
    } else if (message.type === "system" && message.subtype === "task_started" && message.task_type === "local_bash") {
      this.rows.tools.follow(message.tool_use_id ?? "", () => control.getTaskOutput(message.task_id));
    } else if (message.type === "system" && message.subtype === "session_state_changed") {
      this.#idle = message.state === "idle";
    }
    return this.#idle && this.pending.size === 0;
  }

  stop(): void {
    this.stopping = true;
    this.rows.tools.stopAll();
  }

  dispose(): void {
    this.rows.tools.dispose();
    this.steers.settleAll(false);
    this.over.resolve();
  }

  ending(): AgentEvent & { type: "turn.ended" } {
    const error = this.hopeless ?? (this.stopping ? undefined : this.#error);
    const outcome = error ? "failed" : this.stopping ? "interrupted" : "completed";
    return { type: "turn.ended", outcome, error, usage: this.#usage };
  }
}
