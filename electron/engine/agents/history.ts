import type { Todo } from "#shared/agents.ts";
import type { Item, TurnError, TurnOutcome, Usage } from "#shared/timeline.ts";

/** A conversation that the user had in the agent itself. */
export interface PastSession {
  id: string;
  /** The store or transcript that holds it. */
  file: string;
  folder: string;
  title: string;
  updatedAt: number;
  archived: boolean;
  /** Differs whenever the conversation does. */
  stamp: string;
}

export interface PastTurn {
  /** The same at every reading. */
  id: string;
  origin: "user" | "agent";
  prompt: string;
  model: string | null;
  status: TurnOutcome;
  startedAt: number;
  endedAt: number;
  error?: TurnError;
  usage?: Usage;
  items: Item[];
  /** As the turn left them. */
  todos: Todo[];
  rewindPoint?: string;
}

/** Told of a part that is damaged and left out. It never quotes that part, which may hold a key. */
export type Report = (problem: string) => void;

/** Reads what the agent has stored, and never writes there. It runs in a worker thread, so it may block. */
export interface History {
  /** Empty where the agent has stored nothing. */
  list(report: Report): Promise<PastSession[]>;
  read(session: PastSession, report: Report): AsyncIterable<PastTurn>;
  /** The id of the session that one of the adapter's cursors names. */
  sessionOf(cursor: string): string | undefined;
}

/** A turn counts as interrupted until its answer is seen. */
export function beginTurn(start: Pick<PastTurn, "id" | "origin" | "prompt" | "startedAt">, last?: PastTurn): PastTurn {
  return {
    ...start,
    model: null,
    status: "interrupted",
    endedAt: start.startedAt,
    items: [],
    todos: last?.todos ?? [],
  };
}

export function addTokens(turn: PastTurn, { inputTokens, cachedTokens, outputTokens }: Usage): void {
  turn.usage ??= { inputTokens: 0, cachedTokens: 0, outputTokens: 0 };
  turn.usage.inputTokens += inputTokens;
  turn.usage.cachedTokens += cachedTokens;
  turn.usage.outputTokens += outputTokens;
}
