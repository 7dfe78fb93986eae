/** The tables that format 2 adds. */
export const format2Tables = `
  -- The operation log: every turn and every other change to a thread's files, with the whole state before and after it.
  CREATE TABLE operations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    thread_id TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    parent_id INTEGER,
    turn_id INTEGER UNIQUE,
    data TEXT NOT NULL
  ) STRICT;
  CREATE INDEX operations_of_thread ON operations (thread_id);
  CREATE INDEX operations_pending ON operations (id) WHERE data ->> 'intent' IS NOT NULL;

  CREATE TABLE checks (thread_id TEXT PRIMARY KEY REFERENCES threads ON DELETE CASCADE, data TEXT NOT NULL) STRICT;

  -- What the conflict radar has computed, by repository root. Any row can be computed again.
  CREATE TABLE conflict_cache (root TEXT, key TEXT, data TEXT NOT NULL, PRIMARY KEY (root, key)) STRICT, WITHOUT ROWID;

  CREATE TABLE state_sequence (value INTEGER NOT NULL) STRICT;
  INSERT INTO state_sequence VALUES (0);
`;
