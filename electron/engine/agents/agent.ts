import type { AgentInfo, AgentProbe, SlashCommand } from "#shared/agents.ts";
import type { AgentEvent } from "#shared/events.ts";
import type { Answer, Request } from "#shared/timeline.ts";
import type { History } from "./history.ts";

/** What the engine lends to an adapter. */
export interface AgentHost {
  /** An owner-only folder for this adapter's own files. It exists. */
  folder: string;
  /** The user's environment, as a login shell has it and without Electron's variables. */
  env: Record<string, string>;
  /** Adds a message to the protocol log, if that is on. The log removes keys by field name and by value. */
  log(direction: "in" | "out", message: unknown): void;
  /** Names a value that must never be shown or logged. */
  keepSecret(value: string): void;
}

/** An agent's registration. `load` runs on first use, so an agent costs nothing until then. */
export interface AgentDefinition extends AgentInfo {
  /** The files and folders in a project through which this agent would run something, once the project is trusted. */
  trustFiles: string[];
  load(host: AgentHost): Promise<Agent>;
  /** With the capability `history`. It tells the host of the keys in the agent's settings, and starts no process. */
  history?(host: AgentHost): Promise<History>;
}

export interface Place {
  cwd: string;
  /** The same folder in the user's own checkout. */
  projectPath: string;
  /** Until this is set, none of the project's hooks, MCP servers or endpoint settings may take effect. */
  trusted: boolean;
}

export interface Agent {
  /** Looks at the program and its configuration as they are now. It never signs in, starts a turn or throws. */
  probe(): Promise<AgentProbe>;
  commands(place: Place): Promise<SlashCommand[]>;
  /** Throws `MemoryLost` if `resume` cannot be honoured. */
  open(options: SessionOptions): Promise<AgentSession>;
  /** One answer from the model, with no tools and no session. `signal` cancels the model request and rejects. */
  generateText(prompt: string, model: string | null, signal?: AbortSignal): Promise<string>;
  /** `values` has every required field of the form. */
  connect(form: string, values: Record<string, string>): Promise<void>;
  disconnect(connection: string): Promise<void>;
  /** Ends every process. */
  dispose(): Promise<void>;
}

export interface SessionOptions extends Place {
  /** Extra variables for the commands that the agent runs. */
  env: Record<string, string>;
  /** With `fork`, the cursor is a rewind point, maybe from another folder, and its session stays as it is. */
  resume: { cursor: string; fork: boolean } | null;
  /** Whether to send a `title` event after the first message. */
  wantsTitle: boolean;
  emit(event: AgentEvent): void;
  /**
   * Agents run in their asking mode and pass every request here, where the thread's policy or the user answers.
   * Abort `signal` when the agent stops waiting.
   */
  ask(request: Request, signal: AbortSignal): Promise<Answer>;
}

export interface Message {
  text: string;
  images: { path: string; name: string; mime: string }[];
}

export interface TurnOptions {
  model: string | null;
  effort: string | null;
  /** Use the agent's own plan mode. An approved plan leaves it within the turn. */
  planning: boolean;
}

export interface AgentSession {
  /** Starts a turn, which ends in `turn.ended` or `closed`. If this throws, no turn began. */
  send(message: Message, options: TurnOptions): Promise<void>;
  /**
   * Joins the running turn. True once the message is in the model's conversation. False, at the latest when the turn
   * ends, means that the agent does not have it and never sends it.
   */
  steer?(message: Message): Promise<boolean>;
  /** Ends the turn as `interrupted`, with its commands and all background tasks. No new turn follows from that. */
  stop(): Promise<void>;
  cancelTask?(id: string): Promise<void>;
  goal?(action: "pause" | "resume" | "clear"): Promise<void>;
  /** Releases the session and whatever it still runs, even if the agent hangs. It emits nothing afterwards. */
  close(): Promise<void>;
}

/** The agent no longer has the session or cannot go back to that point. The engine rebuilds its memory. */
export class MemoryLost extends Error {}
