import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { listPrivateKeys } from "../git/private/store.ts";
import { place } from "../landing/testing/scene.ts";
import { appendOperation } from "../store/operations.ts";
import { useFakeEngine } from "../testing/fake-engine.ts";

const it = useFakeEngine();

async function createFixture(command = "echo 1 > t1.txt", files = {}, options = {}) {
  const project = await it.addProject({ a: "a\n", ".gitignore": ".env\nsecrets/\n", ...files });
  await it.api.projects.trust({ project: project.id, trusted: true });
  const { thread, root } = await it.createThread(project, command, options);
  const land = (landing = {}) => it.api.landing.land({ thread, message: "Landed", ...landing });
  return { project, thread, land, user: place(it, project.root), work: place(it, root) };
}

const deleteHiddenRefs = "git for-each-ref --format='delete %(refname)' refs/skein | git update-ref --stdin";
const runShell = (cwd, command) => execFileSync("sh", ["-c", command], { cwd, env: it.home.env, stdio: "pipe" });
const readAllObjects = (root) => String(runShell(root, "git cat-file --batch-all-objects --batch"));

describe("an archive", () => {
  test("survives a fresh clone, with commits that were never pushed, its index and its checkpoints", async () => {
    const project = await it.addProject();
    const user = place(it, project.root);
    user.git("clone", "-q", "--bare", ".", `${user.root}.git`);
    user.git("remote", "add", "origin", `${user.root}.git`);
    user.git("fetch", "-q");
    user.commit({ unpushed: "1\n" });
    const { thread, root } = await it.createThread(project, "echo 1 > t1.txt; git add -A; git commit -qm Own");
    await it.runTurn(thread, "echo staged > t2.txt; git add t2.txt; echo 2 > t2.txt");
    const work = place(it, root);
    const before = work.state();
    await it.api.threads.archive({ thread });
    rmSync(user.root, { recursive: true });
    it.git(it.home.root, "clone", "-q", `${user.root}.git`, user.root);

    await it.api.threads.unarchive({ thread });
    expect([work.state(), work.git("show", ":t2.txt")]).toEqual([before, "staged"]);
    await it.api.checkpoints.restore({ thread, turn: 1 });
    await it.api.landing.land({ thread, message: "Landed" });
    expect(user.git("ls-files")).toBe("a.txt\nt1.txt");
    user.git("fsck", "--no-dangling");
  });

  test("needs no hidden ref, and names what is missing when its base is gone for good", async () => {
    const { thread, user, work } = await createFixture();
    await it.api.threads.archive({ thread });
    runShell(user.root, `${deleteHiddenRefs}; git gc -q --prune=now`);
    await it.api.threads.unarchive({ thread });
    expect([work.read("t1.txt"), work.read("a")]).toEqual(["1\n", "a\n"]);

    await it.api.threads.archive({ thread });
    rmSync(join(user.root, ".git"), { recursive: true });
    user.git("init", "-q");
    await expect(it.api.threads.unarchive({ thread })).rejects.toThrow(/lacks history.*are in .*files\.$/);
    expect(place(it, join(it.engine.home.archives, thread, "files")).read("t1.txt")).toBe("1\n");
  });
});

test("hidden refs that an agent deletes are written again", async () => {
  const { thread, user, work } = await createFixture();
  await it.runTurn(thread, `echo 2 > t1.txt; ${deleteHiddenRefs}`);
  await expect.poll(() => user.git("for-each-ref", "refs/skein").split("\n")).toHaveLength(3);
  user.git("gc", "-q", "--prune=now");
  await it.api.checkpoints.restore({ thread, turn: 1 });
  expect(work.read("t1.txt")).toBe("1\n");
});

