PRAGMA foreign_keys = OFF;
PRAGMA user_version = 2;
CREATE TABLE settings (key TEXT PRIMARY KEY, data TEXT NOT NULL) STRICT;
INSERT INTO settings VALUES ('settings', '{"theme":"dark","defaultAgent":"","defaultMode":"full","followUp":"agent","maxFileMegabytes":20,"silenceSeconds":180,"notifications":true,"editor":"","protocolLog":false,"checkForUpdates":true}');
INSERT INTO settings VALUES ('agent:claude', '{"version":"2.1.361","path":"<CHECKOUT>/node_modules/@anthropic-ai/claude-agent-sdk-linux-x64/claude","problem":null,"models":[{"id":"default","name":"Default (recommended)","images":true,"efforts":["low","medium","high","xhigh","max"],"defaultEffort":"medium"},{"id":"opus","name":"Opus","images":true,"efforts":["low","medium","high","xhigh","max"]},{"id":"fable","name":"Fable","images":true,"efforts":["low","medium","high","xhigh","max"]},{"id":"sonnet","name":"Sonnet","images":true,"efforts":["low","medium","high","xhigh","max"]},{"id":"haiku","name":"Haiku","images":true,"efforts":["low","medium","high","xhigh","max"]}],"connections":[]}');
CREATE TABLE projects (id TEXT PRIMARY KEY, data TEXT NOT NULL) STRICT;
INSERT INTO projects VALUES ('kwu6ce', '{"id":"kwu6ce","name":"shop","trusted":false,"path":"<ROOT>/shop","root":"<ROOT>/shop","commonDir":"<ROOT>/shop/.git"}');
CREATE TABLE threads (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects,
    data TEXT NOT NULL
  ) STRICT;
INSERT INTO threads VALUES ('feyt2d', 'kwu6ce', '{"inPlace":false,"baseBranch":"main","baseCommit":"c1b21d423c499fd693942a78c75b5f93726f372c","agent":"claude","id":"feyt2d","projectId":"kwu6ce","spare":false,"title":"Step <1>","titled":false,"model":null,"effort":null,"mode":"full","modeAfterPlan":"full","root":"<ROOT>/data/worktrees/shop-feyt2d","folder":"ready","needsSetup":false,"branch":"skein/step-1","port":20000,"pinned":false,"unread":true,"lastOutcome":"completed","updatedAt":1799350517475,"memory":{"resume":{"cursor":"{\"at\":\"bf19746a-e23f-4bc1-ad0e-c790d47f4b22\",\"session\":\"8ec95d42-b725-41c2-81e5-f15c3142495d\",\"model\":\"default\"}","fork":true},"digestFrom":null},"grants":[],"usage":{"inputTokens":7200,"cachedTokens":0,"outputTokens":240}}');
CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    thread_id TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    parent_id INTEGER,
    place TEXT NOT NULL CHECK (place IN ('queued', 'live', 'aside')),
    number INTEGER NOT NULL,
    data TEXT NOT NULL
  ) STRICT;
