/** What an agent can do beyond a plain turn. The window hides a control whose capability is off. */
export interface Capabilities {
  /** A message can join the running turn. */
  steer: boolean;
  /** Its memory can go back to an earlier turn. Without this, a restore gives it a digest. */
  rewind: boolean;
  /** The prompt `/compact` compacts its context. */
  compact: boolean;
  /** The prompt `/goal TEXT` sets a goal, which can be paused, resumed and cleared. */
  goals: boolean;
  /** Its background tasks are listed and can be cancelled. */
  tasks: boolean;
  /** Its own history can be imported. */
  history?: boolean;
}

export interface Model {
  id: string;
  name: string;
  /** The provider or profile that serves it. */
  group?: string;
  images: boolean;
  /** Thinking levels, lowest first. */
  efforts: string[];
  defaultEffort?: string;
}

/** A form that gives an agent access to models, such as a Coding Plan key. */
export interface ConnectionForm {
  id: string;
  label: string;
  help: string;
  /** It says which program to run, so it is offered before one is found. */
  namesProgram?: boolean;
  fields: { name: string; label: string; secret?: boolean; optional?: boolean; placeholder?: string }[];
}

/** What a status check found. It never holds a key. */
export interface AgentProbe {
  /** Null when the program was not found. */
  version: string | null;
  path: string | null;
  /** Why the agent cannot be used and how to mend that. Null when it is ready. */
  problem: string | null;
  /** The agent's default comes first. */
  models: Model[];
  /** The filled-in forms. */
  connections: { id: string; label: string; detail: string }[];
  /** What a message typed during a turn should do, where the agent's own settings say. */
  followUp?: "queue" | "steer";
}

export interface AgentInfo {
  id: string;
  name: string;
  /** Where to get the program. */
  homepage: string;
  /** Kept out of the way unless its program is found. */
  optional?: boolean;
  capabilities: Capabilities;
  connectionForms: ConnectionForm[];
}

export type AgentStatus = AgentInfo & AgentProbe & { ready: boolean };

export const isOffered = ({ optional, path }: AgentStatus): boolean => !optional || path !== null;

export interface SlashCommand {
  /** Without the slash. */
  name: string;
  description: string;
  kind: "command" | "skill";
}

export interface Todo {
  text: string;
  status: "pending" | "active" | "done";
}

/** What an agent reports about its session as a whole. */
export interface SessionState {
  todos: Todo[];
  /** Background work that is still running. */
  tasks: { id: string; label: string }[];
  goal: { text: string; status: "active" | "paused" | "done" } | null;
  /** `sources` splits the used tokens; the shares add up to 1. */
  context: { usedTokens: number; maxTokens: number; sources: { name: string; share: number }[] } | null;
  commands: SlashCommand[];
  mcpServers: { name: string; status: "connected" | "pending" | "failed" }[];
}

export const emptySessionState: SessionState = {
  todos: [],
  tasks: [],
  goal: null,
  context: null,
  commands: [],
  mcpServers: [],
};

/** A thread that names no model runs on the agent's first. */
export function chosenModel(agent: AgentStatus | undefined, { model }: { model: string | null }): Model | undefined {
  return model === null ? agent?.models[0] : agent?.models.find(({ id }) => id === model);
}

export function requireVision(model: Model | undefined): void {
  if (model?.images === false)
    throw new Error(`${model.name} cannot read images. Choose a model that can, or send text only.`);
}
