import { join } from "node:path";
import { expect, test } from "vitest";
import { useFakeEngine } from "../testing/fake-engine.ts";
import { textOf } from "../testing/harness.ts";
import { Database } from "./database.ts";
import { migrations } from "./migrations.ts";
import { readThreads } from "./threads.ts";
import { readItems } from "./items.ts";
import { readComments } from "./review.ts";
import { readTurns } from "./turns.ts";

const t = useFakeEngine();
const readRows = (sql: string, ...values: unknown[]) =>
  t.engine.db.all<{ data: string }>(sql, ...values).map(({ data }) => data);

test("unknown keys survive a read and a write, and a NaN that was stored as null is read", async () => {
  const { thread } = await t.createThread(await t.addProject(), "true");
  const changes = "'$.future', 1, '$.memory.future', 2, '$.usage.inputTokens', NULL, '$.usage.costUsd', NULL";
  t.engine.db.run(`UPDATE threads SET data = json_set(data, ${changes}) WHERE id = ?`, thread);
  await t.restart();
  await t.api.threads.update({ thread, title: "Renamed" });
  const stored = JSON.parse(readRows("SELECT data FROM threads WHERE id = ?", thread)[0]);
  expect(stored).toMatchObject({ title: "Renamed", future: 1, memory: { future: 2 } });
  expect(stored.usage).toEqual({ inputTokens: 0, cachedTokens: 0, outputTokens: 0 });
});

test("a damaged thread or project is named and left unchanged, and the other threads work", async () => {
  const [project, damagedProject] = [await t.addProject(), await t.addProject()];
  const [intact, damaged] = [await t.createThread(project, "true"), await t.createThread(project, "true")];
  const orphan = await t.createThread(damagedProject, "true");
  await t.restart();
  t.engine.db.run("UPDATE threads SET data = json_set(data, '$.memory.digestFrom', 'x') WHERE id = ?", damaged.id);
  t.engine.db.run("UPDATE turns SET data = json_set(data, '$.status', 'running') WHERE thread_id = ?", damaged.id);
  t.engine.db.run("UPDATE projects SET data = '{\"id\":' WHERE id = ?", damagedProject.id);
  const sql = "SELECT data FROM threads WHERE id IN (?, ?) UNION ALL SELECT data FROM projects";
  const before = readRows(sql, damaged.id, orphan.id);

  await t.restart();
  expect(await t.runTurn(intact.id, "true")).toMatchObject({ status: "completed" });
  expect([t.engine.threads.has(damaged.id), t.engine.threads.has(orphan.id)]).toEqual([false, false]);
  const errors = textOf(join(t.engine.home.logs, "engine.log")).replaceAll("\\", "");
  expect(errors).toContain(
    `Row ${damaged.id} of the database table "threads" is damaged and was left unchanged: key "memory.digestFrom"`,
  );
  expect(errors).toContain(`Row ${damagedProject.id} of the database table "projects"`);
  await t.restart();
  expect(readRows(sql, damaged.id, orphan.id)).toEqual(before);
});

test("a damaged item becomes a warning, a damaged comment is skipped, and a damaged turn is named", async () => {
  const { thread } = await t.createThread(await t.addProject(), "true");
  const { db } = t.engine;
  const [turn] = readTurns(db, thread);
  db.run("INSERT INTO items (turn_id, id, data) VALUES (?, 'broken', '{')", turn.id);
  expect(readItems(db, turn.id)).toMatchObject([
    { text: "Done." },
    { level: "warning", text: expect.stringContaining('table "items"') },
  ]);
  db.run("INSERT INTO comments (thread_id, data) VALUES (?, '{')", thread);
  expect(readComments(db, thread)).toEqual([]);
  db.run("UPDATE turns SET data = json_remove(data, '$.prompt.text') WHERE id = ?", turn.id);
  await expect(t.api.threads.turns({ thread })).rejects.toThrow(new RegExp(`Row ${turn.id} .*"turns".*"prompt.text"`));
  await t.restart();
  expect(await t.api.threads.previewDelete({ thread })).toMatchObject({ turns: 1 });
  await t.api.threads.delete({ thread });
  expect(t.engine.threads.has(thread)).toBe(false);
});

test("an invalid setting falls back to its default, and its row is kept when the settings are saved", async () => {
  const data = JSON.stringify({ theme: "sepia", defaultMode: "ask" });
  t.engine.db.run("REPLACE INTO settings VALUES ('settings', ?)", data);
  await t.restart();
  await t.api.app.updateSettings({ editor: "vi" });
  await t.restart();
  expect(await t.api.app.settings()).toMatchObject({ theme: "system", defaultMode: "ask", editor: "vi" });
  expect(readRows("SELECT data FROM settings WHERE key LIKE 'damaged:settings:%'")).toEqual([data]);
});

test("a damaged row does not stop the migration from format 1", () => {
  const path = join(t.home.root, "format-1.db");
  const old = new Database(path, migrations.slice(0, 1));
  old.run("INSERT INTO projects VALUES ('project', '{}')");
  old.run("INSERT INTO threads VALUES ('thread', 'project', '{')");
  old.run("INSERT INTO restores VALUES (1, 'thread', '{')");
  old.close();
  const db = new Database(path);
  expect([readThreads(db), db.all("SELECT data FROM threads")]).toEqual([[], [{ data: "{" }]]);
  db.close();
});