INSERT INTO turns VALUES (1, 'feyt2d', NULL, 'live', 1, '{"id":1,"prompt":{"text":"Step <1>","images":[]},"origin":"user","agent":"claude","model":"default","startedAt":1799350515489,"files":[{"path":"cart.js","status":"modified","additions":1,"deletions":1,"binary":false},{"path":"secret","status":"added","additions":1,"deletions":0,"binary":false}],"uncovered":[],"status":"completed","parentId":null,"number":1,"before":"7e99a313c6e93f7bbaf700000216702be5bd4402","endedAt":1799350516295,"usage":{"inputTokens":2400,"cachedTokens":0,"outputTokens":80},"after":"bed8423f0ff99dc7e5a77c03926c2b6d57052043","rewindPoint":"{\"at\":\"5ee2b033-216b-4380-8b0e-3d63e6a97037\",\"session\":\"8ec95d42-b725-41c2-81e5-f15c3142495d\",\"model\":\"default\"}","session":{"todos":[],"goal":null,"context":{"usedTokens":14995,"maxTokens":400000,"sources":[{"name":"System prompt","share":0.1565188396132044},{"name":"System tools","share":0.7003001000333444},{"name":"Skills","share":0.14318106035345116}]}}}');
INSERT INTO turns VALUES (2, 'feyt2d', 1, 'live', 2, '{"id":2,"prompt":{"text":"Step <2>","images":[]},"origin":"user","agent":"claude","model":"default","startedAt":1799350516447,"files":[{"path":"notes.md","status":"added","additions":1,"deletions":0,"binary":false}],"uncovered":[],"status":"completed","parentId":1,"number":2,"before":"bed8423f0ff99dc7e5a77c03926c2b6d57052043","endedAt":1799350516582,"usage":{"inputTokens":2400,"cachedTokens":0,"outputTokens":80},"after":"de6ae8fd4b3d1dabf8c48f37f14c98c6bb5b947e","rewindPoint":"{\"at\":\"bf19746a-e23f-4bc1-ad0e-c790d47f4b22\",\"session\":\"8ec95d42-b725-41c2-81e5-f15c3142495d\",\"model\":\"default\"}","session":{"todos":[],"goal":null,"context":{"usedTokens":14995,"maxTokens":400000,"sources":[{"name":"System prompt","share":0.1565188396132044},{"name":"System tools","share":0.7003001000333444},{"name":"Skills","share":0.14318106035345116}]}}}');
INSERT INTO turns VALUES (3, 'feyt2d', 2, 'aside', 3, '{"id":3,"prompt":{"text":"Step <3>","images":[]},"origin":"user","agent":"claude","model":"default","startedAt":1799350516799,"files":[{"path":"cart.js","status":"deleted","additions":0,"deletions":1,"binary":false}],"uncovered":[],"status":"completed","parentId":2,"number":3,"before":"de6ae8fd4b3d1dabf8c48f37f14c98c6bb5b947e","endedAt":1799350516976,"usage":{"inputTokens":2400,"cachedTokens":0,"outputTokens":80},"after":"c13e77e0acc6da44749d34585326896ca1c61ba4","rewindPoint":"{\"at\":\"b0c30305-b768-44be-a6d1-3b9709b568f5\",\"session\":\"8ec95d42-b725-41c2-81e5-f15c3142495d\",\"model\":\"default\"}","session":{"todos":[],"goal":null,"context":{"usedTokens":14995,"maxTokens":400000,"sources":[{"name":"System prompt","share":0.1565188396132044},{"name":"System tools","share":0.7003001000333444},{"name":"Skills","share":0.14318106035345116}]}}}');
INSERT INTO turns VALUES (4, 'feyt2d', NULL, 'queued', 1, '{"prompt":{"text":"Still waiting","images":[]}}');
CREATE TABLE items (
    key INTEGER PRIMARY KEY,
    turn_id INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    id TEXT NOT NULL,
    data TEXT NOT NULL,
    UNIQUE (turn_id, id)
  ) STRICT;
