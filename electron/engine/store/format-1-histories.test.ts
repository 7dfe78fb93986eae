import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { textOf, useEngine } from "../testing/harness.ts";
import { loadSample } from "./testing/load-sample.ts";

// Stored by the release of format 1. Each thread is titled after its history, its turn N adds the file TITLE-N, and the
// base gained a file before each update or rebase. `worktrees.json` names a ref that holds each worktree's files.
const sample = join(import.meta.dirname, "testing/format-1-histories");
const it = useEngine();

async function openSample() {
  const repo = await loadSample(it, sample);
  const worktrees = JSON.parse(textOf(sample, "worktrees.json"));
  for (const { path, branch, files } of worktrees) {
    const root = path.replace("<ROOT>", it.home.root);
    it.git(repo, "worktree", "add", "-q", root, branch);
    it.git(root, "read-tree", "-u", "--reset", files);
    it.git(root, "reset", "-q");
    it.git(repo, "update-ref", "-d", files);
  }
  for (const [path, { text, base64 }] of Object.entries(JSON.parse(textOf(sample, "archives.json")))) {
    const target = join(it.home.env.SKEIN_HOME, path);
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, text?.replaceAll("<ROOT>", it.home.root) ?? Buffer.from(base64, "base64"));
  }
  await it.restart();
  const threads = await it.api.threads.list({});
  return {
    findThread: (title) => threads.find((thread) => thread.title === title).id,
    /** Returns what the landing changed on the base. */
    async land(thread, strategy) {
      const tip = it.git(repo, "rev-parse", "main");
      await it.api.landing.land({ thread, strategy, message: "Land" });
      return it.git(repo, "diff", "--name-status", tip, "main").split("\n").filter(Boolean);
    },
  };
}

const toAdditions = (paths) => paths.map((path) => `A\t${path}`);

test.each(["squash", "merge", "rebase"])("threads of format 1 land only their own work by %s", async (strategy) => {
  const { findThread, land } = await openSample();
  await it.api.threads.unarchive({ thread: findThread("archived") });
  const expected = {
    updated: ["updated-1", "updated-2"],
    "updated-restored": ["updated-restored-1"],
    "rebased-restored": ["rebased-restored-1"],
    landed: ["landed-2"],
    "landed-restored": ["landed-restored-3"],
    forked: ["forked-2", "source-1"],
    source: ["source-2"],
    archived: ["archived-1", "archived-2"],
  };
  for (const [title, paths] of Object.entries(expected))
    expect(await land(findThread(title), strategy), title).toEqual(toAdditions(paths));
});

test("checkpoints and restores of format 1 are restored and undone without reverting the base", async () => {
  const { findThread, land } = await openSample();
  await it.api.checkpoints.restore({ thread: findThread("updated"), turn: 1 });
  expect(await land(findThread("updated"), "squash")).toEqual(toAdditions(["updated-1"]));
  await it.api.checkpoints.restore({ thread: findThread("landed"), turn: 0 });
  expect(await land(findThread("landed"), "squash")).toEqual([]);
  for (const [title, paths] of [
    ["updated-restored", ["updated-restored-1", "updated-restored-2"]],
    ["rebased-restored", ["rebased-restored-1"]],
  ] as const) {
    await it.api.checkpoints.undo({ thread: findThread(title) });
    expect(await land(findThread(title), "squash"), title).toEqual(toAdditions(paths));
  }
});
