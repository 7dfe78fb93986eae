import { randomUUID } from "node:crypto";
import { stat } from "node:fs/promises";
import { z } from "zod";
import type { Message, Place, TurnOptions } from "../agent.ts";
import type { Lease } from "./pool.ts";
import { projectFiles } from "../project.ts";
import { type Choice, choose, selection } from "./snapshot.ts";
import { settleMs, type Turns } from "./turns.ts";

const goalAction = z.enum(["pause", "resume", "clear"]);
const latestRevision = { baseRevision: 0 };

function attach({ images }: Message): Promise<object[]> {
  return Promise.all(
    images.map(async ({ path, name, mime }) => ({ ref: path, fileName: name, mime, bytes: (await stat(path)).size })),
  );
}

/** Gives a session what the user types. */
export class Input {
  readonly #id: string;
  readonly #lease: Lease;
  readonly #place: Place;
  readonly #turns: Turns;
  #legacyChoice = "";

  constructor(sessionId: string, lease: Lease, place: Place, turns: Turns) {
    this.#id = sessionId;
    this.#lease = lease;
    this.#place = place;
    this.#turns = turns;
  }

  async send(message: Message, options: TurnOptions): Promise<void> {
    // Begun first, so that a turn that ZCode starts meanwhile becomes part of this one.
    const turn = this.#turns.begin();
    const commandId = randomUUID();
    turn.awaited.add(commandId);
    this.#turns.halted = false;
    try {
      await this.#deliver(message, options, commandId);
    } catch (error) {
      if (this.#turns.current === turn) this.#turns.current = undefined;
      throw error;
    }
  }

  /** Resolves once ZCode has accepted or refused the message. `delivered` is the result of `AgentSession.steer`. */
  async submitSteer(message: Message, settings: object = {}): Promise<{ delivered: Promise<boolean> | false }> {
    const payload = {
      text: await this.#expand(message.text),
      attachments: await attach(message),
      requestedDelivery: "guide",
      ...settings,
    };
    const turn = this.#turns.current;
    if (!turn || this.#turns.halted) return { delivered: false };
    const commandId = randomUUID();
    turn.awaited.add(commandId);
    const delivered = turn.steers.add(commandId);
    try {
      await this.#lease.server.command(this.#id, "sendText", payload, { commandId });
    } catch {
      turn.awaited.delete(commandId);
      turn.steers.settle(commandId, false);
      this.#turns.endIfIdle();
    }
    return { delivered };
  }

  async goal(action: z.output<typeof goalAction>): Promise<void> {
    const { server } = this.#lease;
    if (action === "resume") this.#turns.halted = false;
    if (action !== "clear") return void (await server.command(this.#id, `${action}Goal`, {}, latestRevision));
    // ZCode clears no goal that it is working on.
    if (this.#turns.state.goal?.status === "active") {
      await this.goal("pause");
      await this.#turns.until(() => !this.#turns.running, settleMs);
    }
    await server.request("session/goal", { sessionId: this.#id, action });
    this.#turns.setState({ goal: null });
  }

  async listCommands(): Promise<void> {
    this.#turns.setState({ commands: await this.#lease.catalog.commands(this.#place.cwd) });
  }

  async #deliver(message: Message, options: TurnOptions, commandId: string): Promise<void> {
    const { server, catalog } = this.#lease;
    const { name, rest } = splitCommand(message.text);
    const choice = choose(await catalog.models(), options.model, options.effort);
    // In plan mode ZCode records a goal and never starts on it.
    const planEnabled = options.planning && name !== "goal";
    if (server.legacy) await this.#prepareLegacy(choice, planEnabled);
    // A stop leaves undelivered steering behind, and ZCode takes no input until told what to do with that.
    const settings = {
      modelSelection: selection(choice),
      mode: "build",
      planEnabled,
      heldQueueDisposition: "clearQueueAndSend",
    };
    if (name === "goal") return this.#sendGoal(rest, settings, commandId);
    if (name === "compact" && rest) {
      await server.request("session/compact", { sessionId: this.#id, instructions: rest, inputId: commandId });
    } else if (name === "compact") {
      await server.command(this.#id, "compact", settings, { commandId });
    } else {
      const payload = { text: await this.#expand(message.text), attachments: await attach(message), ...settings };
      await server.command(this.#id, "sendText", payload, { commandId });
    }
  }

  /** ZCode expands commands but not skills, which only the model can load. */
  async #expand(text: string): Promise<string> {
    const { name, rest } = splitCommand(text);
    if (!name) return text;
    await this.listCommands();
    if (this.#turns.state.commands.some((command) => command.name === name && command.kind === "skill")) {
      return `Load the skill "${name}" with the Skill tool, then follow it.\n\n${rest}`.trim();
    }
    const { cwd, trusted } = this.#place;
    const mayRunShell = this.#lease.server.legacy && !trusted && name !== "init";
    if (mayRunShell && projectFiles(cwd, ".zcode/commands", ".agents/commands").length > 0) {
      throw new Error(
        `Trust this project to use /${name}. This release of ZCode lets a project's commands run programs.`,
      );
    }
    return text;
  }

  /** Old releases ignore the model and mode that come with a message. */
  async #prepareLegacy(choice: Choice, planning: boolean): Promise<void> {
    const { server, catalog } = this.#lease;
    await catalog.supply(this.#place.cwd);
    if (JSON.stringify(choice) !== this.#legacyChoice) {
      const payload = { provider: choice.ref.providerId, model: choice.ref.modelId, thought: choice.effort ?? "" };
      await server.command(this.#id, "switchModelConfig", payload, latestRevision);
      this.#legacyChoice = JSON.stringify(choice);
    }
    const mode = planning ? "plan" : "build";
    if (mode !== this.#turns.mode) await server.request("session/setMode", { sessionId: this.#id, mode });
    this.#turns.mode = mode;
  }

  async #sendGoal(text: string, settings: object, commandId: string): Promise<void> {
    const turns = this.#turns;
    const turn = turns.begin();
    const action = goalAction.safeParse(text).data;
    if (text && !action) {
      // The acknowledgement can wait for all of the work.
      const envelope = { commandId, timeoutMs: Infinity };
      const acknowledged = this.#lease.server.command(this.#id, "sendGoalCommand", { text, ...settings }, envelope);
      return void (await Promise.race([acknowledged, turns.until(() => turn.awaited.size === 0, settleMs)]));
    }
    if (action && !turns.state.goal) throw new Error("There is no goal. Set one with /goal followed by the goal.");
    if (action) await this.goal(action);
    turn.awaited.delete(commandId);
    const { goal } = turns.state;
    turn.rows.notice(goal ? `The goal is ${goal.status}: ${goal.text}` : "There is no goal.");
    turns.endIfIdle();
  }
}

function splitCommand(text: string): { name: string | undefined; rest: string } {
  const [, name, rest = ""] = /^\/(\S+)\s*(.*)$/s.exec(text.trim()) ?? [];
  return { name, rest };
}
