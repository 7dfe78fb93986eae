import { EventEmitter, once } from "node:events";
import { z } from "zod";
import { emptySessionState, type SessionState } from "#shared/agents.ts";
import type { AgentEvent } from "#shared/events.ts";
import type { TurnError, TurnOutcome, Usage } from "#shared/timeline.ts";
import { PendingSteers } from "../steers.ts";
import { type Cursor, writeCursor } from "./memory.ts";
import { Rows } from "./rows.ts";
import { goal } from "./snapshot.ts";
import { modelAnswer, type Task, task, toContext, turnError, usage, withTask } from "./state.ts";

const text = z.string().optional().catch(undefined);
const started = z.object({ inputId: text, inputSource: text, executionKind: text }).partial();
const ended = z
  .object({ inputId: text, resultType: text, usage: usage.optional().catch(undefined), error: z.unknown() })
  .partial();
const drained = z.object({ queryIds: z.array(z.string()).default([]) });
const titled = z.object({ source: z.string(), title: z.string() });
const untagged = z.record(z.string(), z.unknown());

/** How long ZCode gets to act on a command that it has accepted. */
export const settleMs = 30_000;
/** How long it gets to start the turn that usually follows a subagent's end or a resumed goal. */
const followUpMs = 2000;

const reasons: Record<string, string> = {
  background_task: "A background task ended",
  "goal-continuation": "Working toward the goal",
};

interface Turn {
  rows: Rows;
  /** Inputs that ZCode has accepted but not begun. The turn lasts until it has, even across several turns of its own. */
  awaited: Set<string>;
  steers: PendingSteers;
  /** ZCode moves a slow subagent to the background. It still edits files and asks, so the turn lasts until it ends. */
  subagents: Set<string>;
  usage?: Usage;
  cutOff: boolean;
  /** Whether the model said or did anything, which a compaction does not. */
  answered: boolean;
}

/** Follows a session's events and tells the engine of its turns and state. */
export class Turns {
  state: SessionState = emptySessionState;
  current: Turn | undefined;
  /** Whether ZCode is in a turn of its own counting. */
  running = false;
  /** Set from a stop until the user asks for more. Meanwhile, a turn that ZCode starts is hidden and must be stopped. */
  halted = false;
  /** ZCode's mode as last heard, where `plan` stands for its plan flag too. */
  mode = "build";
  readonly #cursor: Cursor;
  readonly #emit: (event: AgentEvent) => void;
  readonly #changes = new EventEmitter();
  /** ZCode stores a session, which can then be resumed, with its first turn. */
  #stored = false;
  #controlOnly = false;
  #rewindPoint: string | undefined;

  constructor(cursor: Cursor, emit: (event: AgentEvent) => void) {
    this.#cursor = cursor;
    this.#emit = emit;
  }

  setState(change: Partial<SessionState>): void {
    this.state = { ...this.state, ...change };
    this.#emit({ type: "state", state: change });
  }

