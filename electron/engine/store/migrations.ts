import type Sqlite from "better-sqlite3";
import { migrateToFormat2 } from "./format-2.ts";

export type Migration = string | ((db: Sqlite.Database) => void);

/** Each entry takes the database one version up. Never change one that has been released: add another. */
export const migrations: Migration[] = [
  `
  CREATE TABLE settings (key TEXT PRIMARY KEY, data TEXT NOT NULL) STRICT;
  CREATE TABLE projects (id TEXT PRIMARY KEY, data TEXT NOT NULL) STRICT;
  CREATE TABLE threads (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects,
    data TEXT NOT NULL
  ) STRICT;

  -- Turns form a tree. The 'live' ones are the path to the thread's last turn; a restore sets the rest 'aside'.
  -- A message waits as a 'queued' turn, whose number is its place in the queue.
  CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    thread_id TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    parent_id INTEGER,
    place TEXT NOT NULL CHECK (place IN ('queued', 'live', 'aside')),
    number INTEGER NOT NULL,
    data TEXT NOT NULL
  ) STRICT;
  CREATE INDEX turns_in_order ON turns (thread_id, place, number);
  CREATE INDEX turns_running ON turns (id) WHERE data ->> 'status' = 'running';
  CREATE INDEX turns_usage ON turns (
    data ->> 'startedAt', data ->> 'agent', data ->> 'model', data ->> '$.usage.inputTokens',
    data ->> '$.usage.cachedTokens', data ->> '$.usage.outputTokens', data ->> '$.usage.costUsd'
  ) WHERE data ->> 'usage' IS NOT NULL AND data ->> 'inherited' IS NULL;

  CREATE TABLE items (
    key INTEGER PRIMARY KEY,
    turn_id INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    id TEXT NOT NULL,
    data TEXT NOT NULL,
    UNIQUE (turn_id, id)
  ) STRICT;

  -- Text that streamed in since its item was written. Appending keeps the cost flat; the turn's end folds it in.
  CREATE TABLE tails (
    turn_id INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    item_id TEXT NOT NULL,
    text TEXT NOT NULL
  ) STRICT;

  CREATE TABLE restores (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    thread_id TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    data TEXT NOT NULL
  ) STRICT;
  CREATE INDEX restores_of_thread ON restores (thread_id);

  CREATE TABLE landings (thread_id TEXT PRIMARY KEY REFERENCES threads ON DELETE CASCADE, data TEXT NOT NULL) STRICT;
  CREATE TABLE reviews (thread_id TEXT PRIMARY KEY REFERENCES threads ON DELETE CASCADE, data TEXT NOT NULL) STRICT;
  CREATE TABLE comments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    thread_id TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    data TEXT NOT NULL
  ) STRICT;
  CREATE INDEX comments_of_thread ON comments (thread_id);
  CREATE TABLE viewed (
    thread_id TEXT REFERENCES threads ON DELETE CASCADE,
    version TEXT,
    PRIMARY KEY (thread_id, version)
  ) STRICT, WITHOUT ROWID;

  -- Neither of these goes with its thread: a later import must know the session all the same.
  CREATE TABLE imports (
    agent TEXT NOT NULL,
    session TEXT NOT NULL,
    thread_id TEXT NOT NULL UNIQUE,
    data TEXT NOT NULL,
    PRIMARY KEY (agent, session)
  ) STRICT;
  CREATE TABLE own_cursors (agent TEXT, cursor TEXT, PRIMARY KEY (agent, cursor)) STRICT, WITHOUT ROWID;

  -- Each turn's latest change, in order. The search index catches up from here when it is next needed.
  CREATE TABLE turn_changes (change INTEGER PRIMARY KEY AUTOINCREMENT, turn_id INTEGER NOT NULL UNIQUE) STRICT;
  CREATE TRIGGER turn_added AFTER INSERT ON turns WHEN new.data ->> 'status' != 'running' BEGIN
    REPLACE INTO turn_changes (turn_id) VALUES (new.id);
  END;
  CREATE TRIGGER turn_changed AFTER UPDATE OF data ON turns WHEN new.data ->> 'status' != 'running' BEGIN
    REPLACE INTO turn_changes (turn_id) VALUES (new.id);
  END;
  CREATE TRIGGER turn_removed AFTER DELETE ON turns WHEN old.place != 'queued' BEGIN
    DELETE FROM turn_changes WHERE turn_id = old.id;
    INSERT INTO turn_changes (turn_id) VALUES (old.id);
  END;
  `,
  migrateToFormat2,
];
