import * as fc from "fast-check";
import { expect, test } from "vitest";
import { excerptOf, fold, rangesOf, termsOf } from "./search.ts";

test("folding keeps every character in its place", () => {
  const all = Array.from({ length: 0x20000 }, (_, point) => String.fromCodePoint(point));
  expect(all.filter((character) => fold(character).length !== character.length)).toEqual([]);
  expect(fold("İSTANBUL ΟΔΟΣ")).toBe(fold("istanbul οδος"));
});

test("any piece of a text is found in it, as text", async () => {
  const check = fc.property(fc.string({ unit: "grapheme", minLength: 1 }), fc.nat(), (text, from) => {
    const terms = termsOf([...text].slice(from % [...text].length).join(""));
    fc.pre(terms.length > 0);
    expect(excerptOf(text, terms)).not.toBeNull();
    for (const [start, end] of rangesOf(text, terms)) expect(terms).toContain(fold(text.slice(start, end)));
  });
  await fc.assert(check, { seed: 1 });
  expect(rangesOf("a.c abc (A.C)", ["a.c"])).toEqual([
    [0, 3],
    [9, 12],
  ]);
});

test("an excerpt is one line around the match", () => {
  const excerpt = excerptOf(`${"before ".repeat(100)}\nThe Needle\n${"after ".repeat(100)}`, ["needle"]);
  expect(excerpt).toMatch(/^….*before The Needle after.*…$/);
  expect(excerpt.length).toBeLessThan(210);
});
