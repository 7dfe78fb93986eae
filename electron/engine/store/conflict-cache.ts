import type { Database } from "./database.ts";
import { DamagedRowError, DocumentFormat } from "./documents.ts";
import { mergeSchema, workSchema } from "./schemas/conflict-cache.ts";

export const workFormat = new DocumentFormat("conflict_cache", workSchema);
export const mergeFormat = new DocumentFormat("conflict_cache", mergeSchema);

/** What the conflict radar has computed for one repository, open for one sweep. Each result is stored at once. */
export class ConflictCache {
  readonly #db: Database;
  readonly #root: string;
  readonly #rows: Map<string, string>;
  readonly #usedKeys = new Set<string>();

  constructor(db: Database, root: string) {
    this.#db = db;
    this.#root = root;
    const rows = db.all<{ key: string; data: string }>("SELECT key, data FROM conflict_cache WHERE root = ?", root);
    this.#rows = new Map(rows.map(({ key, data }) => [key, data]));
  }

  /** The commits that the results name, which git may have pruned since. */
  listCommits(): string[] {
    const sql =
      "SELECT iif(json_valid(data), data ->> 'commit', NULL) AS id FROM conflict_cache WHERE root = ? AND id IS NOT NULL";
    return this.#db.all<{ id: string }>(sql, this.#root).map(({ id }) => id);
  }

  /** Undefined for a damaged row too, which is then computed again. */
  get<Result>(format: DocumentFormat<Result>, key: string): Result | undefined {
    this.#usedKeys.add(key);
    const data = this.#rows.get(key);
    const result = data === undefined ? undefined : format.parse({ rowKey: key, data });
    return result instanceof DamagedRowError ? undefined : result;
  }

  set(key: string, result: object): void {
    const data = JSON.stringify(result);
    this.#db.run("REPLACE INTO conflict_cache VALUES (?, ?, ?)", this.#root, key, data);
    this.#rows.set(key, data);
  }

  /** Deletes the results that this sweep did not ask for, and those of repositories other than `projectRoots`. */
  prune(projectRoots: string[]): void {
    const unusedKeys = [...this.#rows.keys()].filter((key) => !this.#usedKeys.has(key));
    const values = "(SELECT value FROM json_each(?))";
    const sql = `DELETE FROM conflict_cache WHERE (root = ? AND key IN ${values}) OR root NOT IN ${values}`;
    this.#db.run(sql, this.#root, JSON.stringify(unusedKeys), JSON.stringify(projectRoots));
  }
}
