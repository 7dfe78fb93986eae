import { fold } from "#shared/search.ts";
import { Database } from "./database.ts";

// Which messages may hold a text, by their runs of three characters. It is a file of its own, so that keeping it never
// holds up a turn, and it can always be made again from the database.

const schema = `
  CREATE TABLE progress (change INTEGER NOT NULL) STRICT;
  INSERT INTO progress VALUES (0);
  CREATE TABLE messages (id INTEGER PRIMARY KEY, turn INTEGER, thread TEXT, item TEXT, at INTEGER) STRICT;
  CREATE INDEX messages_of_turn ON messages (turn);
  CREATE VIRTUAL TABLE grams USING fts5 (
    text, tokenize = 'trigram case_sensitive 1', detail = none, content = '', contentless_delete = 1
  );
  CREATE VIRTUAL TABLE known_grams USING fts5vocab (grams, row);
`;
/** More would narrow the choice no further than checking the messages does. */
const gramsPerQuery = 32;
/** A short term that begins more runs than this is so common that checking every message soon finds enough. */
const gramsPerShortTerm = 100;
const firstPage = 500;
const gap = "\u0001";

export interface Candidate {
  turn: number;
  item: string | null;
}

/** With gaps around each Chinese character, one of them, and two, make a run of three. */
function spread(folded: string): string {
  return folded.replace(/[\u2e80-\u{10ffff}]+/gu, (run) => gap + [...run].join(gap) + gap);
}

function gramsOf(term: string): string[] {
  const characters = [...spread(term)];
  return characters.slice(2).map((_, index) => characters.slice(index, index + 3).join(""));
}

function joinGrams(grams: string[], operator: "AND" | "OR"): string {
  return grams.map((gram) => `"${gram.replaceAll('"', '""')}"`).join(` ${operator} `);
}

export class SearchIndex {
  readonly #db: Database;

  constructor(path: string) {
    this.#db = new Database(path, [schema]);
  }

  /** The last of the database's changes that it has taken in. */
  get change(): number {
    return this.#db.all<{ change: number }>("SELECT change FROM progress")[0]!.change;
  }

  /** Runs `work`, which returns how far it got, as one transaction. */
  advance(work: () => number): void {
    this.#db.transaction(() => this.#db.run("UPDATE progress SET change = ?", work()));
  }

  removeTurn(turn: number): void {
    const removed = this.#db.all<{ id: number }>("SELECT id FROM messages WHERE turn = ?", turn);
    for (const { id } of removed) {
      this.#db.run("DELETE FROM grams WHERE rowid = ?", id);
      this.#db.run("DELETE FROM messages WHERE id = ?", id);
    }
  }

  add(message: Candidate & { thread: string; at: number }, text: string): void {
    const id = this.#db.run("INSERT INTO messages VALUES (NULL, @turn, @thread, @item, @at)", message);
    // The spaces let the last two characters begin a run too.
    this.#db.run("INSERT INTO grams (rowid, text) VALUES (?, ?)", id, `${spread(fold(text))}  `);
  }

  /** Every message that holds all the terms, and some that do not. Newest turn first. */
  *candidates(terms: string[], threads: string[] | undefined): Generator<Candidate> {
    const query = this.#query(terms);
    if (query === "") return;
    const sql = `SELECT turn, item FROM ${query ? "grams (@query) CROSS JOIN messages ON id = grams.rowid" : "messages"}
      WHERE @threads IS NULL OR thread IN (SELECT value FROM json_each(@threads))
      ORDER BY at DESC, turn DESC, id LIMIT @limit OFFSET @offset`;
    // Sorting a few of many is much quicker than sorting all, and the first few are usually enough.
    for (let offset = 0, limit = firstPage; ; offset += limit, limit *= 16) {
      const page = this.#db.all<Candidate>(sql, { query, threads: JSON.stringify(threads) ?? null, limit, offset });
      yield* page;
      if (page.length < limit) return;
    }
  }

  close(): void {
    this.#db.close();
  }

  /** Null if any message may match, and empty if none can. */
  #query(terms: string[]): string | null {
    const grams = [...new Set(terms.flatMap(gramsOf))];
    if (grams.length > 0) return joinGrams(grams.slice(0, gramsPerQuery), "AND");
    const longest = terms.reduce((a, b) => (b.length > a.length ? b : a));
    const sql = "SELECT term FROM known_grams WHERE term >= ? AND term < ? LIMIT ?";
    const found = this.#db.all<{ term: string }>(sql, longest, `${longest}\u{10ffff}`, gramsPerShortTerm);
    const starts = found.map(({ term }) => term);
    return starts.length < gramsPerShortTerm ? joinGrams(starts, "OR") : null;
  }
}
