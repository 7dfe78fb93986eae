import type { AgentEvent } from "#shared/events.ts";
import type { Item, ToolItem } from "#shared/timeline.ts";
import { type Input, ownNote, toCall, toResult, toTodos } from "./tools.ts";

/** These appear as a list, a request or a mode, or are Claude Code's own housekeeping. */
export const rowless = new Set(["TodoWrite", "AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "ToolSearch"]);
const outputPollMs = 500;

/** Where a turn takes place, and where its events go. */
export interface Scene {
  cwd: string;
  env: Record<string, string>;
  emit(event: AgentEvent): void;
}

interface Running {
  item: Item & ToolItem;
  startedAt: number;
  poll?: NodeJS.Timeout;
}

/** The rows of the tool calls that have not ended yet. */
export class ToolRows {
  #running = new Map<string, Running>();
  #todoWrites = new Map<string, Input>();
  #scene: Scene;

  constructor(scene: Scene) {
    this.#scene = scene;
  }

  add(id: string, name: string, input: Input, parentId: string | undefined): void {
    if (name === "TodoWrite" && !parentId) this.#todoWrites.set(id, input);
    const call = toCall(name, input, this.#scene.cwd);
    if (rowless.has(name) || ownNote(call, this.#scene.env) === "plan") return;
    const item: Item = { id, parentId, kind: "tool", call, status: "running", output: "" };
    this.#running.set(id, { item, startedAt: Date.now() });
    this.#scene.emit({ type: "item", item });
  }

  update(id: string, change: Partial<ToolItem>): void {
    const row = this.#running.get(id);
    if (!row) return;
    row.item = { ...row.item, ...change };
    if (row.item.status !== "running") {
      if (row.item.status !== "denied") row.item.durationMs = Date.now() - row.startedAt;
      clearInterval(row.poll);
      this.#running.delete(id);
    }
    this.#scene.emit({ type: "item", item: row.item });
  }

  /** Time spent waiting for other tools or for the user is not the tool's. */
  restartClock(id: string): void {
    const row = this.#running.get(id);
    if (row) row.startedAt = Date.now();
  }

  /** Claude Code does not stream a command's output, but gives what there is so far. */
  follow(id: string, readOutput: () => Promise<{ output: string }>): void {
    const row = this.#running.get(id);
    if (!row || row.poll) return;
    const poll = (): void =>
      void readOutput().then(
        ({ output }) => output !== row.item.output && this.update(id, { output }),
        () => clearInterval(row.poll),
      );
    row.poll = setInterval(poll, outputPollMs);
    poll();
  }

  finish(id: string, output: string, failed: boolean, detail: unknown): void {
    const todos = this.#todoWrites.get(id);
    if (todos && !failed) this.#scene.emit({ type: "state", state: { todos: toTodos(todos) } });
    const call = this.#running.get(id)?.item.call;
    if (call) this.update(id, toResult(call, output, failed, detail));
  }

  /** A subagent in the background ends with its task, long after its call has returned. */
  finishSubagent(id: string, change: Partial<ToolItem>): void {
    if (this.#running.get(id)?.item.call.kind === "subagent") this.update(id, change);
  }

  stopAll(): void {
    for (const id of this.#running.keys()) this.update(id, { status: "stopped" });
  }

  dispose(): void {
    for (const { poll } of this.#running.values()) clearInterval(poll);
    this.#running.clear();
  }
}
