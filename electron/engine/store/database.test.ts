import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "../git/testing/repo.ts";
import { Database } from "./database.ts";

const first = "CREATE TABLE notes (text); CREATE TABLE other (text)";

function stored(text = "Mine") {
  const folder = sandbox();
  const path = join(folder, "skein.db");
  const db = new Database(path, [first]);
  db.run("INSERT INTO notes VALUES (?)", text);
  db.close();
  return { folder, path };
}

function notes(path: string, migrations: string[]) {
  const db = new Database(path, migrations);
  const rows = db.all("SELECT * FROM notes");
  db.close();
  return rows;
}

test("a migration leaves a backup that the old version opens", () => {
  const { folder, path } = stored();
  const backups = () => readdirSync(folder).filter((name) => name.endsWith(".backup"));
  expect(backups()).toEqual([]);
  expect(notes(path, [first, "UPDATE notes SET text = 'Migrated'"])).toEqual([{ text: "Migrated" }]);
  expect(backups()).toEqual([expect.stringMatching(/^skein\.db\.v1-/)]);
  expect(notes(join(folder, backups()[0]), [first])).toEqual([{ text: "Mine" }]);
});

test("a migration that fails changes nothing", () => {
  const { path } = stored();
  expect(() => new Database(path, [first, "DELETE FROM notes", "NONSENSE"])).toThrow(/left as it is/);
  expect(notes(path, [first])).toEqual([{ text: "Mine" }]);
});

test("damage that shows only later stops all writing", () => {
  const { path } = stored("x".repeat(50_000));
  const damaged = readFileSync(path).fill(0xff, 4 * 4096, 6 * 4096);
  writeFileSync(path, damaged);
  const db = new Database(path, [first]);
  expect(() => db.all("SELECT * FROM notes")).toThrow(/is damaged/);
  expect(() => db.transaction(() => db.run("INSERT INTO other VALUES (1)"))).toThrow(/is damaged/);
  db.close();
  expect(readFileSync(path).equals(damaged)).toBe(true);
});
