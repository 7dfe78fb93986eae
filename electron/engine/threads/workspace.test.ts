import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { writeFiles } from "../../../e2e/support/home.ts";
import { wait } from "../../../e2e/support/script.ts";
import { textOf, useEngine } from "../testing/harness.ts";

const t = useEngine();

test("a thread starts from the chosen base, and its branch follows its title", async () => {
  const project = await t.addProject();
  t.git(project.path, "branch", "release");
  t.git(project.path, "commit", "-qm", "Later", "--allow-empty");
  const { id: thread } = await t.start(project, "Fix the --cart; total", { base: "release" });
  await t.settled(thread);
  const { cwd, branch, baseBranch } = await t.api.threads.get({ thread });
  expect([branch, baseBranch, t.git(cwd, "log", "-1", "--format=%s")]).toEqual([
    "skein/fix-the-cart-total",
    "release",
    "Start",
  ]);
  await t.api.threads.update({ thread, title: "Totals" });
  expect([(await t.api.threads.get({ thread })).branch, t.git(cwd, "branch", "--show-current")]).toEqual([
    "skein/totals",
    "skein/totals",
  ]);
  await expect(t.start(project, "x", { base: "--orphan" })).rejects.toThrow('no branch or commit "--orphan"');
});

test("the set-up script runs only once the project is trusted, after included files are copied", async () => {
  const project = await t.addProject({
    ".gitignore": ".env\n*.out\n",
    ".worktreeinclude": ".env\n",
    "skein.json": '\uFEFF{\r\n  // Saved on Windows\r\n  "setup": "cat .env; echo $SKEIN_PORT > setup.out",\r\n}\r\n',
  });
  writeFiles(project.path, { ".env": "GREETING=hello\n" });
  const { thread, cwd, port } = await t.threadWith(project, ["echo $SKEIN_PORT > agent.out"]);
  expect((await t.settled(thread)).items[0].text).toContain("not trusted");
  expect([existsSync(join(cwd, "setup.out")), textOf(cwd, "agent.out")]).toEqual([false, `${port}\n`]);
  expect(await t.api.projects.trustFiles({ project: project.id })).toContain("skein.json");

  await t.api.projects.trust({ project: project.id, trusted: true });
  const turn = await t.say(thread, "Now with set-up");
  expect(turn.items[0]).toMatchObject({ kind: "tool", status: "done", exitCode: 0, output: "GREETING=hello\n" });
  expect(textOf(cwd, "setup.out")).toBe(`${port}\n`);
  expect((await t.say(thread, "Not again")).items.map((item) => item.kind)).toEqual(["text"]);
  expect((await t.threadWith(project, ["true"])).port).not.toBe(port);
});

test("stop ends a set-up script, and the agent never gets the prompt", async () => {
  const project = await t.addProject({ "skein.json": '{ "setup": "echo waiting; sleep 600" }' });
  await t.api.projects.trust({ project: project.id, trusted: true });
  const { id: thread } = await t.start(project, "Never delivered");
  await expect.poll(async () => (await t.view(thread)).turns[0].items[0]?.output).toBe("waiting\n");
  await t.api.threads.stop({ thread });
  expect(await t.settled(thread)).toMatchObject({ status: "interrupted", items: [{ status: "stopped" }] });
  expect(t.model.lastRequest("Never delivered")).toBeUndefined();
});

test("a broken project file names its line and is never written over", async () => {
  const broken = '{\n  "setup": "a"\n  "other": 1\n}';
  const { id: project, path } = await t.addProject({ "skein.json": broken });
  await expect(t.api.projects.writeFile({ project, changes: { setup: "b" } })).rejects.toThrow(
    "line 3: comma expected",
  );
  expect(textOf(path, "skein.json")).toBe(broken);
  writeFiles(path, { "skein.json": '{\n  // Why\n  "setup": 1\n}' });
  await expect(t.api.projects.readFile({ project })).rejects.toThrow("line 3: setup");
  writeFiles(path, { "skein.json": '{\n  // Why\n  "setup": "a"\n}' });
  await t.api.projects.writeFile({ project, changes: { setup: "b" } });
  expect(textOf(path, "skein.json")).toContain('// Why\n  "setup": "b"');
});