INSERT INTO items VALUES (1, 1, 'claude-1', '{"id":"claude-1","kind":"reasoning","text":"Thinking."}');
INSERT INTO items VALUES (2, 1, 'toolu_c63892af-d9df-45d8-a502-0235e387fdd7', '{"id":"toolu_c63892af-d9df-45d8-a502-0235e387fdd7","kind":"tool","call":{"kind":"command","command":"echo ''total = 1'' > cart.js; echo key > secret; chmod 600 secret"},"status":"done","output":"","exitCode":0,"durationMs":109}');
INSERT INTO items VALUES (3, 1, 'claude-2', '{"id":"claude-2","kind":"text","text":"Answer 1."}');
INSERT INTO items VALUES (4, 2, 'claude-1', '{"id":"claude-1","kind":"reasoning","text":"Thinking."}');
INSERT INTO items VALUES (5, 2, 'toolu_f68f575c-6ca4-4c3c-b479-391e47e570b5', '{"id":"toolu_f68f575c-6ca4-4c3c-b479-391e47e570b5","kind":"tool","call":{"kind":"command","command":"echo Notes > notes.md"},"status":"done","output":"","exitCode":0,"durationMs":19}');
INSERT INTO items VALUES (6, 2, 'claude-2', '{"id":"claude-2","kind":"text","text":"Answer 2."}');
INSERT INTO items VALUES (7, 3, 'claude-1', '{"id":"claude-1","kind":"reasoning","text":"Thinking."}');
INSERT INTO items VALUES (8, 3, 'toolu_803ae57d-da82-49bf-b150-3a3d571d0fc7', '{"id":"toolu_803ae57d-da82-49bf-b150-3a3d571d0fc7","kind":"tool","call":{"kind":"command","command":"rm cart.js"},"status":"done","output":"","exitCode":0,"durationMs":31}');
INSERT INTO items VALUES (9, 3, 'claude-2', '{"id":"claude-2","kind":"text","text":"Answer 3."}');
CREATE TABLE tails (
    turn_id INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    item_id TEXT NOT NULL,
    text TEXT NOT NULL
  ) STRICT;
CREATE TABLE reviews (thread_id TEXT PRIMARY KEY REFERENCES threads ON DELETE CASCADE, data TEXT NOT NULL) STRICT;
CREATE TABLE comments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    thread_id TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    data TEXT NOT NULL
  ) STRICT;
CREATE TABLE viewed (
    thread_id TEXT REFERENCES threads ON DELETE CASCADE,
    version TEXT,
    PRIMARY KEY (thread_id, version)
  ) STRICT, WITHOUT ROWID;
CREATE TABLE imports (
    agent TEXT NOT NULL,
    session TEXT NOT NULL,
    thread_id TEXT NOT NULL UNIQUE,
    data TEXT NOT NULL,
    PRIMARY KEY (agent, session)
  ) STRICT;
CREATE TABLE own_cursors (agent TEXT, cursor TEXT, PRIMARY KEY (agent, cursor)) STRICT, WITHOUT ROWID;
INSERT INTO own_cursors VALUES ('claude', '{"session":"8ec95d42-b725-41c2-81e5-f15c3142495d","model":"default"}');
CREATE TABLE turn_changes (change INTEGER PRIMARY KEY AUTOINCREMENT, turn_id INTEGER NOT NULL UNIQUE) STRICT;
INSERT INTO turn_changes VALUES (1, 1);
INSERT INTO turn_changes VALUES (2, 2);
INSERT INTO turn_changes VALUES (3, 3);
CREATE TABLE operations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    thread_id TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    parent_id INTEGER,
    turn_id INTEGER UNIQUE,
    data TEXT NOT NULL
  ) STRICT;
