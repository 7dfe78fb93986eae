import * as fc from "fast-check";
import { expect, test } from "vitest";
import { reduceItems } from "#shared/reducer.ts";
import { LiveText } from "./live-text.ts";
import { Rows } from "./rows.ts";

const delta = fc.record({
  reasoning: fc.boolean(),
  text: fc.string({ minLength: 1, unit: "grapheme" }),
  startsBlock: fc.boolean(),
  flushesEvents: fc.boolean(),
  frameLost: fc.integer({ min: 0, max: 9 }).map((roll) => roll === 0),
});

test("text that comes by events and by frames, some of them lost, is shown once and in order", async () => {
  const property = fc.property(fc.array(delta), (deltas) => {
    let items = [];
    const rows = new Rows("/", (event) => (items = reduceItems(items, event)));
    const live = new LiveText();
    const expected = [];
    const held = [];
    const flush = () => held.splice(0).forEach((event) => rows.take("model.streaming", event));
    let rowId = 0;
    let noneLost = true;

    for (const [seq, { reasoning, text, startsBlock, flushesEvents, frameLost }] of deltas.entries()) {
      const kind = reasoning ? "reasoning" : "text";
      const changesKind = expected.at(-1)?.kind !== kind;
      if (changesKind) expected.push({ kind, text: "" });
      expected.at(-1).text += text;
      held.push({ kind: `${kind}_delta`, assistantMessageId: "m", delta: text });
      if (changesKind || startsBlock || flushesEvents) flush();

      const row = { kind: reasoning ? kind : "assistantText", assistantResponseId: "m", text: "" };
      const begun = changesKind || startsBlock ? [{ op: "row.appended", row: { ...row, rowId: ++rowId } }] : [];
      const payload = { deltas: [...begun, { op: "row.delta", rowId, path: "text", append: text }] };
      noneLost &&= !frameLost;
      if (!frameLost) for (const piece of live.read({ fromSeq: seq, toSeq: seq + 1, payload })) rows.show(piece);
      if (noneLost) expect(items).toMatchObject(expected);
    }
    flush();
    expect(items).toMatchObject(expected);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