test("a restore during `git gc --prune=now` is undone exactly, or is refused", async () => {
  const { thread, user, work } = await createFixture();
  for (let round = 0; round < 12; round++) {
    const files = Object.fromEntries(
      Array.from({ length: 20 }, (_, index) => [`hand/${index}`, `${round} ${index}\n`]),
    );
    work.write(files);
    const gc = once(
      spawn("git", ["gc", "-q", "--prune=now"], { cwd: user.root, env: it.home.env, stdio: "ignore" }),
      "exit",
    );
    await sleep(round * 4);
    const isRestored = await it.api.checkpoints.restore({ thread, turn: 1 }).catch(() => false);
    await gc;
    if (isRestored) await it.api.checkpoints.undo({ thread });
    expect(Object.keys(files).map(work.read)).toEqual(Object.values(files));
    user.git("gc", "-q");
  }
});

test("delete names the work that only undo holds", async () => {
  const { thread, work } = await createFixture();
  work.write({ hand: "mine\n" });
  await it.api.checkpoints.restore({ thread, turn: 0 });
  expect(await it.api.threads.previewDelete({ thread })).toMatchObject({
    uncommittedFiles: [],
    undoOnlyFiles: ["hand", "t1.txt"],
  });
  await it.api.checkpoints.undo({ thread });
  expect((await it.api.threads.previewDelete({ thread })).undoOnlyFiles).toEqual([]);
});

test("a rebuild that was cut off is finished at the next start", async () => {
  const { thread, work } = await createFixture();
  for (const path of ["a", "t1.txt"]) rmSync(join(work.root, path));
  const intent = { kind: "rebuild", label: "", threadId: thread, turnId: null, at: 0, paths: [], intent: {} };
  appendOperation(it.engine.db, { ...intent, before: null, after: null });
  await it.restart();
  expect([work.read("a"), work.read("t1.txt")]).toEqual(["a\n", "1\n"]);
});

test("a disk that fills while the base's files are written truncates none, and the next landing is right", async ({
  skip,
}) => {
  const { worktrees } = it.engine.home;
  mkdirSync(worktrees, { recursive: true });
  skip(spawnSync("mount", ["-t", "tmpfs", "-o", "size=8m", "tmpfs", worktrees]).status !== 0, "It needs to mount.");
  onTestFinished(() => void spawnSync("umount", ["--lazy", worktrees]));
  const { land, user, work } = await createFixture(undefined, { big: "small\n" });
  const big = "line\n".repeat(500_000);
  user.commit({ big, added: big });
  for (const freeBytes of [1, 4].map((megabytes) => megabytes * 2 ** 20)) {
    writeFileSync(join(worktrees, "filler"), Buffer.alloc(8 * 2 ** 20 - freeBytes, 1));
    await expect(land()).rejects.toThrow();
    rmSync(join(worktrees, "filler"));
    await it.restart();
    expect([work.read("big"), work.read("added")]).toEqual(["small\n", null]);
  }
  await land();
  expect(user.git("diff", "--name-only", "main^", "main")).toBe("t1.txt");
});