test("a project can be a subfolder, on a detached HEAD, or a repository with no commit", async () => {
  const inner = await t.addProject({ "packages/web/index.js": "" }, "packages/web");
  t.git(inner.path, "checkout", "-q", "--detach");
  const nested = await t.threadWith(inner, ["echo 1 > one"]);
  expect(nested).toMatchObject({ cwd: join(nested.root, "packages/web"), baseBranch: null });
  expect((await t.settled(nested.id)).files).toMatchObject([{ path: "packages/web/one" }]);

  const path = join(t.home.root, "plain");
  mkdirSync(path);
  await expect(t.api.projects.add({ path })).rejects.toThrow("not in a git repository");
  const { thread, cwd } = await t.threadWith(await t.api.projects.add({ path, init: true }), ["echo 1 > one"]);
  expect(textOf(cwd, "one")).toBe("1\n");
  await t.api.checkpoints.restore({ thread, turn: 0 });
  expect(readdirSync(cwd)).toEqual([".git"]);

  t.git(t.home.path, "init", "-q");
  expect(await t.api.projects.inspect({ path: t.home.path })).toBe("home-repository");
  rmSync(join(t.home.path, ".git"), { recursive: true });
});

test("archive and delete are refused during a turn; delete names the loss and removes our refs alone", async () => {
  const project = await t.addProject({ ".gitignore": ".env\n" });
  const { thread, cwd, root } = await t.threadWith(project, ["git commit -qm Kept --allow-empty; touch draft .env"]);
  const stranger = join(root, "../not-ours");
  writeFiles(stranger, { file: "theirs" });
  await t.api.threads.send({ thread, prompt: { text: t.model.on("Hold on", [wait()]) } });
  await expect(t.api.threads.archive({ thread })).rejects.toThrow("A turn is running");
  await expect(t.api.threads.delete({ thread })).rejects.toThrow("A turn is running");
  await t.api.threads.stop({ thread });

  await t.api.threads.archive({ thread });
  expect(existsSync(cwd)).toBe(false);
  await expect(t.api.threads.send({ thread, prompt: { text: "Hello?" } })).rejects.toThrow("is archived");
  expect((await t.api.checkpoints.compare({ thread })).files).toMatchObject([{ path: "draft" }]);
  await t.restart();
  await t.api.threads.unarchive({ thread });
  expect((await t.say(thread, t.running("echo back > .env"))).status).toBe("completed");
  expect(t.model.lastRequest().text).toContain("touch draft");

  const loss = {
    turns: 3,
    uncommittedFiles: ["draft"],
    ignoredFiles: [".env"],
    unmergedCommits: [expect.stringContaining("Kept")],
    undoOnlyFiles: [],
  };
  expect(await t.api.threads.previewDelete({ thread })).toEqual(loss);
  await t.api.threads.delete({ thread });
  expect([existsSync(cwd), t.git(project.path, "for-each-ref", "--format=%(refname)")]).toEqual([
    false,
    "refs/heads/main",
  ]);
  expect(textOf(stranger, "file")).toBe("theirs");
});

test("an archive that fails changes nothing, and a branch that was switched to never becomes the thread's", async () => {
  const project = await t.addProject();
  t.git(project.path, "branch", "develop");
  const { thread, cwd, branch } = await t.threadWith(project, ["git switch -q develop"]);
  const obstacle = join(t.engine.home.archives, thread);
  writeFiles(t.engine.home.archives, { [thread]: "" });
  await expect(t.api.threads.archive({ thread })).rejects.toThrow();
  rmSync(obstacle);
  await t.restart();
  expect(existsSync(cwd)).toBe(true);

  await t.api.threads.archive({ thread });
  await t.api.threads.unarchive({ thread });
  expect([t.git(cwd, "branch", "--show-current"), (await t.api.threads.get({ thread })).branch]).toEqual([
    "develop",
    branch,
  ]);
  await t.api.threads.delete({ thread });
  expect(t.git(project.path, "branch", "--format=%(refname:short)")).toBe("develop\nmain");
});

test("a rebuilt worktree has the work from before and after a revert that was undone, past a git gc", async () => {
  const { thread, cwd } = await t.threadWith(await t.addProject(), ["echo 1 > one"]);
  await t.api.checkpoints.revert({ thread, turn: 1 });
  writeFiles(cwd, { later: "2\n" });
  t.git(cwd, "gc", "-q", "--prune=now");
  await t.api.checkpoints.undo({ thread });
  rmSync(cwd, { recursive: true });
  await t.api.threads.rebuild({ thread });
  expect([textOf(cwd, "one"), textOf(cwd, "later")]).toEqual(["1\n", "2\n"]);
});

test("a folder that its repository ignores is no project until it has one of its own", async () => {
  const path = join((await t.addProject({ ".gitignore": "scratch/\n" })).path, "scratch");
  writeFiles(path, { notes: "" });
  expect(await t.api.projects.inspect({ path })).toBe("plain");
  await expect(t.api.projects.add({ path })).rejects.toThrow("ignores");
  expect((await t.api.projects.add({ path, init: true })).root).toBe(path);
});

