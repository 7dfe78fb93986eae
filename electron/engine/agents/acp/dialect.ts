import type { Model, SlashCommand } from "#shared/agents.ts";
import type { AgentHost, SessionOptions } from "../agent.ts";
import type { Interpreter, Turn } from "./turn.ts";

/** What Skein knows of one agent beyond the protocol. With it, one process serves all threads of equal trust. */
export interface Dialect {
  /** The project's files that the agent cannot be kept from acting on. */
  blockers(cwd: string): string[];
  /** The function that it gives is called only if a process has to be started. */
  prepare(host: AgentHost, trusted: boolean): Promise<() => Companion>;
}

export interface Companion {
  args: string[];
  env: Record<string, string>;
  /** A `_skein/event` notification. */
  hear(params: unknown): void;
  /** Adds what the protocol does not say. */
  describe(models: Model[]): Promise<Model[]>;
  commands(cwd: string): Promise<SlashCommand[]>;
  join(session: Joining): Promise<Member>;
  dispose(): void;
}

export interface Joining {
  id: string;
  options: SessionOptions;
  /** It belongs to no thread, gets no tools and is not kept. */
  throwaway: boolean;
  turn(): Turn | undefined;
}

export interface Member extends Interpreter {
  leave(): Promise<void>;
}
