import * as fc from "fast-check";
import { Lexer } from "marked";
import { expect, test } from "vitest";
import { nothingSettled, parseBlocks } from "./parse.ts";

const block = fc.constantFrom(
  "# Title",
  "Some **bold** and `code`.",
  "Two\nlines",
  "Underlined\n===",
  "- a\n- b",
  "1. one\n\n2. two\n\n   more",
  "```ts\nlet a = 1;\n\nlet b = 2;\n```",
  "| a | b |\n|---|---|\n| 1 | 2 |",
  "> quoted\n> on",
  "---",
  "<div>\nhtml\n</div>",
  "[a link][name]",
  "[name]: https://example.com",
);

function stream(text, size) {
  let settled = nothingSettled;
  for (let end = size; end < text.length; end += size) ({ settled } = parseBlocks(text.slice(0, end), true, settled));
  return parseBlocks(text, false, settled);
}

const shape = (blocks) => blocks.filter(({ type }) => type !== "space").map(({ type, raw }) => [type, raw.trim()]);

test("a streamed text ends up as the same blocks as one parsed whole", async () => {
  const texts = fc.tuple(fc.array(block, { maxLength: 10 }), fc.constantFrom("\n\n", "\r\n\r\n", "\n\n\n"));
  await fc.assert(
    fc.property(texts, fc.integer({ min: 1, max: 20 }), ([blocks, gap], size) => {
      const text = blocks.join(gap);
      const { settled, open } = stream(text, size);
      expect(shape([...settled.blocks, ...open])).toEqual(shape(Lexer.lex(text)));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a delta leaves earlier blocks as the same objects", () => {
  const text = "Paragraph.\n\n".repeat(500) + "The last";
  const before = parseBlocks(text, true, nothingSettled);
  const after = parseBlocks(`${text} **wor`, true, before.settled);
  expect(after.settled).toBe(before.settled);
  expect(shape(after.open).length).toBeLessThanOrEqual(2);
  expect(after.open.at(-1).tokens.at(-1)).toMatchObject({ type: "strong", text: "wor" });
});
