import { expect, test } from "vitest";
import { buildCheckFailurePrompt } from "./check-prompt.ts";

const failure = { command: "npm test", status: "failed", exitCode: 2 } as const;

test("output that holds a code fence stays inside its block", () => {
  const prompt = buildCheckFailurePrompt({ ...failure, output: "```\nexpected 1\n" });
  expect(prompt).toMatch(/exit code 2[^]*```\nnpm test\n```\n\nIts output:\n\n````\n```\nexpected 1\n````$/);
});

test("long output is cut to its end, on a character boundary", () => {
  const prompt = buildCheckFailurePrompt({ ...failure, output: `first${"😀".repeat(20_000)}last!` });
  expect(prompt).toMatch(/The end of its output:[^]*last!\n```$/);
  expect([prompt.includes("first"), prompt.isWellFormed()]).toEqual([false, true]);
});
