PRAGMA foreign_keys = OFF;
PRAGMA user_version = 1;
CREATE TABLE settings (key TEXT PRIMARY KEY, data TEXT NOT NULL) STRICT;
INSERT INTO settings VALUES ('settings', '{"theme":"dark","defaultAgent":"","defaultMode":"full","followUp":"agent","maxFileMegabytes":20,"silenceSeconds":180,"notifications":true,"editor":"","protocolLog":false,"checkForUpdates":true}');
INSERT INTO settings VALUES ('agent:claude', '{"version":"2.1.358","path":"<CHECKOUT>/e2e/agents/node_modules/@anthropic-ai/claude-agent-sdk-linux-x64/claude","problem":null,"models":[{"id":"default","name":"Default (recommended)","images":true,"efforts":["low","medium","high","xhigh","max"],"defaultEffort":"medium"},{"id":"opus","name":"Opus","images":true,"efforts":["low","medium","high","xhigh","max"]},{"id":"fable","name":"Fable","images":true,"efforts":["low","medium","high","xhigh","max"]},{"id":"sonnet","name":"Sonnet","images":true,"efforts":["low","medium","high","xhigh","max"]},{"id":"haiku","name":"Haiku","images":true,"efforts":["low","medium","high","xhigh","max"]}],"connections":[]}');
CREATE TABLE projects (id TEXT PRIMARY KEY, data TEXT NOT NULL) STRICT;
INSERT INTO projects VALUES ('t5aebe', '{"id":"t5aebe","name":"shop","trusted":false,"path":"<ROOT>/shop","root":"<ROOT>/shop","commonDir":"<ROOT>/shop/.git"}');
CREATE TABLE threads (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects,
    data TEXT NOT NULL
  ) STRICT;
INSERT INTO threads VALUES ('tz4zbz', 't5aebe', '{"inPlace":false,"baseBranch":"main","baseCommit":"0312d2dbf0bfc22f832482fc78656bb128ce0ea7","agent":"claude","id":"tz4zbz","projectId":"t5aebe","spare":false,"title":"Step <1>","titled":false,"model":null,"effort":null,"mode":"full","modeAfterPlan":"full","root":"<ROOT>/data/worktrees/shop-tz4zbz","folder":"ready","needsSetup":false,"branch":"skein/step-1","port":20000,"pinned":false,"unread":true,"lastOutcome":"completed","updatedAt":1799088947282,"memory":{"resume":{"cursor":"{\"at\":\"f84f5283-1096-4048-993e-4d3fc1cfdeda\",\"session\":\"a8477fb2-f61e-415e-9cbc-1202760d5787\",\"model\":\"default\"}","fork":true},"digestFrom":null},"grants":[],"usage":{"inputTokens":7200,"cachedTokens":0,"outputTokens":240}}');
CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    thread_id TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    parent_id INTEGER,
    place TEXT NOT NULL CHECK (place IN ('queued', 'live', 'aside')),
    number INTEGER NOT NULL,
    data TEXT NOT NULL
  ) STRICT;
INSERT INTO turns VALUES (1, 'tz4zbz', NULL, 'live', 1, '{"prompt":{"text":"Step <1>","images":[]},"id":1,"origin":"user","agent":"claude","model":null,"startedAt":1799088945066,"files":[{"path":"cart.js","status":"modified","additions":1,"deletions":1,"binary":false},{"path":"secret","status":"added","additions":1,"deletions":0,"binary":false}],"uncovered":[],"status":"completed","parentId":null,"number":1,"before":"879fdb2074b8adc490d659e95635f1c8d9625169","endedAt":1799088946217,"usage":{"inputTokens":2400,"cachedTokens":0,"outputTokens":80},"after":"78a79a0ac3eb086fa37b0572f88779b5078bd1be","rewindPoint":"{\"at\":\"c1d7a853-65a2-48c4-be49-5c6fd404b11a\",\"session\":\"a8477fb2-f61e-415e-9cbc-1202760d5787\",\"model\":\"default\"}","session":{"todos":[],"goal":null,"context":{"usedTokens":15194,"maxTokens":400000,"sources":[{"name":"System prompt","share":0.1547321311043833},{"name":"System tools","share":0.7039620902988022},{"name":"Skills","share":0.14130577859681454}]}}}');
INSERT INTO turns VALUES (2, 'tz4zbz', 1, 'live', 2, '{"prompt":{"text":"Step <2>","images":[]},"id":2,"origin":"user","agent":"claude","model":null,"startedAt":1799088946357,"files":[{"path":"notes.md","status":"added","additions":1,"deletions":0,"binary":false}],"uncovered":[],"status":"completed","parentId":1,"number":2,"before":"78a79a0ac3eb086fa37b0572f88779b5078bd1be","endedAt":1799088946524,"usage":{"inputTokens":2400,"cachedTokens":0,"outputTokens":80},"after":"c949bf4813d94fd5ce39795ff7e459257c8918ff","rewindPoint":"{\"at\":\"f84f5283-1096-4048-993e-4d3fc1cfdeda\",\"session\":\"a8477fb2-f61e-415e-9cbc-1202760d5787\",\"model\":\"default\"}","session":{"todos":[],"goal":null,"context":{"usedTokens":15194,"maxTokens":400000,"sources":[{"name":"System prompt","share":0.1547321311043833},{"name":"System tools","share":0.7039620902988022},{"name":"Skills","share":0.14130577859681454}]}}}');
INSERT INTO turns VALUES (3, 'tz4zbz', 2, 'aside', 3, '{"prompt":{"text":"Step <3>","images":[]},"id":3,"origin":"user","agent":"claude","model":null,"startedAt":1799088946795,"files":[{"path":"cart.js","status":"deleted","additions":0,"deletions":1,"binary":false}],"uncovered":[],"status":"completed","parentId":2,"number":3,"before":"c949bf4813d94fd5ce39795ff7e459257c8918ff","endedAt":1799088946939,"usage":{"inputTokens":2400,"cachedTokens":0,"outputTokens":80},"after":"3a8335dac93e2d0761a8538a58d3948455b5e49e","rewindPoint":"{\"at\":\"75f03ed6-6d34-4c89-96d3-399c52590484\",\"session\":\"a8477fb2-f61e-415e-9cbc-1202760d5787\",\"model\":\"default\"}","session":{"todos":[],"goal":null,"context":{"usedTokens":15194,"maxTokens":400000,"sources":[{"name":"System prompt","share":0.1547321311043833},{"name":"System tools","share":0.7039620902988022},{"name":"Skills","share":0.14130577859681454}]}}}');
INSERT INTO turns VALUES (4, 'tz4zbz', NULL, 'queued', 1, '{"prompt":{"text":"Still waiting","images":[]}}');
CREATE TABLE items (
    key INTEGER PRIMARY KEY,
    turn_id INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    id TEXT NOT NULL,
    data TEXT NOT NULL,
    UNIQUE (turn_id, id)
  ) STRICT;
