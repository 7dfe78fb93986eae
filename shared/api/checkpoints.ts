import { oc, type } from "@orpc/contract";
import { z } from "zod";
import type { Comparison, RestorePreview, RestoreRecord } from "../changes.ts";
import { commit, thread, turnNumber } from "./schemas.ts";

const target = thread.extend({ turn: turnNumber, scope: z.enum(["both", "files", "conversation"]).default("both") });
const record = type<RestoreRecord>();

export const checkpoints = {
  /** One turn's changes. Without `turn`, the thread's own work, from its base to the folder as it is now. */
  compare: oc.input(thread.extend({ turn: turnNumber.optional() })).output(type<Comparison>()),
  /** A patch that `git apply` takes, binaries included. Base64, because a file need not be UTF-8. */
  exportPatch: oc.input(thread.extend({ from: commit, to: commit })).output(type<string>()),

  previewRestore: oc.input(target).output(type<RestorePreview>()),
  /** Goes back to the end of that turn; 0 is before the first. */
  restore: oc.input(target).output(record),
  /** Takes out one turn's file changes and keeps later ones. On conflict it names the files and changes nothing. */
  revert: oc.input(thread.extend({ turn: turnNumber })).output(record),
  /** Puts back the ignored files and the stash entries that the turn destroyed, and keeps the rest of its work. */
  recover: oc.input(thread.extend({ turn: turnNumber })),
  /** Takes back that record, which can itself be an undo. Without `id`, the last restore or revert. */
  undo: oc.input(thread.extend({ id: z.int().optional() })).output(record),
};
