import { reduceItems } from "#shared/reducer.ts";
import type { Item } from "#shared/timeline.ts";
import type { Database } from "./database.ts";
import { DamagedRowError, DocumentFormat, type DocumentRow } from "./documents.ts";
import { itemSchema } from "./schemas/items.ts";

const format = new DocumentFormat("items", itemSchema);
const select = "SELECT key AS rowKey, data FROM items WHERE turn_id = ?";

/** A damaged item is returned as a warning, under an id of its own so that no write replaces the row. */
export function readItems(db: Database, turnId: number): Item[] {
  return db.all<DocumentRow>(`${select} ORDER BY key`, turnId).map((row) => {
    const item = format.parse(row);
    if (!(item instanceof DamagedRowError)) return item;
    return { id: `damaged:${item.rowKey}`, kind: "notice", level: "warning", text: item.message };
  });
}

export function findItem(db: Database, turnId: number, itemId: string): Item | undefined {
  return db.validDocuments(format, `${select} AND id = ?`, turnId, itemId)[0];
}

/** Without tool calls and reasoning, which are most of the bytes. */
export function readMessageItems(db: Database, turnId: number): Item[] {
  const kind = "iif(json_valid(data), data ->> 'kind', NULL)";
  return db.validDocuments(format, `${select} AND ${kind} NOT IN ('tool', 'reasoning') ORDER BY key`, turnId);
}

/** The items of a turn that a crash cut off, with the text that was streaming. */
export function recoverItems(db: Database, turnId: number): Item[] {
  const sql =
    "SELECT item_id AS id, group_concat(text, '' ORDER BY rowid) AS text FROM tails WHERE turn_id = ? GROUP BY 1";
  return db.all<{ id: string; text: string }>(sql, turnId).reduce(
    (items, tail) => {
      const kind = items.find((item) => item.id === tail.id)?.kind === "reasoning" ? "reasoning" : "text";
      return reduceItems(items, { type: "delta", kind, ...tail });
    },
    readItems(db, turnId),
  );
}

export function writeItem(db: Database, turnId: number, item: Item): void {
  const sql = "INSERT INTO items (turn_id, id, data) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET data = excluded.data";
  deleteTails(db, turnId, item.id);
  db.run(sql, turnId, item.id, JSON.stringify(item));
}

export function appendText(db: Database, turnId: number, itemId: string, text: string): void {
  db.run("INSERT INTO tails VALUES (?, ?, ?)", turnId, itemId, text);
}

export function deleteItem(db: Database, turnId: number, itemId: string): void {
  deleteTails(db, turnId, itemId);
  db.run("DELETE FROM items WHERE turn_id = ? AND id = ?", turnId, itemId);
}

export function copyItems(db: Database, fromTurnId: number, toTurnId: number): void {
  const sql = "INSERT INTO items (turn_id, id, data) SELECT ?, id, data FROM items WHERE turn_id = ? ORDER BY key";
  db.run(sql, toTurnId, fromTurnId);
}

function deleteTails(db: Database, turnId: number, itemId: string): void {
  db.run("DELETE FROM tails WHERE turn_id = ? AND item_id = ?", turnId, itemId);
}
