import { join, resolve } from "node:path";
import envPaths from "env-paths";

/** The data folder, and what lies where in it. */
export interface Home {
  root: string;
  database: string;
  /** Made from the database, and safe to delete while no engine runs. */
  searchIndex: string;
  /** Held by the engine that owns the folder. */
  lock: string;
  /** Holds the address of the owner's socket. */
  address: string;
  /** Holds the owner's process id. */
  pid: string;
  /** Holds the variable that marks the owner's child processes, until it has stopped them. */
  marker: string;
  worktrees: string;
  archives: string;
  /** The private index of each checkpointed folder. */
  indexes: string;
  /** File content that checkpoints need and that must not enter a repository. */
  privateStore: string;
  attachments: string;
  agents: string;
  logs: string;
  /** V8's compiled form of our own code, which makes a start faster. */
  compiled: string;
  /** Chromium's profile. */
  window: string;
}

export function findHome(folder = process.env.SKEIN_HOME || envPaths("skein", { suffix: "" }).data): Home {
  const root = resolve(folder);
  return {
    root,
    database: join(root, "skein.db"),
    searchIndex: join(root, "search.db"),
    lock: join(root, "engine.lock"),
    address: join(root, "engine.address"),
    pid: join(root, "engine.pid"),
    marker: join(root, "engine.marker"),
    worktrees: join(root, "worktrees"),
    archives: join(root, "archives"),
    indexes: join(root, "indexes"),
    privateStore: join(root, "private"),
    attachments: join(root, "attachments"),
    agents: join(root, "agents"),
    logs: join(root, "logs"),
    compiled: join(root, "compiled"),
    window: join(root, "window"),
  };
}