  begin(): Turn {
    return (this.current ??= {
      rows: new Rows(this.#cursor.cwd, this.#emit),
      awaited: new Set(),
      steers: new PendingSteers(),
      subagents: new Set(),
      cutOff: false,
      answered: false,
    });
  }

  end(outcome: TurnOutcome, error?: TurnError): void {
    const turn = this.current;
    if (!turn) return;
    this.current = undefined;
    turn.steers.settleAll(false);
    const messageId = turn.rows.lastAnswerId;
    // ZCode can fork only at the answer that completed a turn.
    if (outcome !== "completed") this.#rewindPoint = undefined;
    else if (turn.answered) this.#rewindPoint = messageId && writeCursor({ ...this.#cursor, messageId });
    this.#emit({ type: "turn.ended", outcome, error, usage: turn.usage, rewindPoint: this.#rewindPoint });
  }

  /** Ends a turn that is waiting for nothing any more, unless ZCode goes on with it. */
  endIfIdle(): void {
    const turn = this.current;
    if (!turn || !this.#idle(turn)) return;
    const expectsMore = turn.answered || this.state.goal?.status === "active";
    void this.until(() => !this.#idle(turn), expectsMore ? followUpMs : 0).then(
      () => this.#idle(turn) && this.end("completed"),
    );
  }

  /** Gives false if the time ran out first. */
  async until(condition: () => boolean, timeoutMs: number): Promise<boolean> {
    const signal = AbortSignal.timeout(timeoutMs);
    while (!condition() && !signal.aborted) await once(this.#changes, "change", { signal }).catch(() => {});
    return condition();
  }

  /** Nothing more will be heard. */
  abandon(): void {
    this.current?.steers.settleAll(false);
    this.current = undefined;
    this.running = false;
    this.state = emptySessionState;
    this.#changes.emit("change");
  }

  take(type: string, payload: unknown): void {
    if (type === "turn.started") this.#start(started.parse(payload));
    else if (type === "turn.completed" || type === "turn.failed")
      this.#finish(ended.parse(payload), type === "turn.failed");
    else if (type === "turn.steerDrained") for (const id of drained.parse(payload).queryIds) this.#markBegun(id);
    else if (type === "session.updated") this.#update(untagged.parse(payload));
    else if (type === "session.titleUpdated") {
      const { source, title } = titled.parse(payload);
      if (source === "generated") this.#emit({ type: "title", title });
    } else return this.current?.rows.take(type, payload);
    this.#changes.emit("change");
  }

  #idle(turn: Turn): boolean {
    return turn === this.current && !this.running && !this.halted && turn.awaited.size + turn.subagents.size === 0;
  }

  #start({ inputId = "", inputSource = "", executionKind }: z.output<typeof started>): void {
    this.running = true;
    // Setting a goal is an empty turn, which the work follows under the same input.
    this.#controlOnly = executionKind === "controlOnly";
    if (!this.#stored) this.#emit({ type: "cursor", cursor: writeCursor(this.#cursor) });
    this.#stored = true;
    if (this.#controlOnly) return;
    if (!this.current && !this.halted) {
      this.#emit({ type: "turn.started", reason: reasons[inputSource] ?? "ZCode went on by itself" });
      this.begin();
    }
    this.#markBegun(inputId);
  }

  #markBegun(inputId: string): void {
    this.current?.awaited.delete(inputId);
    this.current?.steers.settle(inputId, true);
  }

  #finish(result: z.output<typeof ended>, failed: boolean): void {
    this.running = false;
    const turn = this.current;
    if (!turn || (this.#controlOnly && !failed)) return;
    turn.awaited.delete(result.inputId ?? "");
    if (this.halted) return;
    if (failed) this.end("failed", turnError.parse(result.error));
    else if (result.resultType === "cancelled") this.end("interrupted");
    else if (result.resultType !== "success")
      this.end("failed", { message: `ZCode ended the turn early: ${result.resultType}.` });
    else if (turn.cutOff) this.end("failed", { message: "The model's answer was cut off. Send a message to go on." });
    else if (this.#idle(turn)) this.end("completed");
  }

  /** `session.updated` has many forms and no tag. */
  #update(payload: Record<string, unknown>): void {
    if ("stopReason" in payload) this.#answered(modelAnswer.parse(payload));
    else if (payload.type === "model_retry_scheduled") this.current?.rows.retry(payload);
    else if ("operationId" in payload) this.#compacting(payload);
    else if ("target" in payload) this.setState({ goal: goal.parse(payload.target) });
    else if ("taskKind" in payload) this.#updateTask(task.parse(payload));
    else if ("previousMode" in payload) {
      this.mode = payload.planEnabled ? "plan" : String(payload.mode);
      if (this.mode === "plan" && payload.source === "tool") this.#emit({ type: "planning" });
    }
  }

  #updateTask(update: Task): void {
    const tasks = withTask(this.state.tasks, update);
    if (tasks !== this.state.tasks) this.setState({ tasks });
    if (update.taskKind !== "subagent" || !this.current) return;
    if (update.status === "running") return void this.current.subagents.add(update.taskId);
    this.current.subagents.delete(update.taskId);
    this.current.rows.endSubagent(update);
    this.endIfIdle();
  }

  #compacting(payload: Record<string, unknown>): void {
    this.current?.rows.compaction(payload);
    const usedTokens = payload.truePostCompactTokenCount;
    const { context } = this.state;
    if (context && typeof usedTokens === "number") this.setState({ context: { ...context, usedTokens, sources: [] } });
  }

  /** Usage is added up here because ZCode gives no sum for a turn that fails or is stopped. */
  #answered(answer: z.output<typeof modelAnswer>): void {
    const turn = this.current;
    if (!turn || answer.querySource?.endsWith("title")) return;
    if (answer.usage) {
      turn.usage = {
        inputTokens: (turn.usage?.inputTokens ?? 0) + answer.usage.inputTokens,
        cachedTokens: (turn.usage?.cachedTokens ?? 0) + answer.usage.cacheReadTokens,
        outputTokens: (turn.usage?.outputTokens ?? 0) + answer.usage.outputTokens,
      };
    }
    if (answer.querySource !== "main_turn") return;
    turn.answered = true;
    // ZCode calls a turn a success even when the stream just ended, or ran into the output limit.
    turn.cutOff = answer.stopReason === "length" || (answer.stopReason === "other" && !answer.usage?.outputTokens);
    this.setState({ context: toContext(answer, this.state.context) });
  }
}