INSERT INTO operations VALUES (1, 'feyt2d', NULL, 1, '{"kind":"turn","label":"","at":1799350515909,"before":{"sequence":1,"parentSequence":null,"snapshot":"7e99a313c6e93f7bbaf700000216702be5bd4402","git":{"head":"c1b21d423c499fd693942a78c75b5f93726f372c","merging":null,"baseTip":"c1b21d423c499fd693942a78c75b5f93726f372c","branch":"skein/step-1","isThreadBranch":true,"forkPoint":"c1b21d423c499fd693942a78c75b5f93726f372c","baseline":"c1b21d423c499fd693942a78c75b5f93726f372c"},"tipTurnId":null,"resumeState":{"resume":null,"digestFrom":null}},"after":{"sequence":2,"parentSequence":1,"snapshot":"bed8423f0ff99dc7e5a77c03926c2b6d57052043","git":{"head":"c1b21d423c499fd693942a78c75b5f93726f372c","merging":null,"baseTip":"c1b21d423c499fd693942a78c75b5f93726f372c","branch":"skein/step-1","isThreadBranch":true,"forkPoint":"c1b21d423c499fd693942a78c75b5f93726f372c","baseline":"c1b21d423c499fd693942a78c75b5f93726f372c"},"tipTurnId":1,"resumeState":{"resume":{"cursor":"{\"session\":\"8ec95d42-b725-41c2-81e5-f15c3142495d\",\"model\":\"default\"}","fork":false},"digestFrom":null}},"paths":["cart.js","secret"],"handEditedPaths":[],"stash":[]}');
INSERT INTO operations VALUES (2, 'feyt2d', 1, 2, '{"kind":"turn","label":"","at":1799350516478,"before":{"sequence":3,"parentSequence":2,"snapshot":"bed8423f0ff99dc7e5a77c03926c2b6d57052043","git":{"head":"c1b21d423c499fd693942a78c75b5f93726f372c","merging":null,"baseTip":"c1b21d423c499fd693942a78c75b5f93726f372c","branch":"skein/step-1","isThreadBranch":true,"forkPoint":"c1b21d423c499fd693942a78c75b5f93726f372c","baseline":"c1b21d423c499fd693942a78c75b5f93726f372c"},"tipTurnId":1,"resumeState":{"resume":{"cursor":"{\"session\":\"8ec95d42-b725-41c2-81e5-f15c3142495d\",\"model\":\"default\"}","fork":false},"digestFrom":null}},"after":{"sequence":4,"parentSequence":3,"snapshot":"de6ae8fd4b3d1dabf8c48f37f14c98c6bb5b947e","git":{"head":"c1b21d423c499fd693942a78c75b5f93726f372c","merging":null,"baseTip":"c1b21d423c499fd693942a78c75b5f93726f372c","branch":"skein/step-1","isThreadBranch":true,"forkPoint":"c1b21d423c499fd693942a78c75b5f93726f372c","baseline":"c1b21d423c499fd693942a78c75b5f93726f372c"},"tipTurnId":2,"resumeState":{"resume":{"cursor":"{\"session\":\"8ec95d42-b725-41c2-81e5-f15c3142495d\",\"model\":\"default\"}","fork":false},"digestFrom":null}},"paths":["notes.md"],"handEditedPaths":[],"stash":[]}');
INSERT INTO operations VALUES (3, 'feyt2d', 2, 3, '{"kind":"turn","label":"","at":1799350516834,"before":{"sequence":5,"parentSequence":4,"snapshot":"de6ae8fd4b3d1dabf8c48f37f14c98c6bb5b947e","git":{"head":"c1b21d423c499fd693942a78c75b5f93726f372c","merging":null,"baseTip":"c1b21d423c499fd693942a78c75b5f93726f372c","branch":"skein/step-1","isThreadBranch":true,"forkPoint":"c1b21d423c499fd693942a78c75b5f93726f372c","baseline":"c1b21d423c499fd693942a78c75b5f93726f372c"},"tipTurnId":2,"resumeState":{"resume":{"cursor":"{\"session\":\"8ec95d42-b725-41c2-81e5-f15c3142495d\",\"model\":\"default\"}","fork":false},"digestFrom":null}},"after":{"sequence":6,"parentSequence":5,"snapshot":"c13e77e0acc6da44749d34585326896ca1c61ba4","git":{"head":"c1b21d423c499fd693942a78c75b5f93726f372c","merging":null,"baseTip":"c1b21d423c499fd693942a78c75b5f93726f372c","branch":"skein/step-1","isThreadBranch":true,"forkPoint":"c1b21d423c499fd693942a78c75b5f93726f372c","baseline":"c1b21d423c499fd693942a78c75b5f93726f372c"},"tipTurnId":3,"resumeState":{"resume":{"cursor":"{\"session\":\"8ec95d42-b725-41c2-81e5-f15c3142495d\",\"model\":\"default\"}","fork":false},"digestFrom":null}},"paths":["cart.js"],"handEditedPaths":[],"stash":[]}');
INSERT INTO operations VALUES (4, 'feyt2d', 3, NULL, '{"kind":"restore","label":"Restored to turn 2","movesConversation":true,"requiresSummary":false,"at":1799350517250,"after":{"sequence":8,"parentSequence":4,"snapshot":"de6ae8fd4b3d1dabf8c48f37f14c98c6bb5b947e","git":{"head":"c1b21d423c499fd693942a78c75b5f93726f372c","merging":null,"baseTip":"c1b21d423c499fd693942a78c75b5f93726f372c","branch":"skein/step-1","isThreadBranch":true,"forkPoint":"c1b21d423c499fd693942a78c75b5f93726f372c","baseline":"c1b21d423c499fd693942a78c75b5f93726f372c"},"tipTurnId":2,"resumeState":{"resume":{"cursor":"{\"at\":\"bf19746a-e23f-4bc1-ad0e-c790d47f4b22\",\"session\":\"8ec95d42-b725-41c2-81e5-f15c3142495d\",\"model\":\"default\"}","fork":true},"digestFrom":null}},"paths":["cart.js"],"handEditedPaths":[],"before":{"sequence":7,"parentSequence":6,"snapshot":"c13e77e0acc6da44749d34585326896ca1c61ba4","git":{"head":"c1b21d423c499fd693942a78c75b5f93726f372c","merging":null,"baseTip":"c1b21d423c499fd693942a78c75b5f93726f372c","branch":"skein/step-1","isThreadBranch":true,"forkPoint":"c1b21d423c499fd693942a78c75b5f93726f372c","baseline":"c1b21d423c499fd693942a78c75b5f93726f372c"},"tipTurnId":3,"resumeState":{"resume":{"cursor":"{\"session\":\"8ec95d42-b725-41c2-81e5-f15c3142495d\",\"model\":\"default\"}","fork":false},"digestFrom":null}}}');
CREATE TABLE checks (thread_id TEXT PRIMARY KEY REFERENCES threads ON DELETE CASCADE, data TEXT NOT NULL) STRICT;
CREATE TABLE conflict_cache (root TEXT, key TEXT, data TEXT NOT NULL, PRIMARY KEY (root, key)) STRICT, WITHOUT ROWID;
INSERT INTO conflict_cache VALUES ('<ROOT>/shop', 'work feyt2d 6 busy c1b21d423c499fd693942a78c75b5f93726f372c', '{"baseline":"c1b21d423c499fd693942a78c75b5f93726f372c","baselineTree":"de0d08da000a19946ac33ba1e778751c1d36255a","tree":"2b6576543a34abda475ec3445ebeaa169de9f2e7","commit":"0601e718815006c30d5336eb2d258fbc5f9e6dd3","paths":["cart.js","notes.md","secret"],"unresolvedPaths":[]}');
CREATE TABLE state_sequence (value INTEGER NOT NULL) STRICT;
INSERT INTO state_sequence VALUES (8);
CREATE INDEX turns_in_order ON turns (thread_id, place, number);
CREATE INDEX turns_running ON turns (id) WHERE data ->> 'status' = 'running';
CREATE INDEX turns_usage ON turns (
    data ->> 'startedAt', data ->> 'agent', data ->> 'model', data ->> '$.usage.inputTokens',
    data ->> '$.usage.cachedTokens', data ->> '$.usage.outputTokens', data ->> '$.usage.costUsd'
  ) WHERE data ->> 'usage' IS NOT NULL AND data ->> 'inherited' IS NULL;
CREATE INDEX comments_of_thread ON comments (thread_id);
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
CREATE INDEX operations_of_thread ON operations (thread_id);
CREATE INDEX operations_pending ON operations (id) WHERE data ->> 'intent' IS NOT NULL;
