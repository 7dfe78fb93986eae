import type { SessionState } from "./agents.ts";
import type { Project, ThreadState, ThreadSummary, ThreadView } from "./threads.ts";
import type { Item, TurnError, TurnHeader, TurnOutcome, Usage } from "./timeline.ts";

/** A change to the rows of one turn. Rows keep the order in which they first appeared. */
export type ItemEvent =
  /** Adds the row, or replaces the one with its id. */
  | { type: "item"; item: Item }
  /** Appends to a text or reasoning row, which the first delta creates. */
  | { type: "delta"; id: string; kind: "text" | "reasoning"; text: string }
  /** Takes back a draft that the agent threw away. */
  | { type: "item.removed"; id: string };

/** All that an adapter tells the engine. */
export type AgentEvent =
  | ItemEvent
  /** Only for a turn that the agent starts by itself. */
  | { type: "turn.started"; reason: string }
  /** Exactly once a turn. `rewindPoint` is a cursor from which a fork knows this turn and nothing later. */
  | { type: "turn.ended"; outcome: TurnOutcome; error?: TurnError; usage?: Usage; rewindPoint?: string }
  /** How to resume this session, from the moment it can be resumed. Opaque outside the adapter. */
  | { type: "cursor"; cursor: string }
  | { type: "state"; state: Partial<SessionState> }
  | { type: "title"; title: string }
  /** The model went into plan mode by itself. */
  | { type: "planning" }
  /** Whether requests are billed as extra usage, past the limit of the user's plan. */
  | { type: "billing"; isPaidUsage: boolean }
  /** The session is gone, as when its process died. A running turn fails with this error. */
  | { type: "closed"; error: TurnError };

/** What a client that watches one thread is told. The first event is always a snapshot. */
export type ThreadEvent =
  | { type: "snapshot"; view: ThreadView }
  | { type: "thread"; thread: ThreadSummary }
  | { type: "state"; state: Partial<ThreadState> }
  /** Adds the turn, or replaces its header. A turn stops `running` once its checkpoint is stored. */
  | { type: "turn"; turn: TurnHeader }
  | (ItemEvent & { turnId: number });

/** What a client that watches the list of projects and threads is told. It starts with both lists. */
export type OverviewEvent =
  | { type: "projects"; projects: Project[] }
  /** Adds or replaces these threads. With `isComplete`, there are no others. */
  | { type: "threads"; threads: ThreadSummary[]; isComplete?: boolean }
  | { type: "thread.removed"; id: string };
