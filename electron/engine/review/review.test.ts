import { chmodSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { turnOfLine } from "#shared/review.ts";
import { writeFiles } from "../../../e2e/support/home.ts";
import { bash, read, say, wait, write } from "../../../e2e/support/script.ts";
import { textOf, useEngine } from "../testing/harness.ts";

const t = useEngine();
/** The request quotes earlier prompts, so its script goes by words that come after them. */
const reviewRequest = "End your answer with one JSON block";
const lines = (...changes: [number, string][]) =>
  Array.from({ length: 12 }, (_, index) => `${new Map(changes).get(index + 1) ?? index + 1}\n`).join("");
const edit = (line: number) => ({ old: { start: line, count: 1 }, new: { start: line, count: 1 } });
const pathsIn = async (input) => (await t.api.review.diff(input)).files.map(({ path }) => path);

test("work that came in from the base is neither the thread's nor new since the last review", async () => {
  const project = await t.addProject({ "a.txt": lines(), "b.txt": "b\n" });
  const { thread, root } = await t.threadWith(project, ["sed -i s/^2$/two/ a.txt; git commit -qam Two"]);
  // A branch has no such permissions to compare with.
  chmodSync(join(root, "b.txt"), 0o600);
  await t.api.review.finish({ thread, span: await t.api.review.diff({ thread, turn: 1 }) });
  writeFiles(project.root, { "a.txt": lines([12, "theirs"]), "theirs.txt": "x\n" });
  t.git(project.root, "add", "-A");
  t.git(project.root, "commit", "-qm", "Theirs");
  t.git(root, "merge", "-q", "--no-commit", "main");
  expect(await pathsIn({ thread })).toEqual(["a.txt"]);
  t.git(root, "commit", "-qm", "Update");
  writeFiles(root, { "new.txt": "new\n" });
  t.git(project.root, "gc", "-q", "--prune=now");

  expect(await pathsIn({ thread })).toEqual(["a.txt", "new.txt"]);
  expect(await pathsIn({ thread, unreviewed: true })).toEqual(["new.txt"]);
  const { from, to } = await t.api.checkpoints.compare({ thread });
  writeFileSync(join(t.home.root, "patch"), await t.api.checkpoints.exportPatch({ thread, from, to }), "base64");
  t.git(project.root, "apply", join(t.home.root, "patch"));
  expect(textOf(project.root, "a.txt")).toBe(lines([2, "two"], [12, "theirs"]));
  await t.api.threads.archive({ thread });
  expect(await pathsIn({ thread })).not.toContain("theirs.txt");
});

test("a revert keeps later work, bytes and permissions, or refuses and names the file", async () => {
  const project = await t.addProject({ "a.txt": lines(), "gone.txt": "gone\n", "old.txt": "same\n".repeat(9) });
  const command = String.raw`sed -i 's/^2$/two/;s/^6$/caf\xe9/;s/^10$/ten/' a.txt; chmod 600 a.txt; rm gone.txt; mkdir d; mv old.txt d/new.txt; echo x > '[x].txt'`;
  const { thread, root } = await t.threadWith(project, [command]);
  const span = await t.api.review.diff({ thread });
  const revert = (path, hunk?) =>
    t.api.review.revert({ thread, span, file: span.files.find((file) => file.path === path), edit: hunk });
  const text = () => readFileSync(join(root, "a.txt"), "latin1");
  writeFileSync(join(root, "a.txt"), `top\n${text().replace("ten", "mine")}`, "latin1");

  await revert("a.txt", edit(2));
  expect([text(), statSync(join(root, "a.txt")).mode & 0o777]).toEqual([
    `top\n${lines([6, "café"], [10, "mine"])}`,
    0o600,
  ]);
  await expect(revert("a.txt", edit(2))).rejects.toThrow(/already gone/);
  await expect(revert("a.txt", edit(10))).rejects.toThrow(/conflicts[^]*a\.txt/);
  await expect(revert("a.txt")).rejects.toThrow(/conflicts[^]*a\.txt/);
  await t.api.checkpoints.undo({ thread });
  expect(text()).toBe(`top\n${lines([2, "two"], [6, "café"], [10, "mine"])}`);

  for (const path of ["gone.txt", "d/new.txt", "[x].txt"]) await revert(path);
  expect(t.git(root, "status", "--porcelain").trim()).toBe("M a.txt");
});

test("files that git converts are shown as stored, and reverted as they are on disk", async () => {
  const project = await t.addProject({ ".gitattributes": "*.txt eol=crlf\n", "a.txt": lines(), "b.txt": "b\n" });
  const { thread, root } = await t.threadWith(project, ["sed -i 's/^2/two/;s/^9/nine/' a.txt"]);
  const span = await t.api.review.diff({ thread });
  expect(span.files).toMatchObject([{ path: "a.txt", additions: 2 }]);
  const [file] = span.files;
  expect(turnOfLine(await t.api.review.history({ thread, span, file }), "old", 9).number).toBe(1);
  await t.api.review.revert({ thread, span, file, edit: edit(2) });
  expect(textOf(root, "a.txt")).toBe(lines([9, "nine"]).replaceAll("\n", "\r\n"));
  await t.api.review.revert({ thread, span, file });
  expect(textOf(root, "a.txt")).toBe(lines().replaceAll("\n", "\r\n"));
});

test("a line is traced to its turn through later edits and a rename", async () => {
  const project = await t.addProject({ "a.txt": lines() });
  const { thread, root } = await t.threadWith(project, [
    "sed -i s/^5$/five/ a.txt",
    "sed -i '2d;9s/.*/nine/' a.txt; mv a.txt b.txt",
  ]);
  writeFiles(root, { "b.txt": `mine\nmine\n${textOf(root, "b.txt")}` });
  const span = await t.api.review.diff({ thread });
  const steps = await t.api.review.history({ thread, span, file: span.files[0] });
  const turns = (side, ...numbers) => numbers.map((line) => turnOfLine(steps, side, line)?.number);
  expect(turns("new", 1, 5, 6, 10)).toEqual([undefined, undefined, 1, 2]);
  expect(turns("old", 2, 5, 9, 10)).toEqual([2, 1, 2, undefined]);
});

test.each(["claude", "zcode"])(
  "a review by %s changes nothing, even with allow rules, and stays apart",
  async (agent) => {
    mkdirSync(join(t.home.path, ".claude"), { recursive: true });
    writeFileSync(join(t.home.path, ".claude/settings.json"), '{"permissions":{"allow":["Bash(touch:*)","Write"]}}');
    const project = await t.addProject({ "a.txt": lines(), "context.txt": "Only in the folder\n" });
    const { thread, root } = await t.threadWith(project, ["sed -i 's/^2$/```/' a.txt"]);
    const findings = [
      { path: join(root, "a.txt"), line: 2, endLine: 3, comment: "Use {a}\n```js\n{}\n```" },
      { path: "nowhere.txt", line: 99, comment: "Missing" },
    ];
    t.model.on(
      reviewRequest,
      [read(join(root, "context.txt"))],
      [write(join(root, "written.txt"), "x")],
      [bash("touch ran.txt")],
      [say(`So:\n\`\`\`json\n${JSON.stringify({ summary: "Two things.", findings })}\n\`\`\`\nThat is all.`)],
    );
    const span = await t.api.review.diff({ thread });
    await t.api.review.askAgent({ thread, span, agent });
    await t.settled(thread);

    const { comments, agentReview } = await t.api.review.state({ thread });
    expect(agentReview).toMatchObject({ status: "done", text: "Two things." });
    expect(comments).toMatchObject([
      { path: "a.txt", start: 2, end: 3, code: "```\n3", suggested: true, author: agentReview.agent },
      { path: "nowhere.txt", start: 0 },
    ]);
    expect(t.model.lastRequest(reviewRequest).text).toMatch(/2\t\+```[^]*Only in the folder/);
    expect(["written.txt", "ran.txt"].filter((name) => existsSync(join(root, name)))).toEqual([]);

    await t.api.review.sendComments({ thread, ids: [comments[0].id] });
    expect((await t.settled(thread)).prompt.text).toContain("````\n```\n3\n````\nUse {a}");
    expect(t.model.lastRequest("Address this").text).not.toMatch(/Review the change below|Two things/);
  },
);

test("quitting ends a review, which then says so", async () => {
  const { thread } = await t.threadWith(await t.addProject(), ["echo held > a.txt"]);
  t.model.on(reviewRequest, [wait()]);
  await t.api.review.askAgent({ thread, span: await t.api.review.diff({ thread }), agent: "claude" });
  await expect.poll(() => t.model.lastRequest("+held")).toBeTruthy();
  await t.restart();
  expect((await t.api.review.state({ thread })).agentReview.status).toBe("failed");
});
