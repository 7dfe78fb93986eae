import { z } from "zod";
import type { SessionState } from "#shared/agents.ts";
import type { SessionOptions } from "../agent.ts";
import type { Server } from "./server.ts";

const itemEvent = z.object({ item: z.object({ id: z.string(), type: z.literal("commandExecution") }) });
const terminals = z.object({ data: z.array(z.object({ itemId: z.string(), processId: z.string() })) });

/** Codex's running commands. Any of them may outlive its turn, and is then a background task. */
export class Tasks {
  readonly #server: Server;
  readonly #options: SessionOptions;
  /** The thread of each running command. */
  readonly #threads = new Map<string, string>();
  #listed: SessionState["tasks"] = [];

  constructor(server: Server, options: SessionOptions) {
    this.#server = server;
    this.#options = options;
  }

  /** Says whether this was the end of an earlier turn's command, which no row shows. */
  hear(method: string, params: unknown, threadId: string): boolean {
    if (method !== "item/started" && method !== "item/completed") return false;
    const id = itemEvent.safeParse(params).data?.item.id;
    if (!id) return false;
    if (method === "item/started") return (this.#threads.set(id, threadId), false);
    const wasListed = this.#listed.some((task) => task.id === id);
    if (wasListed) this.#list(this.#listed.filter((task) => task.id !== id));
    return !this.#threads.delete(id) || wasListed;
  }

  add(tasks: SessionState["tasks"]): void {
    if (tasks.length > 0) this.#list([...this.#listed, ...tasks]);
  }

  async cancel(id: string): Promise<void> {
    const threadId = this.#threads.get(id);
    if (!threadId) return;
    const { data } = terminals.parse(await this.#server.request("thread/backgroundTerminals/list", { threadId }));
    const processId = data.find(({ itemId }) => itemId === id)?.processId;
    if (processId) await this.#server.request("thread/backgroundTerminals/terminate", { threadId, processId });
  }

  async endAll(): Promise<void> {
    const threads = new Set(this.#threads.values());
    this.#threads.clear();
    this.#list([]);
    await Promise.all(
      threads.values().map((threadId) => this.#server.request("thread/backgroundTerminals/clean", { threadId })),
    );
  }

  #list(tasks: SessionState["tasks"]): void {
    this.#listed = tasks;
    this.#options.emit({ type: "state", state: { tasks } });
  }
}
