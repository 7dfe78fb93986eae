import { execFileSync } from "node:child_process";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { shellWords } from "../shell-words.ts";
import { commandCall } from "./commands.ts";

const quote = (word: string) => `'${word.replaceAll("'", `'"'"'`)}'`;
const callOf = (script: string, cwd = "/work") => commandCall(`/bin/bash -lc ${quote(script)}`, cwd, "/work");

test.each([
  ["cat 'my notes.txt'", { kind: "read", path: "/work/my notes.txt" }],
  ["sed -n '10,40p' src/a.ts", { kind: "read", path: "/work/src/a.ts", fromLine: 10, toLine: 40 }],
  ["cat /etc/hosts", { kind: "read", path: "/etc/hosts" }],
  ['rg -n "a|b" src', { kind: "search", pattern: "a|b", path: "/work/src" }],
  ["rg --files", { kind: "search", pattern: "*", path: "/work" }],
  ["ls -la /", { kind: "search", pattern: "*", path: "/" }],
])("%s only looks", (script, call) => expect(callOf(script)).toEqual(call));

test.each([
  "cat a > b",
  "cat a; rm a",
  "cat a\nrm a",
  "cat a | sh",
  'cat "$(rm a)"',
  "cat `rm a`",
  "cat ~/.ssh/id",
  "cat link/../secret",
  "cat /etc/hosts a",
  "cat *",
  "./cat a",
  "A=1 cat a",
  "sed -i '1,2p' a",
  "sed -n '1,2p;w b' a",
  "rg --pre ./run x",
  "rg -z x",
  "rg x . /etc",
  "grep -f /etc/hosts a",
])("%j needs approval as the command that it is", (command) => {
  expect(callOf(command)).toEqual({ kind: "command", command });
});

test("a shell of the model's choosing, and another folder, show in the command", () => {
  expect(commandCall("./bash -c 'cat a'", "/work", "/work")).toEqual({ kind: "command", command: "./bash -c 'cat a'" });
  expect(callOf("rm a", "/etc")).toEqual({ kind: "command", command: 'cd "/etc" && rm a' });
  expect(callOf("cat a", "/etc")).toEqual({ kind: "read", path: "/etc/a" });
});

test("words are split as the shell splits them", async () => {
  const text = fc.string({ unit: fc.constantFrom(..."a '\"\\$\n;é"), maxLength: 6 });
  const doubled = (word: string) => `"${word.replace(/["\\$]/g, "\\$&")}"`;
  const word = fc.tuple(text, text).map(([first, second]) => `${quote(first)}\\ x${doubled(second)}`);
  const line = (await fc.sample(word, { seed: 1, numRuns: 200 })).join(" ");
  const printed = execFileSync("sh", ["-c", `printf '%s\\0' ${line}`], { encoding: "utf8" });
  expect(shellWords(line)).toEqual(printed.split("\0").slice(0, -1));
  expect(shellWords("an 'open quote")).toEqual([]);
});
