import { oc, type } from "@orpc/contract";
import { z } from "zod";
import { type LandingPreview, type Outcome, type PullRequest, strategies } from "../landing.ts";
import { text, thread } from "./schemas.ts";

/** Without a message, the thread's agent writes one. */
const committing = thread.extend({
  message: text
    .refine((value) => value.trim() !== "", "The commit message is empty.")
    .refine((value) => !value.includes("\0"), "A commit message cannot hold a NUL character.")
    .optional(),
});
const outcome = type<Outcome>();

/** Aborting a call stops its hook or its push. */
export const landing = {
  preview: oc.input(thread).output(type<LandingPreview>()),
  /** Makes this local branch the one that the thread lands on and updates from. */
  setBase: oc.input(thread.extend({ branch: z.string() })),
  /** A commit message for all that would land. The thread's title, if the agent gives none. */
  suggestMessage: oc.input(thread).output(type<string>()),
  /** Commits the uncommitted work to the thread's own branch. */
  commit: oc.input(committing).output(outcome),
  /** Brings the base's new commits into the thread. Uncommitted work stays uncommitted. */
  update: oc.input(thread).output(outcome),
  /** Updates in spite of conflicts, and starts a turn in which the agent resolves them. Null if there were none. */
  resolve: oc.input(thread).output(type<{ turnId: number } | null>()),
  /** Updates the thread and runs the project's check there first, unless that tree has passed or `check` is false. */
  land: oc
    .input(committing.extend({ strategy: z.enum(strategies).default("squash"), check: z.boolean().default(true) }))
    .output(outcome),
  /** Takes the last landing off the base. The thread keeps the work. */
  undo: oc.input(thread).output(outcome),
  /** Commits what is uncommitted first. `force` replaces only commits that the thread's branch once had. */
  push: oc
    .input(committing.extend({ force: z.boolean().default(false) }))
    .output(type<{ remote: string; branch: string }>()),
  /** The latest one from the thread's branch. */
  pullRequest: oc.input(thread).output(type<PullRequest | null>()),
  /** Commits, pushes, and opens one unless one is open. The message gives its title and body. */
  openPullRequest: oc.input(committing.extend({ draft: z.boolean().default(false) })).output(type<PullRequest>()),
};
