/** One path that differs between two snapshots. Paths are relative to the repository's root and use `/`. */
export interface FileChange {
  path: string;
  status: "added" | "modified" | "deleted" | "renamed";
  oldPath?: string;
  additions: number;
  deletions: number;
  binary: boolean;
  /** Octal, such as `100755`. Present when the type or the permissions changed. */
  modes?: { from: string; to: string };
}

/** Something in the folder that a checkpoint does not hold, and that a restore therefore leaves alone. */
export interface Uncovered {
  path: string;
  reason: "too-large" | "lfs" | "nested-repository" | "unreadable" | "special";
}

export const uncoveredReasons: Record<Uncovered["reason"], string> = {
  "too-large": "larger than the size cap",
  lfs: "stored by Git LFS, and larger than the size cap",
  "nested-repository": "a repository of its own",
  unreadable: "could not be read",
  special: "not a regular file",
};

/** What a turn destroyed that no diff shows. Going back past the turn puts it back. */
export interface TurnLosses {
  ignoredFiles: { path: string; status: "modified" | "deleted" }[];
  /** The messages of the stash entries that were dropped. */
  stashEntries: string[];
  areFilesRestored?: boolean;
  isStashRestored?: boolean;
}

/** Two snapshots and what differs between them. */
export interface Comparison {
  from: string;
  to: string;
  files: FileChange[];
}

export type RestoreScope = "both" | "files" | "conversation";

export interface RestorePreview {
  /** What the restore would do to each file: `deleted` means that it would remove it. */
  files: (FileChange & { changedByUser: boolean; fromBase: boolean })[];
  leftAlone: Uncovered[];
  /** Files that other threads in the same folder changed, which stay as they are. */
  keptForOthers: string[];
  turnsSetAside: number;
  /** The agent cannot rewind to this point, so it will get a digest of the turns it lacks. */
  rebuildsMemory: boolean;
}

/** What Retry or Edit prompt would do to the files. */
export interface RerunPreview {
  files: FileChange[];
  /** Files that keep changes which the set-aside turns did not make. */
  keptEdits: string[];
  /** Files in which such changes conflict with taking the turns back. */
  conflicts: string[];
}

/** A restore, a revert or the undoing of one. Each keeps a snapshot of the moment before it. */
export interface RestoreRecord {
  id: number;
  kind: "restore" | "revert" | "undo" | "redo";
  /** Such as "Restored to turn 2". */
  label: string;
  at: number;
  undone: boolean;
  fileCount: number;
  /** The agent could not rewind to this point, and gets a digest of the turns it lacks. */
  rebuildsMemory: boolean;
}