describe("what a careless turn destroys is named, and going back repairs it", () => {
  test.each([
    ["git clean -fdxq", "deleted", (thread) => it.api.checkpoints.restore({ thread, turn: 1 })],
    ["echo KEY=x > .env; echo x > secrets/a", "modified", (thread) => it.api.checkpoints.revert({ thread, turn: 2 })],
    ["rm -r .env secrets", "deleted", (thread) => it.api.checkpoints.recover({ thread, turn: 2 })],
  ])("ignored files, after `%s`", async (command, status, goBack) => {
    const { thread, user, work } = await createFixture();
    work.write({ ".env": "KEY=precious\n", "secrets/a": "also precious\n" });
    const turn = await it.runTurn(thread, command);
    const damaged = [work.read(".env"), work.read("secrets/a")];
    expect(turn.losses.ignoredFiles).toEqual([".env", "secrets/a"].map((path) => ({ path, status })));
    expect(turn.files.map(({ path }) => path)).not.toContain(".env");
    await goBack(thread);
    expect([work.read(".env"), work.read("secrets/a")]).toEqual(["KEY=precious\n", "also precious\n"]);
    await it.api.checkpoints.undo({ thread });
    expect([work.read(".env"), work.read("secrets/a")]).toEqual(damaged);
    expect(readAllObjects(user.root)).not.toMatch(/precious|KEY=/);
  });

  test("but an ignored file that the user has changed since stays, and deleting the thread frees its copies", async () => {
    const { thread, work } = await createFixture();
    const keysBefore = listPrivateKeys();
    work.write({ ".env": "KEY=old\n" });
    await it.runTurn(thread, "rm .env");
    work.write({ ".env": "KEY=new\n" });
    await it.api.checkpoints.restore({ thread, turn: 1 });
    expect(work.read(".env")).toBe("KEY=new\n");
    await it.api.threads.delete({ thread });
    expect(keysBefore).toEqual(expect.arrayContaining(listPrivateKeys()));
  });

  test("but putting a file back is refused after the user's edit, and its undo offers it again", async () => {
    const { thread, work } = await createFixture();
    const isRestored = async () => (await it.view(thread)).turns[1].losses.areFilesRestored;
    work.write({ ".env": "KEY=old\n" });
    await it.runTurn(thread, "echo KEY=agent > .env");
    await it.api.checkpoints.recover({ thread, turn: 2 });
    expect([work.read(".env"), await isRestored()]).toEqual(["KEY=old\n", true]);
    await it.api.checkpoints.undo({ thread });
    expect([work.read(".env"), await isRestored()]).toEqual(["KEY=agent\n", false]);
    work.write({ ".env": "KEY=mine\n" });
    await expect(it.api.checkpoints.recover({ thread, turn: 2 })).rejects.toThrow("edits since turn 2 to .env");
    expect(work.read(".env")).toBe("KEY=mine\n");
  });

  test.each(["recover", "restore"])("the user's stash, by %s and only once", async (way) => {
    const { thread, user } = await createFixture("true");
    user.write({ a: "stashed\n" });
    user.git("stash", "push", "-qm", "Half an idea");
    const turn = await it.runTurn(thread, "git stash; git stash pop; git checkout .");
    expect([turn.losses.stashEntries, user.git("stash", "list")]).toEqual([["On main: Half an idea"], ""]);
    user.git("gc", "-q", "--prune=now");
    await it.api.checkpoints[way]({ thread, turn: way === "recover" ? 2 : 1 });
    if (way === "recover") {
      await it.api.checkpoints.recover({ thread, turn: 2 });
      user.git("stash", "drop", "-q");
      await it.api.checkpoints.recover({ thread, turn: 2 });
    }
    expect([user.git("stash", "list"), user.git("show", "stash:a")]).toEqual([
      "stash@{0}: On main: Half an idea",
      "stashed",
    ]);
  });

  test.each([
    "rm .git",
    "main=$(git rev-parse --git-common-dir); rm .git; git -C $main worktree prune",
    "rm .git; git init -q",
  ])("the worktree's link, after `%s`", async (command) => {
    const { thread, land, user, work } = await createFixture();
    expect(await it.runTurn(thread, `echo 2 > t2.txt; ${command}`)).toMatchObject({ files: [{ path: "t2.txt" }] });
    rmSync(join(work.root, ".git"));
    await it.api.threads.archive({ thread });
    await it.api.threads.unarchive({ thread });
    await land();
    expect(user.git("diff", "--name-only", "main^", "main")).toBe("t1.txt\nt2.txt");
  });
});

