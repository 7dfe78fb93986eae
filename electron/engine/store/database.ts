import { dirname } from "node:path";
import Sqlite from "better-sqlite3";
import { messageOf } from "#shared/errors.ts";
import { DamagedRowError, type DocumentFormat, type DocumentRow } from "./documents.ts";
import { type Migration, migrations as ownMigrations } from "./migrations.ts";

const settleDelayMs = 1000;

export class Database {
  /** Called once for each damaged row that a read skips. */
  onDamagedRow: (error: DamagedRowError) => void = () => {};
  readonly #reportedDamage = new Set<string>();
  readonly #path: string;
  readonly #db: Sqlite.Database;
  readonly #statements = new Map<string, Sqlite.Statement>();
  #settleTimer: NodeJS.Timeout | undefined;
  #leavesCheckpoints = false;
  #damage: Error | undefined;

  constructor(path: string, migrations = ownMigrations) {
    this.#path = path;
    let db: Sqlite.Database | undefined;
    try {
      migrate((db = new Sqlite(path)), path, migrations);
    } catch (error) {
      db?.close();
      const message = `The database ${path} could not be opened, and was left as it is: ${messageOf(error)}`;
      throw this.#explain(error) ?? new Error(message);
    }
    this.#db = db;
  }

  /** Returns the id of the row that it inserted, if any. */
  run(sql: string, ...values: unknown[]): number {
    if (this.#damage) throw this.#damage;
    return this.#explained(() => Number(this.#prepare(sql).run(...values).lastInsertRowid));
  }

  all<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.#explained(() => this.#prepare(sql).all(...values) as Row[]);
  }

  /** Parses each `DocumentRow` that `sql` selects. Throws a `DamagedRowError` for the first damaged one. */
  documents<Document>(format: DocumentFormat<Document>, sql: string, ...values: unknown[]): Document[] {
    return this.all<DocumentRow>(sql, ...values).map((row) => {
      const document = format.parse(row);
      if (document instanceof DamagedRowError) throw document;
      return document;
    });
  }

  /** As `documents`, but reports and skips damaged rows. */
  validDocuments<Document>(format: DocumentFormat<Document>, sql: string, ...values: unknown[]): Document[] {
    return this.all<DocumentRow>(sql, ...values).flatMap((row) => {
      const document = format.parse(row);
      if (!(document instanceof DamagedRowError)) return [document];
      if (!this.#reportedDamage.has(document.message)) this.onDamagedRow(document);
      this.#reportedDamage.add(document.message);
      return [];
    });
  }

  transaction<Result>(work: () => Result): Result {
    return this.#explained(this.#db.transaction(work));
  }

  /** A transaction that survives a power cut from the moment it returns. Others survive a crash of ours. */
  durably<Result>(work: () => Result): Result {
    this.#db.pragma("synchronous = FULL");
    try {
      return this.transaction(work);
    } finally {
      this.#db.pragma("synchronous = NORMAL");
    }
  }

  /** Soon, off the hot path, makes all that was written durable and gives the write-ahead log's space back. */
  settle(): void {
    clearTimeout(this.#settleTimer);
    if (this.#leavesCheckpoints) return;
    // On a full disk the log simply stays, with all that is in it.
    const truncate = (): unknown => this.#db.pragma("wal_checkpoint(TRUNCATE)");
    this.#settleTimer = setTimeout(() => Promise.try(truncate).catch(() => {}), settleDelayMs);
  }

  /** A checkpoint waits for the disk, so while much is being written it is left to another thread's connection. */
  leaveCheckpoints(leave: boolean): void {
    this.#leavesCheckpoints = leave;
    this.#db.pragma(`wal_autocheckpoint = ${leave ? 0 : 1000}`);
    this.settle();
  }

  /** It keeps no other connection from writing. */
  checkpoint(): void {
    this.#db.pragma("wal_checkpoint(PASSIVE)");
  }

  close(): void {
    clearTimeout(this.#settleTimer);
    this.#db.close();
  }

  #explained<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      throw this.#explain(error) ?? error;
    }
  }

  /** The faults that a user can do something about. After a sign of damage, nothing more is written. */
  #explain(error: unknown): Error | undefined {
    const code = error instanceof Sqlite.SqliteError ? error.code : "";
    if (/^SQLITE_(FULL|IOERR_SHMSIZE)/.test(code))
      return new Error(`The disk that holds ${dirname(this.#path)} is full. Free some space and try again.`);
    if (/^SQLITE_(READONLY|IOERR_WRITE)/.test(code))
      return new Error(`The database ${this.#path} cannot be written to. Check its permissions and the disk's space.`);
    if (!/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return undefined;
    return (this.#damage = new Error(
      `The database ${this.#path} is damaged, and was left as it is. Quit Skein, then put a backup in its place or move it away to start afresh. Your worktrees and repositories do not depend on it.`,
    ));
  }

  #prepare(sql: string): Sqlite.Statement {
    return this.#statements.getOrInsertComputed(sql, () => this.#db.prepare(sql));
  }
}

function migrate(db: Sqlite.Database, path: string, migrations: Migration[]): void {
  const version = db.pragma("user_version", { simple: true }) as number;
  if (version > migrations.length) throw new Error("a newer Skein wrote it. Update Skein to use this data.");
  db.pragma("journal_mode = WAL");
  db.pragma("synchronous = NORMAL");
  db.pragma("foreign_keys = ON");
  if (version === migrations.length) return;
  if (version > 0) db.prepare("VACUUM INTO ?").run(`${path}.v${version}-${Date.now()}.backup`);
  db.transaction(() => {
    for (const migration of migrations.slice(version)) {
      if (typeof migration === "string") db.exec(migration);
      else migration(db);
    }
    db.pragma(`user_version = ${migrations.length}`);
  })();
}
