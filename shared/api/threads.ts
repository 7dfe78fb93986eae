import { eventIterator, oc, type } from "@orpc/contract";
import { z } from "zod";
import type { RerunPreview } from "../changes.ts";
import type { ThreadEvent } from "../events.ts";
import type { CheckResult } from "../races.ts";
import type { DeletePreview, ThreadSummary } from "../threads.ts";
import type { Turn } from "../timeline.ts";
import { answer, options, project, prompt, text, thread, turnNumber } from "./schemas.ts";

/** `base` defaults to what the project has checked out. */
const place = project.extend({ agent: z.string(), base: z.string().optional(), inPlace: z.boolean().default(false) });
const queued = thread.extend({ id: z.int() });
const summary = type<ThreadSummary>();

/** A `thread` is an id or a unique prefix of one. */
export const threads = {
  list: oc.input(project.partial()).output(type<ThreadSummary[]>()),
  get: oc.input(thread).output(summary),
  /** Events come in batches. */
  watch: oc.input(thread).output(eventIterator(type<ThreadEvent[]>())),
  /** The last `limit` turns numbered below `before`, oldest first. Without either, all of them. */
  turns: oc
    .input(thread.extend({ before: turnNumber.optional(), limit: z.int().positive().optional() }))
    .output(type<Turn[]>()),

  /** Gets a worktree and an agent ready while the first prompt is being typed. Cheap to repeat. */
  prepare: oc.input(place),
  /** Returns once the prompt is stored. If it throws, nothing was made and the caller still has the prompt. */
  create: oc.input(place.extend({ prompt, options: options.default({}) })).output(summary),
  /** A new thread and worktree with the files and conversation at the end of that turn. */
  fork: oc.input(thread.extend({ turn: turnNumber, agent: z.string().optional() })).output(summary),
  update: oc.input(
    thread.extend(options.shape).extend({
      title: z.string().trim().min(1).max(200).optional(),
      pinned: z.boolean().optional(),
      unread: z.boolean().optional(),
    }),
  ),
  /** Starts the thread's agent ahead of a prompt, which also brings its commands into the thread's state. */
  wake: oc.input(thread),

  /** During a turn, `followUp` overrides the setting. `turnId` is that of the message's own turn, unless it steers. */
  send: oc
    .input(thread.extend({ prompt, followUp: z.enum(["queue", "steer"]).optional() }))
    .output(type<{ turnId: number }>()),
  /** Carries on from the last turn, which failed or was stopped, and keeps its work. */
  continue: oc.input(thread).output(type<{ turnId: number }>()),
  /** Returns once the turn has ended. */
  stop: oc.input(thread),
  /** Dismisses the notice about a silent turn. */
  keepWaiting: oc.input(thread),
  answer: oc.input(thread.extend({ item: z.string(), answer })),
  revokeGrant: oc.input(thread.extend({ grant: z.string() })),
  previewRerun: oc.input(thread.extend({ turn: turnNumber })).output(type<RerunPreview>()),
  /**
   * Takes back that turn and the later ones, undoably, and runs it again: with its own prompt, or with this one.
   * Other edits are kept. Where they conflict it refuses, unless `discardEdits` takes them back too.
   */
  rerun: oc.input(
    thread.extend({ turn: turnNumber, prompt: prompt.optional(), discardEdits: z.boolean().default(false) }),
  ),
  cancelTask: oc.input(thread.extend({ task: z.string() })),
  goal: oc.input(thread.extend({ action: z.enum(["pause", "resume", "clear"]) })),

  queue: {
    edit: oc.input(queued.extend({ text })),
    /** Keeps the message from being sent, from the first event until the call is aborted. */
    hold: oc.input(queued).output(eventIterator(type<null>())),
    move: oc.input(queued.extend({ toIndex: z.int().min(0) })),
    remove: oc.input(queued),
    /** Lets a paused queue move on, which also consents to paid usage. */
    resume: oc.input(thread),
    /** Steers the running turn if the agent can, and otherwise stops it and goes first. */
    sendNow: oc.input(queued),
  },

  /** Runs the project's set-up script again. Null if there is none. */
  setup: oc.input(thread).output(type<CheckResult | null>()),
  archive: oc.input(thread),
  unarchive: oc.input(thread),
  /** Makes a missing worktree again from the thread's last snapshot. */
  rebuild: oc.input(thread),
  /** Points the thread at the place to which its worktree was moved. */
  relocate: oc.input(thread.extend({ path: z.string() })),
  previewDelete: oc.input(thread).output(type<DeletePreview>()),
  delete: oc.input(thread),
};