describe("what the repository must not hold is shown and restored", () => {
  async function expectShownAndRestored(project, path, options = {}) {
    const { thread, root } = await it.createThread(project, `echo plain-two > ${path}`, options);
    const work = place(it, root);
    const span = await it.api.review.diff({ thread, turn: 1 });
    expect(span.files).toMatchObject([{ path, additions: 1, deletions: 1 }]);
    const [{ hunks }] = await it.api.review.hunks({ thread, ...span, files: [{ path }] });
    expect(hunks).toContain("-plain-one\n+plain-two\n");
    expect(atob(await it.api.review.file({ thread, commit: span.from, path }))).toBe("plain-one\n");
    const goingBack = [
      () => it.api.checkpoints.restore({ thread, turn: 0, scope: "files" }),
      () => it.api.checkpoints.revert({ thread, turn: 1 }),
      () =>
        it.api.review.revert({
          thread,
          span,
          file: { path },
          edit: { old: { start: 1, count: 1 }, new: { start: 1, count: 1 } },
        }),
    ];
    for (const goBack of goingBack) {
      await goBack();
      expect(work.read(path)).toBe("plain-one\n");
      await it.api.checkpoints.undo({ thread });
      expect(work.read(path)).toBe("plain-two\n");
    }
    expect(readAllObjects(project.root)).not.toContain("plain-");
    return thread;
  }

  test("a file with a clean filter, in place", async () => {
    const project = await it.addProject({ ".gitattributes": "secret filter=crypt\n" });
    const user = place(it, project.root);
    for (const direction of ["clean", "smudge"]) user.git("config", `filter.crypt.${direction}`, "tr a-z n-za-m");
    user.commit({ secret: "plain-one\n" });
    await it.api.landing.land({
      thread: await expectShownAndRestored(project, "secret", { inPlace: true }),
      message: "Landed",
    });
    expect([user.git("show", "main:secret"), readAllObjects(user.root).includes("plain-")]).toEqual([
      "cynva-gjb",
      false,
    ]);
  });

  test("an LFS file", async () => {
    const project = await it.addProject({ ".gitattributes": "*.bin filter=lfs\n" });
    const user = place(it, project.root);
    user.git("lfs", "install", "--local");
    user.commit({ "model.bin": "plain-one\n" });
    await it.api.landing.land({ thread: await expectShownAndRestored(project, "model.bin"), message: "Landed" });
    expect(user.read("model.bin")).toBe("plain-two\n");
  });

  test("a file in a submodule", async () => {
    const [project, library] = [await it.addProject(), await it.addProject({ "deep/lib": "plain-one\n" })];
    const user = place(it, project.root);
    user.git("config", "--global", "protocol.file.allow", "always");
    user.git("submodule", "add", "-q", library.root, "sub");
    user.git("commit", "-qm", "Add the library");
    await expectShownAndRestored(project, "sub/deep/lib");
  });
});

test.skipIf(spawnSync("python3", ["-V"]).status !== 0)(
  "a write through a memory map is in the turn's review",
  async () => {
    const { thread, work } = await createFixture("echo before > mapped; sleep 0.1");
    const write = "import mmap; f = open('mapped', 'r+b'); mmap.mmap(f.fileno(), 0)[:6] = b'AFTER!'";
    await it.runTurn(thread, `python3 -c "${write}"`);
    expect((await it.api.review.diff({ thread, turn: 2 })).files).toMatchObject([{ path: "mapped" }]);
    await it.runTurn(thread, "rm mapped");
    await it.api.checkpoints.restore({ thread, turn: 2 });
    expect(work.read("mapped")).toBe("AFTER!\n");
  },
);

