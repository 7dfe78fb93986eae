import { z } from "zod";

/** A stretch of one message's text or reasoning. `offset` counts what came before it of that kind. */
export interface Piece {
  messageId: string;
  kind: "text" | "reasoning";
  offset: number;
  text: string;
}

const row = z.object({
  rowId: z.number(),
  kind: z.string(),
  assistantResponseId: z.string().default(""),
  text: z.string().catch(""),
});

const change = z.object({
  op: z.string(),
  row: row.optional(),
  rowId: z.number().optional(),
  path: z.string().optional(),
  append: z.string().default(""),
});

const frame = z.object({
  fromSeq: z.number(),
  toSeq: z.number(),
  payload: z.object({ deltas: z.array(change).optional() }),
});

const kinds: Record<string, Piece["kind"]> = { assistantText: "text", reasoning: "reasoning" };

/**
 * Session events bring text at most four times a second, and hold back its end for as long as the model pauses. The
 * frames that ZCode draws its own window from have it at once, so they are read for that alone. Whatever is missed here
 * still comes as an event.
 */
export class LiveText {
  #seq = 0;
  /** After a lost frame, offsets are unknown until the next turn. */
  #inStep = true;
  #message = { id: "", text: 0, reasoning: 0 };
  #row: { id: number; kind: Piece["kind"]; length: number } | undefined;

  *read(received: unknown): Generator<Piece> {
    const { fromSeq, toSeq, payload } = frame.parse(received);
    if (fromSeq !== this.#seq || !payload.deltas) this.#inStep = false;
    this.#seq = toSeq;
    for (const { op, row: whole, rowId = whole?.rowId, path, append } of payload.deltas ?? []) {
      if (op === "row.appended" && whole) this.#begin(whole);
      const current = this.#row;
      if (!this.#inStep || !current || rowId !== current.id) continue;
      const text = whole ? whole.text.slice(current.length) : path === "text" ? append : "";
      if (text) yield { messageId: this.#message.id, kind: current.kind, offset: this.#message[current.kind], text };
      current.length += text.length;
      this.#message[current.kind] += text.length;
    }
  }

  #begin({ rowId, kind: rowKind, assistantResponseId: id }: z.output<typeof row>): void {
    if (rowKind === "turnHeader") this.#inStep = true;
    const kind = kinds[rowKind];
    if (!kind) return;
    if (id !== this.#message.id) this.#message = { id, text: 0, reasoning: 0 };
    this.#row = { id: rowId, kind, length: 0 };
  }
}
