import { rmSync } from "node:fs";
import { excerptOf, findInTurn, type Hit, messagesOf, type Spot, spokenText } from "#shared/search.ts";
import { Database } from "./database.ts";
import { findItem, readMessageItems } from "./items.ts";
import { SearchIndex } from "./search-index.ts";
import { findTurn, readTurns } from "./turns.ts";

const turnsPerTransaction = 200;

export interface Query {
  terms: string[];
  /** Without this, every thread. */
  threads?: string[];
  limit: number;
}

/** Searches the database over a connection of its own. It blocks, so it belongs in a worker thread. */
export class Search {
  readonly #db: Database;
  readonly #indexPath: string;
  #index: SearchIndex | undefined;

  constructor(databasePath: string, indexPath: string) {
    this.#db = new Database(databasePath);
    // Each row is read once, and what the engine writes empties the cache anyway.
    this.#db.run("PRAGMA cache_size = -1000");
    this.#indexPath = indexPath;
  }

  /** Copies the write-ahead log into the database, which waits for the disk. */
  checkpoint(): void {
    this.#db.checkpoint();
  }

  /** Takes in the turns that changed, up to that change. */
  catchUp(change: number): void {
    this.#withIndex(change, () => {});
  }

  search(change: number, { terms, threads, limit }: Query): Hit[] {
    return this.#withIndex(change, (index) => {
      const hits = new Map<number, Hit>();
      for (const { turn: id, item: itemId } of index.candidates(terms, threads)) {
        const turn = hits.has(id) ? undefined : findTurn(this.#db, id);
        if (turn?.place !== "live") continue;
        const item = itemId === null ? undefined : findItem(this.#db, id, itemId);
        const excerpt = excerptOf(item ? spokenText(item) : turn.prompt.text, terms);
        if (excerpt === null) continue;
        const where = item && item.kind !== "steer" ? "answer" : "prompt";
        hits.set(id, { thread: turn.threadId, turn: turn.number, item: item?.id ?? null, where, excerpt });
        if (hits.size === limit) break;
      }
      return [...hits.values()];
    });
  }

  /** In the thread's turns below that number. */
  find(thread: string, before: number, phrase: string): Spot[] {
    const turns = readTurns(this.#db, thread, { before });
    return turns.flatMap((turn) => findInTurn({ ...turn, items: readMessageItems(this.#db, turn.id) }, phrase));
  }

  close(): void {
    this.#index?.close();
    this.#db.close();
  }

  /** An index that is damaged, or that belongs to another database, is made again. */
  #withIndex<Result>(change: number, work: (index: SearchIndex) => Result): Result {
    const attempt = (): Result => {
      const index = (this.#index ??= new SearchIndex(this.#indexPath));
      if (index.change > change) throw new Error("The search index is ahead of the database.");
      while (index.change < change) index.advance(() => this.#takeIn(index, change));
      return work(index);
    };
    try {
      return attempt();
    } catch {
      this.#index?.close();
      this.#index = undefined;
      for (const suffix of ["", "-wal", "-shm"]) rmSync(this.#indexPath + suffix, { force: true });
      return attempt();
    }
  }

  #takeIn(index: SearchIndex, upTo: number): number {
    const sql = "SELECT change, turn_id AS id FROM turn_changes WHERE change > ? AND change <= ? ORDER BY 1 LIMIT ?";
    const changes = this.#db.all<{ change: number; id: number }>(sql, index.change, upTo, turnsPerTransaction);
    for (const { id } of changes) {
      index.removeTurn(id);
      // One that is set aside can come back.
      const turn = findTurn(this.#db, id);
      if (!turn || turn.status === "running") continue;
      for (const { item, text } of messagesOf({ ...turn, items: readMessageItems(this.#db, id) }))
        index.add({ turn: id, thread: turn.threadId, item, at: Math.round(turn.startedAt) }, text);
    }
    return changes.at(-1)?.change ?? upTo;
  }
}
