import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../../../e2e/support/home.ts";
import { bash } from "../../../e2e/support/script.ts";
import { textOf, useEngine } from "../testing/harness.ts";

const t = useEngine();
const lines = Array.from({ length: 20 }, (_, index) => `line ${index + 1}\n`).join("");
const marks = async (thread) => (await t.api.threads.get({ thread })).conflicts ?? [];
const conflicts = ({ id }) => t.api.races.conflicts({ project: id, rescan: true });

test("the radar flags work that would not merge, committed or not, and clears when it would", async () => {
  const project = await t.addProject({ f: lines });
  const a = await t.threadWith(project, ["sed -i 1s/line/a/ f && git commit -qam A && echo a > thing"]);
  const b = await t.threadWith(project, ["sed -i 20s/line/b/ f"]);
  expect(await conflicts(project)).toEqual([]);

  await t.say(b.id, t.running("sed -i 1s/line/b/ f; mkdir thing; echo b > thing/inner"));
  await expect.poll(() => marks(a.id)).toEqual([{ with: b.id, files: ["f", "thing"] }]);
  expect(await marks(b.id)).toEqual([{ with: a.id, files: ["f", "thing"] }]);
  await t.api.checkpoints.restore({ thread: b.id, turn: 1 });
  await expect.poll(() => marks(a.id)).toEqual([]);

  writeFiles(b.cwd, { thing: "by hand\n" });
  expect(await conflicts(project)).toEqual([{ a: a.id, b: b.id, files: ["thing"] }]);
  await t.api.threads.archive({ thread: b.id });
  await expect.poll(() => marks(a.id)).toEqual([]);
});

test("a clash with the base is the base's, and not that of a thread which started later", async () => {
  const project = await t.addProject({ f: lines, g: lines });
  const early = await t.threadWith(project, ["sed -i 1s/line/early/ f g"]);
  writeFiles(project.path, { f: lines.replace("line", "base") });
  t.git(project.path, "commit", "-qam", "Base");
  await t.threadWith(project, ["sed -i 20s/line/late/ g"]);
  expect(await conflicts(project)).toEqual([{ a: early.id, b: "main", files: ["f"] }]);
});

test("the radar covers a repository with no commit, and projects that are folders of one checkout", async () => {
  const path = join(t.home.root, "unborn");
  writeFiles(path, { "web/notes": "" });
  t.git(path, "init", "-q", "-b", "main");
  const [whole, web] = [await t.api.projects.add({ path }), await t.api.projects.add({ path: join(path, "web") })];
  const [a, b] = await Promise.all([t.threadWith(whole, ["echo a > f"]), t.threadWith(web, ["echo b > ../f"])]);
  expect(await conflicts(web)).toMatchObject([{ files: ["f"] }]);

  const fork = await t.api.threads.fork({ thread: a.id, turn: 1 });
  expect(await t.api.landing.land({ thread: a.id, message: "First" })).toMatchObject({ kind: "landed" });
  expect(await conflicts(whole)).toContainEqual({ a: b.id, b: "main", files: ["f"] });
  writeFiles(fork.cwd, { g: "" });
  expect(await t.api.landing.land({ thread: fork.id, message: "Second" })).toMatchObject({ kind: "landed" });
});

test("line endings that git converts cause no false conflict", async () => {
  const project = await t.addProject({ ".gitattributes": "* text eol=crlf\n", f: lines });
  const thread = await t.threadWith(project, ["sed -i 1s/line/a/ f"]);
  expect(textOf(thread.cwd, "f")).toContain("\r\n");
  writeFiles(project.path, { f: lines.replace("line 20", "base") });
  t.git(project.path, "commit", "-qam", "Base");
  expect(await conflicts(project)).toEqual([]);
});

test("a race runs from one commit, checks each entrant, and keeps one without losing the rest", async () => {
  const project = await t.addProject({ "skein.json": '{ "check": "cat answer; grep -q right answer" }' });
  await t.api.projects.trust({ project: project.id, trusted: true });
  const text = t.model.on("Answer this", ({ model }) => [
    bash(`echo ${model.includes("haiku") ? "wrong" : "right"} > answer`),
  ]);
  const race = (...models) =>
    t.api.races.create({
      project: project.id,
      prompt: { text },
      entrants: models.map((model) => ({ agent: "claude", model, mode: "full" })),
    });
  await expect(race("sonnet", "nonesuch")).rejects.toThrow('no model "nonesuch"');
  expect(await t.api.threads.list({ project: project.id })).toEqual([]);

  const [winner, loser] = await race("sonnet", "haiku");
  const check = async ({ id }) => (await t.api.races.entrant({ thread: id })).check;
  await expect.poll(() => check(winner)).toMatchObject({ status: "done", output: "right\n" });
  await expect.poll(() => check(loser)).toMatchObject({ status: "failed", exitCode: 1 });
  expect([await conflicts(project), await marks(winner.id)]).toMatchObject([[{ files: ["answer"] }], []]);

  await t.api.races.keep({ thread: winner.id });
  expect([existsSync(join(winner.cwd, "answer")), existsSync(loser.cwd)]).toEqual([true, false]);
  await t.api.threads.unarchive({ thread: loser.id });
  expect(textOf(loser.cwd, "answer")).toBe("wrong\n");

  await t.api.projects.trust({ project: project.id, trusted: false });
  await t.say(winner.id, "One more");
  expect(await check(winner)).toMatchObject({ status: "done" });
  await t.say(winner.id, t.running("echo wrong > answer"));
  expect(await check(winner)).toBeNull();
  await expect(t.api.races.check({ thread: winner.id })).rejects.toThrow("until you trust");
});