test("work in place is refused while checkpoints would hold Skein's own data", async () => {
  t.git(t.home.root, "init", "-q");
  onTestFinished(() => rmSync(join(t.home.root, ".git"), { recursive: true }));
  const project = await t.api.projects.add({ path: t.home.root });
  await expect(t.start(project, "Hello", { inPlace: true })).rejects.toThrow("is inside this checkout");
  writeFiles(t.home.root, { ".git/info/exclude": "/*/\n" });
  expect((await t.settled((await t.start(project, "Hello", { inPlace: true })).id)).status).toBe("completed");
});

test("a worktree that was deleted is rebuilt, and one that was moved is relocated", async () => {
  const { thread, cwd } = await t.threadWith(await t.addProject(), ["echo 1 > one"]);
  rmSync(cwd, { recursive: true });
  expect((await t.view(thread)).state.missing).toBe("worktree");
  await expect(t.api.threads.send({ thread, prompt: { text: "Hello?" } })).rejects.toThrow("Rebuild or relocate");
  await t.api.threads.rebuild({ thread });
  expect((await t.say(thread, t.running("echo 2 >> one"))).files).toMatchObject([{ path: "one", status: "modified" }]);

  const moved = join(t.home.root, "moved-worktree");
  renameSync(cwd, moved);
  await expect(t.api.threads.relocate({ thread, path: t.home.path })).rejects.toThrow();
  await t.api.threads.relocate({ thread, path: moved });
  await t.say(thread, t.running("echo 3 >> one"));
  expect(textOf(moved, "one")).toBe("1\n2\n3\n");
});

test("a repository that was moved is relocated, with its worktrees", async () => {
  const project = await t.addProject();
  const { thread, cwd } = await t.threadWith(project, ["echo 1 > one"]);
  const path = join(t.home.root, "moved-repository");
  renameSync(project.path, path);
  expect((await t.view(thread)).state.missing).toBe("repository");
  const other = await t.addProject({ other: "" });
  await expect(t.api.projects.relocate({ project: project.id, path: other.path })).rejects.toThrow(
    "another repository",
  );
  await t.api.projects.relocate({ project: project.id, path });
  expect((await t.say(thread, t.running("echo 2 >> one"))).files).toHaveLength(1);
  await t.api.checkpoints.restore({ thread, turn: 1 });
  expect(textOf(cwd, "one")).toBe("1\n");
});

test("a worktree made ahead is claimed by the prompt, or removed if the base moves or none comes", async () => {
  const project = await t.addProject();
  const place = { project: project.id, agent: "claude" };
  const worktrees = () => t.git(project.path, "worktree", "list").split("\n").length - 1;
  await Promise.all([t.api.threads.prepare(place), t.api.threads.prepare(place)]);
  expect([worktrees(), await t.api.threads.list({ project: project.id })]).toEqual([1, []]);
  await t.threadWith(project, ["true"]);
  expect(worktrees()).toBe(1);

  await t.api.threads.prepare(place);
  t.git(project.path, "commit", "-qm", "Moved", "--allow-empty");
  const { cwd } = await t.threadWith(project, ["true"]);
  expect(t.git(cwd, "log", "-1", "--format=%s")).toBe("Moved");
  await t.restart();
  expect(worktrees()).toBe(2);
});

test("a checkpoint that fails shows as failed, and blocks the next turn without losing its prompt", async () => {
  const project = await t.addProject();
  const { thread } = await t.threadWith(project, ["true"]);
  const refs = join(project.path, ".git/refs/skein", thread);
  // A file in the place of the refs' folder stops even root from writing them.
  const turn = await t.say(thread, t.running(`echo 1 > one; mv ${refs} ${refs}-away; touch ${refs}`));
  expect(turn).toMatchObject({ status: "completed", checkpointError: expect.any(String), files: [] });
  expect(turn.after).toBeUndefined();
  const blocked = await t.say(thread, "Blocked prompt");
  expect(blocked).toMatchObject({
    status: "failed",
    error: { message: expect.stringContaining("not be checkpointed") },
  });
  expect(t.model.lastRequest("Blocked prompt")).toBeUndefined();

  rmSync(refs);
  renameSync(`${refs}-away`, refs);
  await t.api.threads.rerun({ thread, turn: 3 });
  await expect.poll(async () => (await t.view(thread)).turns.at(-1)).toMatchObject({ number: 3, status: "completed" });
});
