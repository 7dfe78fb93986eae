import { randomUUID } from "node:crypto";
import { stripVTControlCharacters } from "node:util";
import type { ItemEvent } from "#shared/events.ts";
import { limits } from "#shared/limits.ts";
import { reduceItems } from "#shared/reducer.ts";
import { isOpenRequest, type Item } from "#shared/timeline.ts";
import { StreamMasker } from "../secret-streams.ts";
import { appendText, deleteItem, writeItem } from "../store/items.ts";
import type { Thread } from "./thread.ts";

const saveDelayMs = 100;

/** The rows of a running turn. Clients hear of each change at once; the store gets them a few times a second. */
export class Rows {
  items: Item[];
  readonly #thread: Thread;
  readonly #turnId: number;
  /** By row: the text to append, or null where the whole row must be written. */
  readonly #unsaved = new Map<string, string | null>();
  /** By text or reasoning row. */
  readonly #maskers = new Map<string, StreamMasker>();
  #timer: NodeJS.Timeout | undefined;

  constructor(thread: Thread, turnId: number, items: Item[] = []) {
    this.#thread = thread;
    this.#turnId = turnId;
    this.items = items;
  }

  apply(event: ItemEvent): void {
    const { secrets } = this.#thread.engine;
    if (event.type === "delta") {
      const text = this.#maskers.getOrInsertComputed(event.id, () => new StreamMasker(secrets)).push(event.text);
      if (text || !event.text) this.#publish({ ...event, text });
      return;
    }
    this.#maskers.delete(event.type === "item" ? event.item.id : event.id);
    this.#publish(event.type === "item" ? { ...event, item: capped(this.#maskItem(event.item)) } : event);
  }

  #maskItem(raw: Item): Item {
    const { secrets } = this.#thread.engine;
    const item = secrets.remove(raw);
    // The output so far can end in the middle of a key.
    if (item.kind === "tool" && item.status === "running")
      return { ...item, output: new StreamMasker(secrets).push(item.output) };
    if (item.kind !== "text" && item.kind !== "reasoning") return item;
    // Deltas can continue the row.
    const masker = this.#maskers.getOrInsertComputed(item.id, () => new StreamMasker(secrets));
    return { ...item, text: masker.push(item.text) };
  }

  #publish(event: ItemEvent): void {
    const { report } = this.#thread.engine;
    const count = this.items.length;
    this.items = reduceItems(this.items, event);
    const isNew = this.items.length > count;
    this.#thread.feed.emit({ ...event, turnId: this.#turnId }, { canWait: !isNew });

    const id = event.type === "item" ? event.item.id : event.id;
    const unsaved = this.#unsaved.get(id);
    const appends = event.type === "delta" && !isNew && unsaved !== null;
    this.#unsaved.set(id, appends ? (unsaved ?? "") + event.text : null);
    this.#timer ??= setTimeout(() => void Promise.try(() => this.save()).catch(report), saveDelayMs);
  }

  notice(level: "info" | "warning", text: string): void {
    this.apply({ type: "item", item: { id: randomUUID(), kind: "notice", level, text } });
  }

  /** Settles whatever was left open, and writes each text whole. */
  close(): void {
    for (const { id, kind } of this.items) {
      const text = this.#maskers.get(id)?.flush();
      if (text && (kind === "text" || kind === "reasoning")) this.#publish({ type: "delta", id, kind, text });
    }
    for (const item of this.items) {
      const settled = settle(item);
      // A key can have become known after it was streamed.
      const holdsKey = "text" in item && this.#thread.engine.secrets.remove(item.text) !== item.text;
      if (settled !== item || holdsKey)
        this.#publish({ type: "item", item: this.#thread.engine.secrets.remove(settled) });
      if ("text" in item) this.#unsaved.set(item.id, null);
    }
    this.save();
  }

  save(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const { db } = this.#thread.engine;
    db.transaction(() => {
      for (const [id, text] of this.#unsaved) {
        const item = this.items.findLast((candidate) => candidate.id === id);
        if (!item) deleteItem(db, this.#turnId, id);
        else if (text === null) writeItem(db, this.#turnId, item);
        else appendText(db, this.#turnId, id, text);
      }
    });
    this.#unsaved.clear();
  }
}

export function settle(item: Item): Item {
  if (item.kind === "tool" && item.status === "running") return { ...item, status: "stopped" };
  if (item.kind === "compaction" && item.status === "running") return { ...item, status: "failed" };
  return isOpenRequest(item) ? { ...item, answer: { kind: "withdrawn" } } : item;
}

export function capped(item: Item): Item {
  if (item.kind !== "tool") return item;
  const output = stripVTControlCharacters(capOutput(item.output));
  if (item.call.kind !== "edit") return { ...item, output };
  // Half a hunk cannot be drawn. The turn's own diff still shows such an edit in full.
  const fits = (hunks: string): boolean => Buffer.byteLength(hunks) <= limits.toolOutputBytes;
  const files = item.call.files.map((file) => (fits(file.hunks) ? file : { ...file, hunks: "" }));
  return { ...item, output, call: { kind: "edit", files } };
}

const markBytes = 64;

/** Keeps both ends: the start says what ran, and the end how it went. */
export function capOutput(output: string): string {
  if (Buffer.byteLength(output) <= limits.toolOutputBytes) return output;
  const bytes = Buffer.from(output);
  const half = (limits.toolOutputBytes - markBytes) / 2;
  const [start, end] = [bytes.subarray(0, half), bytes.subarray(-half)];
  return `${start.toString()}\n… ${bytes.length - 2 * half} bytes left out …\n${end.toString()}`;
}
