import { oc, type } from "@orpc/contract";
import { z } from "zod";
import type { RestoreRecord } from "../changes.ts";
import type { Comment, HistoryStep, HunkPage, ReviewDiff, ReviewState } from "../review.ts";
import { commit, text, thread, turnNumber } from "./schemas.ts";

const count = z.int().min(0);
const path = z.string().min(1);
const file = z.object({ path, oldPath: path.optional() });
const run = z.object({ start: z.int().min(1), count });
const span = thread.extend({
  span: z.object({ from: commit, to: commit, snapshot: commit, firstTurn: turnNumber, lastTurn: turnNumber }),
});
const comments = thread.extend({ ids: z.array(z.int()) });

export const review = {
  /** The turns from `turn` to `lastTurn`, what came since the last review, or else all the thread's own work. */
  diff: oc
    .input(
      thread.extend({
        turn: turnNumber.optional(),
        lastTurn: turnNumber.optional(),
        unreviewed: z.boolean().optional(),
      }),
    )
    .output(type<ReviewDiff>()),
  /** In the order of `files`. */
  hunks: oc
    .input(
      thread.extend({
        from: commit,
        to: commit,
        files: z.array(file),
        hideWhitespace: z.boolean().default(false),
        page: count.default(0),
      }),
    )
    .output(type<HunkPage[]>()),
  /** A file's bytes in base64. */
  file: oc.input(thread.extend({ commit, path })).output(type<string>()),
  history: oc.input(span.extend({ file })).output(type<HistoryStep[]>()),
  /** Takes back one edit, or else the whole file. Later changes are kept; on conflict nothing changes. */
  revert: oc
    .input(span.extend({ file, edit: z.object({ old: run, new: run }).optional() }))
    .output(type<RestoreRecord>()),

  state: oc.input(thread).output(type<ReviewState>()),
  setViewed: oc.input(thread.extend({ version: z.string(), viewed: z.boolean() })),
  /** "Since last review" starts from here. */
  finish: oc.input(span),

  addComment: oc
    .input(span.extend({ file, side: z.enum(["old", "new"]), start: count, end: count, text: text.default("") }))
    .output(type<Comment>()),
  editComment: oc.input(thread.extend({ id: z.int(), text })),
  keepComments: oc.input(comments),
  removeComments: oc.input(comments),
  /** As one turn, which waits for a running one. */
  sendComments: oc.input(comments),

  /** Starts a read-only review by that agent. `state` tells how it goes. */
  askAgent: oc.input(span.extend({ agent: z.string() })),
  /** Cancels that review, or puts its outcome away. */
  dismissAgent: oc.input(thread),
};
