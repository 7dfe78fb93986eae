import type { Mode } from "./timeline.ts";

export interface Settings {
  theme: "system" | "light" | "dark";
  /** Empty for the one that was chosen last. */
  defaultAgent: string;
  defaultMode: Mode;
  /** What a message typed during a turn does. `agent` follows the agent's own setting, and otherwise queues. */
  followUp: "agent" | "queue" | "steer";
  /** A changed file above this size is left out of checkpoints. */
  maxFileMegabytes: number;
  /** How long a turn may say nothing before a notice offers to stop it. */
  silenceSeconds: number;
  notifications: boolean;
  /** A program's name or path. Empty for the first well-known editor on PATH. */
  editor: string;
  protocolLog: boolean;
  checkForUpdates: boolean;
}

export const defaultSettings: Settings = {
  theme: "system",
  defaultAgent: "",
  defaultMode: "edit",
  followUp: "agent",
  maxFileMegabytes: 20,
  silenceSeconds: 180,
  notifications: true,
  editor: "",
  protocolLog: false,
  checkForUpdates: true,
};

export const settingRanges = {
  maxFileMegabytes: { min: 0.001, max: 2000 },
  silenceSeconds: { min: 1, max: 86_400 },
};

export interface ProjectAction {
  name: string;
  command: string;
}

/** The project's `skein.json`. */
export interface ProjectFile {
  /** A shell command that runs in each new worktree. */
  setup?: string;
  /** A shell command that tells by its exit code whether the work is sound. */
  check?: string;
  /** Shell commands that run in a thread's terminal at a click. */
  actions?: ProjectAction[];
}
