import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { textAt, writeFiles } from "../../../e2e/support/home.ts";
import { useFakeEngine } from "../testing/fake-engine.ts";

const t = useFakeEngine();
const listConflicts = ({ id }, rescan = false) => t.api.races.conflicts({ project: id, rescan });

test("quitting cancels a sweep, no merge is done twice, and a changed thread is merged once with each other", async () => {
  const threadCount = 5;
  const project = await t.addProject({ f: "base\n" });
  const directory = join(t.home.root, "driver");
  // The merge driver counts the merges, and blocks from the fourth on for as long as the file `block` exists.
  writeFiles(directory, {
    block: "",
    "merge.sh": `cd "${directory}"; echo >> log; while [ -e block ] && [ $(wc -l < log) -gt 3 ]; do sleep 0.05; done; exit 1`,
  });
  writeFiles(project.path, { ".git/info/attributes": "f merge=counting\n" });
  t.git(project.path, "config", "merge.counting.driver", `sh "${directory}/merge.sh"`);
  const getMergeCount = () => textAt(directory, "log")?.length ?? 0;
  const threads = [];
  for (let index = 0; index < threadCount; index++) threads.push(await t.createThread(project, `echo ${index} > f`));
  await expect.poll(getMergeCount).toBe(4);

  await t.restart();
  rmSync(join(directory, "block"));
  expect(await listConflicts(project)).toHaveLength(10);
  // Only the cancelled merge was repeated.
  expect(getMergeCount()).toBe(11);

  await t.restart();
  t.git(project.path, "gc", "-q", "--prune=now");
  expect(await listConflicts(project)).toHaveLength(10);
  expect(await listConflicts(project, true)).toHaveLength(10);
  writeFiles(project.path, { other: "" });
  t.git(project.path, "add", "other");
  t.git(project.path, "commit", "-qm", "Move the base");
  expect(await listConflicts(project)).toHaveLength(10);
  expect(getMergeCount()).toBe(11);

  await t.runTurn(threads[0].id, "echo changed > f");
  expect(await listConflicts(project)).toHaveLength(10);
  expect(getMergeCount()).toBe(11 + threadCount - 1);
});

test("a conflict with the base stays marked while its markers are in the file", async () => {
  const project = await t.addProject({ f: "base\n" });
  const { thread } = await t.createThread(project, "echo thread > f");
  writeFiles(project.path, { f: "main\n" });
  t.git(project.path, "commit", "-qam", "Change f");
  const expected = [{ a: thread, b: "main", files: ["f"] }];
  expect(await listConflicts(project)).toEqual(expected);

  await t.api.landing.resolve({ thread });
  await t.waitForIdle(thread);
  expect([await listConflicts(project), await listConflicts(project, true)]).toEqual([expected, expected]);
  await t.runTurn(thread, "echo both > f");
  expect(await listConflicts(project)).toEqual([]);
});
