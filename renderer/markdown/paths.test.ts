import { expect, test } from "vitest";
import { filePlace } from "./paths.ts";

test.each([
  ["src/cart.ts", "src/cart.ts", undefined],
  ["cart.ts:12:5", "cart.ts", 12],
  ["docs/My notes.md:3-9", "docs/My notes.md", 3],
  ["bin/run#L7-L9", "bin/run", 7],
  ["C:\\shop\\cart.ts:4", "C:\\shop\\cart.ts", 4],
])("%s names a file", (text, path, line) => expect(filePlace(text)).toEqual({ path, line }));

test.each(["total", "3.14", "https://example.com/a.ts", "src/*.ts", "10:30"])("%s names none", (text) =>
  expect(filePlace(text)).toBeUndefined(),
);