INSERT INTO items VALUES (1, 1, 'claude-1', '{"id":"claude-1","kind":"reasoning","text":"Thinking."}');
INSERT INTO items VALUES (2, 1, 'toolu_6195def8-9fbb-4f32-9567-5759cca59799', '{"id":"toolu_6195def8-9fbb-4f32-9567-5759cca59799","kind":"tool","call":{"kind":"command","command":"echo ''total = 1'' > cart.js; echo key > secret; chmod 600 secret"},"status":"done","output":"","exitCode":0,"durationMs":67}');
INSERT INTO items VALUES (3, 1, 'claude-2', '{"id":"claude-2","kind":"text","text":"Answer 1."}');
INSERT INTO items VALUES (4, 2, 'claude-1', '{"id":"claude-1","kind":"reasoning","text":"Thinking."}');
INSERT INTO items VALUES (5, 2, 'toolu_98e6e127-96ee-4542-841b-4ab66a857373', '{"id":"toolu_98e6e127-96ee-4542-841b-4ab66a857373","kind":"tool","call":{"kind":"command","command":"echo Notes > notes.md"},"status":"done","output":"","exitCode":0,"durationMs":38}');
INSERT INTO items VALUES (6, 2, 'claude-2', '{"id":"claude-2","kind":"text","text":"Answer 2."}');
INSERT INTO items VALUES (7, 3, 'claude-1', '{"id":"claude-1","kind":"reasoning","text":"Thinking."}');
INSERT INTO items VALUES (8, 3, 'toolu_41e29424-520f-4193-a7b4-d148ad7ed041', '{"id":"toolu_41e29424-520f-4193-a7b4-d148ad7ed041","kind":"tool","call":{"kind":"command","command":"rm cart.js"},"status":"done","output":"","exitCode":0,"durationMs":37}');
INSERT INTO items VALUES (9, 3, 'claude-2', '{"id":"claude-2","kind":"text","text":"Answer 3."}');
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
INSERT INTO restores VALUES (1, 'tz4zbz', '{"kind":"restore","label":"Restored to turn 2","conversation":{"lastTurnId":3,"memory":{"resume":{"cursor":"{\"session\":\"a8477fb2-f61e-415e-9cbc-1202760d5787\",\"model\":\"default\"}","fork":false},"digestFrom":null}},"rebuildsMemory":false,"at":1799088947092,"undone":false,"pending":false,"safety":"3a8335dac93e2d0761a8538a58d3948455b5e49e","target":"c949bf4813d94fd5ce39795ff7e459257c8918ff","paths":["cart.js"],"id":1}');
CREATE TABLE landings (thread_id TEXT PRIMARY KEY REFERENCES threads ON DELETE CASCADE, data TEXT NOT NULL) STRICT;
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
INSERT INTO own_cursors VALUES ('claude', '{"session":"a8477fb2-f61e-415e-9cbc-1202760d5787","model":"default"}');
CREATE TABLE turn_changes (change INTEGER PRIMARY KEY AUTOINCREMENT, turn_id INTEGER NOT NULL UNIQUE) STRICT;
INSERT INTO turn_changes VALUES (1, 1);
INSERT INTO turn_changes VALUES (2, 2);
INSERT INTO turn_changes VALUES (3, 3);
CREATE INDEX turns_in_order ON turns (thread_id, place, number);
CREATE INDEX turns_running ON turns (id) WHERE data ->> 'status' = 'running';
CREATE INDEX turns_usage ON turns (
    data ->> 'startedAt', data ->> 'agent', data ->> 'model', data ->> '$.usage.inputTokens',
    data ->> '$.usage.cachedTokens', data ->> '$.usage.outputTokens', data ->> '$.usage.costUsd'
  ) WHERE data ->> 'usage' IS NOT NULL AND data ->> 'inherited' IS NULL;
CREATE INDEX restores_of_thread ON restores (thread_id);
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
