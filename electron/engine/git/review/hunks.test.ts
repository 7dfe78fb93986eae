import { execFileSync } from "node:child_process";
import { mkdtempSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createPatch } from "diff";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { numberedLines, pageOf, readHunks } from "./hunks.ts";

test("each file gets its own hunks from real git, whatever its name or content", async () => {
  const folder = mkdtempSync(join(tmpdir(), "skein-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const env = { PATH: process.env.PATH, HOME: folder, GIT_CONFIG_NOSYSTEM: "1", GIT_LITERAL_PATHSPECS: "1" };
  const git = (...args) => execFileSync("git", args, { cwd: folder, env, encoding: "utf8" });
  const snapshot = () => (git("add", "-A"), git("write-tree").trim());
  const kept = "same\n".repeat(20);

  git("init", "-q");
  writeFileSync(join(folder, "old"), kept);
  writeFileSync(join(folder, "link"), "was a file\n");
  const from = snapshot();
  const names = ["plain.ts", "[id].ts", "with space ", 'quo"te', "new\nline", "中文.md"];
  names.forEach((name, index) => writeFileSync(join(folder, name), `${index}\rdiff --git a/x b/x\n`));
  renameSync(join(folder, "old"), join(folder, "new"));
  writeFileSync(join(folder, "new"), `${kept}more\n`);
  rmSync(join(folder, "link"));
  symlinkSync("target", join(folder, "link"));
  const to = snapshot();

  const files = [...names.map((path) => ({ path })), { path: "new", oldPath: "old" }, { path: "link" }];
  const hunks = await readHunks(folder, { from, to }, files);

  names.forEach((_, index) => expect(hunks[index]).toBe(`@@ -0,0 +1 @@\n+${index}\rdiff --git a/x b/x\n`));
  expect(hunks.at(-2)).toMatch(/^@@ -18,3 \+18,4 @@.*\n( same\n){3}\+more\n$/);
  expect(hunks.at(-1)).toMatch(/^@@ -1 \+0,0 @@\n-was a file\n@@ -0,0 \+1 @@\n\+target\n/);
});

test("pages hold every line once, under its own number", async () => {
  const text = fc.array(fc.constantFrom("a\n", "b\n", "@@ -1 +1 @@\n"), { maxLength: 40 }).map((all) => all.join(""));
  const linesOf = (hunks) => [...numberedLines(hunks)].filter((line) => line.text[0] !== "@");
  await fc.assert(
    fc.property(text, text, fc.integer({ min: 1, max: 9 }), (before, after, size) => {
      const hunks = createPatch("f", before, after, "", "", { context: 1 }).replace(/^[^@]*/, "");
      const pages = [pageOf(hunks, 0, size)];
      while (pages.at(-1).hasMore) pages.push(pageOf(hunks, pages.length, size));
      expect(pages.flatMap((page) => linesOf(page.hunks))).toEqual(linesOf(hunks));
    }),
    { seed: 1 },
  );
});
