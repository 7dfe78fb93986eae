import { z } from "zod";

const commit = z.string();
const paths = z.array(z.string());
const move = z.object({ from: z.string(), to: z.string() });

const gitState = z.object({
  /** Null on a branch that has no commit. */
  head: commit.nullable(),
  /** MERGE_HEAD, during a merge. */
  merging: commit.nullable(),
  /** Null when HEAD is detached. */
  branch: z.string().nullable(),
  /** `branch` is the one that Skein made for the thread, which may have been renamed since. */
  isThreadBranch: z.boolean(),
  /** The base branch's commit when `forkPoint` was computed. */
  baseTip: commit.nullable(),
  /** The newest ancestor of `head` or `merging` that is or was on the base. */
  forkPoint: commit.nullable(),
  /**
   * The version of the base that the files derive from: the thread's own changes are the diff from it to the files.
   * Usually `forkPoint`. It is a commit of Skein's where HEAD moved without the files, or the files without HEAD.
   * Null stands for the empty tree.
   */
  baseline: commit.nullable(),
  /** The length of HEAD's reflog. Recorded only while `baseline` is not `forkPoint`. */
  reflogLength: z.number().optional(),
  /** A merge whose conflicts in `files` no completed turn has resolved. `commit` has the files as it left them. */
  delegatedMerge: z.object({ commit, files: paths }).optional(),
});

const resumeState = z.object({
  resume: z.object({ cursor: z.string(), fork: z.boolean() }).nullable(),
  digestFrom: z.number().nullable(),
});

const conversation = z.object({ tipTurnId: z.number().nullable(), resumeState });

const recordedState = conversation.extend({
  /** Orders the states of all threads. */
  sequence: z.number(),
  /** The state whose files these derive from: the previous one, or the target of a restore. */
  parentSequence: z.number().nullable(),
  snapshot: commit,
  /** Null for a state that format 1 recorded. */
  git: gitState.nullable(),
  /** What format 1 did record of the git state, where `git` is null. */
  format1Git: gitState.pick({ head: true, merging: true, branch: true, delegatedMerge: true }).partial().optional(),
  /** No ref keeps its objects. */
  isPruned: z.boolean().optional(),
});

const undoMethod = z.enum(["reset", "revert"]);

const landing = z.object({
  branch: z.string(),
  from: commit.nullable(),
  to: commit,
  /** What it changed on `branch`. */
  paths,
  undo: z.object({ method: undoMethod, sequence: z.number() }).optional(),
});

/** What committing an operation stores, beyond the state that git reports. */
const completion = z.object({
  label: z.string().optional(),
  git: gitState.pick({ baseTip: true, forkPoint: true, baseline: true, delegatedMerge: true }).optional(),
  /** The files as the operation left them, where that is known without a capture. */
  snapshot: commit.optional(),
  paths: paths.optional(),
  parentSequence: z.number().optional(),
  conversation: conversation.optional(),
  landing: landing.optional(),
  undoneLanding: z.object({ operationId: z.number(), method: undoMethod }).optional(),
});

/** What an operation is about to do. Each part is durable before it is begun. */
const intent = z.object({
  /** Writes `paths` from a checkpoint. `baseline` belongs to `snapshot`, the state that it goes back to. */
  restore: z.object({ paths, snapshot: commit, baseline: commit.nullable() }).optional(),
  /** Changes the thread's files from one tree to the other. */
  move: move.optional(),
  /** Moves HEAD in a way that a failure must take back. A plain commit either happens or does not. */
  movesHead: z.boolean().optional(),
  /** Moves the base. Once that has happened the operation is committed with `completion`, and never rolled back. */
  advance: z
    .object({
      branch: z.string(),
      checkout: z.string().nullable(),
      from: commit.nullable(),
      to: commit,
      isBackward: z.boolean().optional(),
      at: z.number(),
      completion,
    })
    .optional(),
});

export const operationSchema = z.object({
  id: z.number(),
  threadId: z.string(),
  parentId: z.number().nullable(),
  turnId: z.number().nullable(),
  kind: z.enum([
    "turn",
    "setup",
    "check",
    "restore",
    "revert",
    "undo",
    "redo",
    "update",
    "commit",
    "land",
    "undo-landing",
    "archive",
    "unarchive",
    "rebuild",
    "fork",
  ]),
  label: z.string(),
  /** For display and for pruning by age. Nothing is ordered by it. */
  at: z.number(),
  /** Present until the operation commits. */
  intent: intent.optional(),
  /** Null in the intent of an operation on the worktree itself. `after` is also null until it ends, or if its checkpoint failed. */
  before: recordedState.nullable(),
  after: recordedState.nullable(),
  /** The paths that it changed. For a script, only those that are not the thread's work. */
  paths,
  /** The paths that changed between the previous operation and `before`. Absent in format 1. */
  handEditedPaths: paths.optional(),
  /** While a turn runs, the repository's stash at its start. Afterwards, the entries that were dropped. */
  stash: z.array(z.object({ commit, message: z.string() })).optional(),
  movesConversation: z.boolean().optional(),
  /** The agent could not rewind to `after`, and gets a summary of the turns that it lacks. */
  requiresSummary: z.boolean().optional(),
  /** The operation that this one took back. */
  undoes: z.number().optional(),
  isUndone: z.boolean().optional(),
  /** Copied from the thread that this one was forked from. */
  isInherited: z.boolean().optional(),
  landing: landing.optional(),
});

export type Operation = z.infer<typeof operationSchema>;
export type Intent = z.infer<typeof intent>;
export type Completion = z.infer<typeof completion>;
export type Conversation = z.infer<typeof conversation>;
export type RecordedState = z.infer<typeof recordedState>;
export type GitState = z.infer<typeof gitState>;
export type Landing = z.infer<typeof landing>;
