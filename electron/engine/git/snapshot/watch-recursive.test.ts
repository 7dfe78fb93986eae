import * as fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { repository } from "../testing/repo.ts";
import { watchRecursively } from "./watch-recursive.ts";

test("reports what came before the marker, doubts it again later, and leaves no marker behind", async () => {
  const repo = repository({ "src/a": "1" });
  fs.mkdirSync(repo.at(".skein-marker-left-by-a-crash"));
  const [changed, doubted] = [new Set<string>(), new Set<string>()];
  const watcher = watchRecursively({
    root: repo.root,
    gitDir: repo.at(".git"),
    scratchFolder: repo.home,
    onChange: (path) => changed.add(path),
    onDoubt: (path) => doubted.add(path),
    onIndexChange() {},
    isIgnored: (path) => path === "log",
  })!;
  onTestFinished(() => watcher.close());
  expect(await watcher.catchUp()).toBe(false);
  // A loaded machine may miss the marker's deadline, which rightly asks for a full scan instead.
  await expect
    .poll(() => {
      repo.write({ "src/a": "2", log: "" });
      return watcher.catchUp();
    })
    .toBe(true);
  expect([[...changed].sort(), [...doubted]]).toEqual([["log", "src/a"], ["src/a"]]);
  expect(fs.readdirSync(repo.root)).toEqual([".git", "log", "src"]);
});
