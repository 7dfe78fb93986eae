import * as fc from "fast-check";
import { expect, test } from "vitest";
import { excerptOf, termsOf } from "#shared/search.ts";
import { SearchIndex } from "./search-index.ts";

const text = (maxLength: number) =>
  fc.string({ unit: fc.constantFrom(...'abAB İß中文字😀é"*-:^()_\0\n\u0001', "OR", "NEAR", "\ud800"), maxLength });

test("the index misses no message that holds the terms, whatever they are made of", async () => {
  const check = fc.property(
    fc.array(text(30), { minLength: 20, maxLength: 30 }),
    fc.array(text(4)),
    (texts, queries) => {
      const index = new SearchIndex(":memory:");
      texts.forEach((one, turn) => index.add({ turn, item: null, thread: "t", at: turn }, one));
      for (const terms of queries.map(termsOf).filter((some) => some.length > 0)) {
        const matches = (turn: number) => excerptOf(texts[turn], terms) !== null;
        const found = [...index.candidates(terms, undefined)].map(({ turn }) => turn);
        expect(found.filter(matches)).toEqual([...texts.keys()].filter(matches).reverse());
      }
      index.close();
    },
  );
  await fc.assert(check, { seed: 1, numRuns: 200 });
});

test("it narrows the choice for one Chinese character, for two, and for two letters", () => {
  const index = new SearchIndex(":memory:");
  const texts = ["数据库很慢", "库数", "a quiz", "other", ...Array(2000).fill("common")];
  texts.forEach((one, turn) => index.add({ turn, item: null, thread: "t", at: turn }, one));
  const turns = (term: string) => [...index.candidates([term], undefined)].map(({ turn }) => turn);
  expect([turns("库"), turns("数据"), turns("iz"), turns("qq")]).toEqual([[1, 0], [0], [2], []]);
  expect(new Set(turns("common")).size).toBe(2000);
  index.removeTurn(0);
  expect(turns("库")).toEqual([1]);
  index.close();
});
