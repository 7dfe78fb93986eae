import type { SessionState } from "./agents.ts";
import type { RestoreRecord } from "./changes.ts";
import type { Mode, Prompt, Turn, TurnOutcome, Usage } from "./timeline.ts";

export interface Project {
  id: string;
  name: string;
  /** The folder that the user added. It can lie below the repository's root. */
  path: string;
  root: string;
  /** Its own scripts and agent settings may run. */
  trusted: boolean;
}

/** What a folder is, asked before it is added. */
export type FolderKind = "repository" | "home-repository" | "plain" | "missing";

/** The choices that can change between turns. A null model or effort means the agent's default. */
export interface ThreadOptions {
  model: string | null;
  effort: string | null;
  mode: Mode;
}

export interface ThreadSummary extends ThreadOptions {
  id: string;
  projectId: string;
  title: string;
  agent: string;
  status: "idle" | "running" | "waiting" | "archived";
  lastOutcome: TurnOutcome | null;
  /** The root of its worktree, or of the checkout when it works in place. */
  root: string;
  /** Where the agent works: the project's folder inside `root`. */
  cwd: string;
  inPlace: boolean;
  branch: string | null;
  baseBranch: string | null;
  port: number;
  pinned: boolean;
  /** A turn ended since the user last looked. */
  unread: boolean;
  updatedAt: number;
  /** The same for all threads that got one prompt as rivals. */
  race?: string;
  /** The project's check command is running in its folder. */
  checking: boolean;
  /** When that last ended. */
  checkedAt?: number;
  /** What its work would not merge with: a thread's id, or its base branch. */
  conflicts?: { with: string; files: string[] }[];
}

export interface QueuedMessage {
  id: number;
  prompt: Prompt;
  /** `editing` holds it and those behind it. `steering`: the agent has it, and the model has not got it yet. */
  delivery: "queued" | "editing" | "steering";
}

export interface TerminalTab {
  id: string;
  title: string;
  /** It runs the project's action of that title, and not a shell. */
  action: boolean;
  /** Set once its program has ended. */
  exitCode?: number;
}

export interface ThreadState extends SessionState {
  /** Sent one by one as turns complete. After a stop, a failure or a restart they wait for the user. */
  queue: QueuedMessage[];
  /** The agent bills extra usage, so no turn starts until the user sends a message or resumes the queue. */
  isAwaitingPaidUsageConsent: boolean;
  /** What "always in this thread" has allowed, in words. */
  grants: string[];
  terminals: TerminalTab[];
  /** Newest first. */
  restores: RestoreRecord[];
  /** Over all turns, set-aside ones included. */
  usage: Usage;
  /** Set when the running turn has been silent for long. */
  silentSince: number | null;
  /** The set-up script's last run, if it failed. */
  setupFailure: { exitCode?: number; output: string } | null;
  /** The folder that is gone, if any. A worktree can be rebuilt and a repository relocated. */
  missing: "worktree" | "repository" | null;
}

export interface ThreadView {
  thread: ThreadSummary;
  state: ThreadState;
  /** The latest turns. Earlier ones exist if the first one's number is above 1. */
  turns: Turn[];
}

/** What deleting a thread would destroy. */
export interface DeletePreview {
  turns: number;
  uncommittedFiles: string[];
  /** Ignored files and folders that exist only in the thread's worktree. */
  ignoredFiles: string[];
  /** Subjects of commits that no other branch holds. */
  unmergedCommits: string[];
  /** Files with a version that only the undo history holds. */
  undoOnlyFiles: string[];
}

export interface ProjectStorage {
  checkpointBytes: number;
  worktreeBytes: number;
  archiveBytes: number;
}
