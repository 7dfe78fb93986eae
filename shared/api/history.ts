import { eventIterator, oc, type } from "@orpc/contract";
import { z } from "zod";
import type { Hit, Spot } from "../search.ts";
import { project, thread } from "./schemas.ts";

/** An agent whose own history can be imported. */
export interface HistorySource {
  agent: string;
  name: string;
  /** Sessions that have not been imported, without those that Skein started. */
  fresh: number;
  /** Why its history cannot be read. */
  problem: string | null;
}

export interface ImportStatus {
  agent: string;
  stage: "listing" | "reading" | "done" | "cancelled" | "failed";
  /** Of the sessions that are new or have changed. */
  done: number;
  total: number;
  imported: number;
  updated: number;
  /** Unchanged, deleted in Skein, started by Skein, or unreadable. */
  skipped: number;
  /** The first few hundred. For a failed import, the last one says why. */
  problems: string[];
  moreProblems: number;
}

const agent = z.object({ agent: z.string() });
const text = z.string().max(1000, "The text to search for is longer than the limit of 1,000 characters");

export const history = {
  sources: oc.output(type<HistorySource[]>()),
  /** Returns once the import has ended, in whatever stage. One that is under way is joined. */
  import: oc.input(agent).output(type<ImportStatus>()),
  /** Keeps the threads that have arrived. Returns once the import has ended. */
  cancel: oc.input(agent),
  /** Each agent's latest import since the engine started, and then each change. */
  progress: oc.output(eventIterator(type<ImportStatus[]>())),
  /** Titles first, then the newest messages, one a turn. Empty text finds nothing, but gets the index ready. */
  search: oc
    .input(project.partial().extend({ text, limit: z.int().min(1).max(10_000).default(50) }))
    .output(type<{ hits: Hit[]; more: boolean }>()),
  /** Every occurrence of the phrase in one thread, oldest first. */
  find: oc.input(thread.extend({ text: text.min(1) })).output(type<Spot[]>()),
};
