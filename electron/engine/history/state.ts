import type { ImportStatus } from "#shared/api/history.ts";
import { Feed } from "../feed.ts";
import type { Home } from "../home.ts";
import type { Search } from "../store/search.ts";
import type { Reader } from "./reader.ts";
import { LazyWorker } from "./workers.ts";

const readerIdleMs = 5000;
const searchIdleMs = 120_000;

export interface Run {
  status: ImportStatus;
  cancel: AbortController;
  /** Null once it has. */
  ending: Promise<void> | null;
}

/** What import and search have going on in an engine. Until one of them is used, that is nothing. */
export class HistoryState {
  readonly reader: LazyWorker<Reader>;
  readonly searcher: LazyWorker<Search>;
  /** Each agent's latest import. */
  readonly runs = new Map<string, Run>();
  readonly progress = new Feed<ImportStatus>();
  /** By thread: the reading of its session that is under way. */
  readonly arrivals = new Map<string, Promise<unknown>>();

  constructor(home: Home, env: Record<string, string>) {
    this.reader = new LazyWorker({ role: "reader", home, env }, readerIdleMs);
    this.searcher = new LazyWorker({ role: "search", home, env }, searchIdleMs);
  }

  get isImporting(): boolean {
    return this.runs.values().some((run) => run.ending);
  }

  async stop(): Promise<void> {
    for (const run of this.runs.values()) run.cancel.abort();
    await Promise.allSettled([...this.runs.values().map((run) => run.ending), ...this.arrivals.values()]);
    await Promise.all([this.reader.stop(), this.searcher.stop()]);
  }
}