describe("scripts", () => {
  const toProjectFile = (scripts) => ({ "skein.json": JSON.stringify(scripts) });

  test("the check runs by default on the merged result, once for each tree, and overriding it is explicit", async () => {
    const log = join(it.home.root, "check.log");
    const { land, thread, user } = await createFixture(
      undefined,
      toProjectFile({ check: `echo run >> '${log}'; touch litter\ntest ! -e breaks\ntrue` }),
    );
    const countRuns = () => place(it, it.home.root).read("check.log").split("\n").length - 1;
    user.commit({ breaks: "" });
    expect(await land()).toMatchObject({ kind: "check-failed" });
    user.git("revert", "--no-edit", "HEAD");
    await it.api.landing.update({ thread });
    expect((await it.api.landing.preview({ thread })).check.result).toBeNull();
    await it.api.races.check({ thread });
    expect(await it.api.landing.preview({ thread })).toMatchObject({
      check: { result: { status: "done" } },
      excludedPaths: ["litter"],
    });
    expect([await land(), countRuns()]).toMatchObject([{ kind: "landed" }, 2]);

    await it.runTurn(thread, "touch breaks");
    expect([await land(), await land({ check: false }), countRuns()]).toMatchObject([
      { kind: "check-failed" },
      { kind: "landed" },
      3,
    ]);
    expect(user.read("litter")).toBeNull();
  });

  test("what a hook rewrites after the check is checked too", async () => {
    const { land, user } = await createFixture(undefined, toProjectFile({ check: "! grep -q broken t1.txt" }));
    user.script(".git/hooks/pre-commit", "echo broken > t1.txt; git add t1.txt");
    expect([await land(), user.log()]).toMatchObject([{ kind: "check-failed" }, ["Start"]]);
  });

  test("a failed set-up shows until it is run again, by Retry or by itself, and may use bash", async () => {
    const { thread, user, work } = await createFixture(undefined, {
      ...toProjectFile({ setup: "false\ntrue" }),
      "env.sh": "NAME=set\n",
    });
    const readFailure = async () => (await it.view(thread)).state.setupFailure;
    await it.restart();
    expect(await readFailure()).toMatchObject({ exitCode: 1 });
    expect([await it.api.threads.setup({ thread }), await readFailure()]).toMatchObject([
      { status: "failed" },
      { exitCode: 1 },
    ]);
    user.write(toProjectFile({ setup: "source ./env.sh\r\necho $NAME > setup.out" }));
    await it.api.threads.rerun({ thread, turn: 1 });
    await it.waitForIdle(thread);
    expect([await readFailure(), work.read("setup.out")]).toEqual([null, "set\n"]);
  });

  test("what set-up leaves is not the thread's work, even once committed, and does not block the base's version", async () => {
    const files = { ...toProjectFile({ setup: "echo 1 > setup.out; echo local > lock" }), lock: "0\n" };
    const { thread, land, user, work } = await createFixture(undefined, files);
    expect((await it.api.checkpoints.compare({ thread })).files).toMatchObject([{ path: "t1.txt" }]);
    await it.api.landing.commit({ thread, message: "Own" });
    expect(work.git("show", "--name-only", "--format=")).toBe("t1.txt");
    await it.runTurn(thread, "git add setup.out; git commit -qm Careless");
    user.commit({ lock: "1\n" });
    await land({ strategy: "rebase" });
    expect([
      user.git("diff", "--name-only", "main^", "main"),
      user.git("log", "--oneline", "--", "setup.out"),
      work.read("lock"),
    ]).toEqual(["t1.txt", "", "1\n"]);
  });
});

test("a file over the size cap is named without being read", async () => {
  const { thread, land, work } = await createFixture("echo 1 > t1.txt; touch big.img");
  truncateSync(join(work.root, "big.img"), 2 ** 31);
  expect((await it.api.landing.preview({ thread })).problem).toMatch(/limit of 20 MB[^]*big.img$/);
  await expect(land()).rejects.toThrow("big.img");
  rmSync(join(work.root, "big.img"));
  expect(await land()).toMatchObject({ kind: "landed" });
});

test("a thread is deleted while another's landing is in a hook", async () => {
  const { project, thread, land, user } = await createFixture();
  const other = await it.createThread(project, "echo 2 > t2.txt");
  user.script(".git/hooks/pre-commit", `touch '${user.root}/.git/began'; sleep 600`);
  const landing = land().catch((error) => error.message);
  await expect.poll(() => existsSync(join(user.root, ".git/began"))).toBe(true);
  await it.api.threads.delete(other);
  await it.api.threads.stop({ thread });
  expect([await landing, readdirSync(join(user.root, ".git/worktrees")).length]).toEqual([
    "It was stopped, and nothing was changed.",
    1,
  ]);
});
