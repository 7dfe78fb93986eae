import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { strategies } from "#shared/landing.ts";
import { place } from "../landing/testing/scene.ts";
import { readLastOperation, writeOperation } from "../store/operations.ts";
import { useFakeEngine } from "../testing/fake-engine.ts";

const it = useFakeEngine();
const lines = (...changed) => Array.from({ length: 12 }, (_, index) => `${changed[index] ?? index}\n`).join("");

/** A thread whose first turn wrote t1.txt, and the actions of these tests on it. */
async function createFixture(options = {}, files = {}) {
  const project = await it.addProject({ other: "0\n", ...files });
  return attach(project, await it.createThread(project, "echo 1 > t1.txt", options));
}

function attach(project, { id: thread, root }) {
  const user = place(it, project.root);
  let baseCommitCount = 0;
  return {
    project,
    thread,
    user,
    work: place(it, root),
    /** A commit on main that adds a file and edits another. */
    commitOnBase: () =>
      user.commit({ [`base${baseCommitCount++ || ""}.txt`]: "base\n", other: `${baseCommitCount}\n` }),
    runTurn: async (command) => expect(await it.runTurn(thread, command)).toMatchObject({ status: "completed" }),
    restore: (turn) => it.api.checkpoints.restore({ thread, turn }),
    update: () => it.api.landing.update({ thread }),
    fork: async (turn) => attach(project, await it.api.threads.fork({ thread, turn })),
    /** Lands, and returns what that changed on main. */
    async land(options = {}) {
      const before = user.git("rev-parse", "main");
      expect(await it.api.landing.land({ thread, message: "Landed", ...options })).toMatchObject({ kind: "landed" });
      return user.git("diff", "--name-status", before, "main").replaceAll("\t", " ").split("\n");
    },
  };
}

const rebase = "git add -A; git commit -qm wip; git rebase -q main";

describe("a landing changes only what the thread changed", () => {
  const goingBack = {
    restore: (f) => f.restore(1),
    revert: ({ thread }) => it.api.checkpoints.revert({ thread, turn: 2 }),
    async retry({ thread }) {
      await it.api.threads.rerun({ thread, turn: 2, prompt: { text: it.agent.addPrompt("true") } });
      await it.waitForIdle(thread);
    },
  };
  const cases = ["git merge -q main", rebase].flatMap((command, commandIndex) =>
    Object.keys(goingBack).map((way, index) => [command, way, strategies[(commandIndex + index) % 3]]),
  );
  test.each(cases)("after `%s` and %s, by %s", async (command, way, strategy) => {
    const f = await createFixture();
    f.commitOnBase();
    await f.runTurn(command);
    await goingBack[way](f);
    expect(f.work.read("base.txt")).toBeNull();
    expect(await f.land({ strategy })).toEqual(["A t1.txt"]);
  });

  const routes = {
    "the user merges in the worktree, then restores": async (f) => (f.work.git("merge", "-q", "main"), f.restore(1)),
    "the agent moves HEAD with a soft reset": (f) => f.runTurn("git reset -q --soft main; git commit -qam Squashed"),
    "the agent moves HEAD with a mixed reset": (f) => f.runTurn("git reset -q main"),
    "the agent merges with the strategy `ours`": (f) =>
      f.runTurn("git add -A; git commit -qm wip; git merge -q -s ours --no-edit main"),
    async "an update is restored past and pruned"(f) {
      await f.update();
      await f.restore(1);
      await it.api.projects.prune({ project: f.project.id, olderThanDays: 0 });
    },
    async "an update is undone and pruned"(f) {
      await f.update();
      await it.api.checkpoints.undo({ thread: f.thread });
      await it.api.projects.prune({ project: f.project.id, olderThanDays: 0 });
    },
    async "a worktree that was rebased by hand is rebuilt"(f) {
      for (const args of [
        ["add", "-A"],
        ["commit", "-qm", "By hand"],
        ["rebase", "-q", "main"],
      ])
        f.work.git(...args);
      rmSync(f.work.root, { recursive: true });
      await it.api.threads.rebuild({ thread: f.thread });
      expect([f.work.read("base.txt"), f.work.git("status", "--porcelain")]).toEqual(["base\n", ""]);
    },
    async "the clock goes back around an update"(f) {
      const now = Date.now;
      const clock = vi.spyOn(Date, "now").mockImplementation(() => now() - 120_000);
      await f.update().finally(() => clock.mockRestore());
      await f.restore(1);
    },
  };
  test.each(Object.keys(routes).map((name, index) => [name, strategies[index % 3]]))(
    "when %s, by %s",
    async (name, strategy) => {
      const f = await createFixture();
      f.commitOnBase();
      await routes[name](f);
      expect(await f.land({ strategy })).toEqual(["A t1.txt"]);
      expect(f.user.git("log", "--diff-filter=D", "--format=%s", "--", "base.txt")).toBe("");
    },
  );

  test("a fork that is restored to before its source's update", async () => {
    const f = await createFixture();
    f.commitOnBase();
    await f.update();
    await f.runTurn("echo 2 > t2.txt");
    const fork = await f.fork(2);
    await fork.restore(1);
    expect(await fork.land()).toEqual(["A t1.txt"]);
  });

  test("a turn that merges the base and then changes what it merged", async () => {
    const f = await createFixture();
    f.commitOnBase();
    await f.runTurn("git merge -q main; rm base.txt; echo mine > other");
    expect(await f.land()).toEqual(["D base.txt", "M other", "A t1.txt"]);
  });

  test.each(strategies)("a file that the user amended out of the base does not return by %s", async (strategy) => {
    const f = await createFixture({}, { "leaked.txt": "key\n" });
    await f.runTurn("git add -A; git commit -qm Own");
    f.user.git("rm", "-q", "leaked.txt");
    f.user.git("commit", "-q", "--amend", "-m", "Clean");
    expect(await f.land({ strategy })).toEqual(["A t1.txt"]);
    expect([f.user.git("log", "--format=%s", "main", "--", "leaked.txt"), f.user.log().includes("Own")]).toEqual([
      "",
      strategy !== "squash",
    ]);
  });

  test("a commit that was restored past does not land by rebase", async () => {
    const f = await createFixture();
    await f.runTurn("echo oops > oops.txt; git add oops.txt; git commit -qm Oops");
    await f.restore(1);
    await f.land({ strategy: "rebase" });
    expect(f.user.log()).toEqual(["Landed", "Start"]);
  });

  test("updates that are undone and redone out of order cause no conflict", async () => {
    const f = await createFixture();
    f.commitOnBase();
    await f.update();
    const undone = await it.api.checkpoints.undo({ thread: f.thread });
    for (const name of ["second", "third"]) {
      f.user.commit({ [name]: "1\n" });
      await f.update();
    }
    await it.api.checkpoints.undo({ thread: f.thread, id: undone.id });
    f.user.commit({ second: "2\n", third: "2\n", other: "9\n" });
    expect(await f.land()).toEqual(["A t1.txt"]);
  });

  test("in place, going back past the user's commit does not revert it, also in a file that both changed", async () => {
    const f = await createFixture({ inPlace: true }, { shared: lines() });
    await f.runTurn("sed -i 1s/0/thread/ shared");
    await f.land();
    await f.runTurn("echo 3 > t3.txt");
    f.user.commit({ shared: lines("thread").replace("11", "user"), "base.txt": "base\n" });
    await f.restore(3);
    await f.runTurn("sed -i s/^5$/again/ shared");
    expect(await f.land()).toEqual(["M shared", "A t3.txt"]);
    expect([f.user.read("shared"), f.user.git("status", "--porcelain")]).toEqual([
      lines("thread").replace("11", "user").replace("5", "again"),
      "",
    ]);
  });

  test("the verification refuses, with the file names, when the recorded baseline is wrong", async () => {
    const f = await createFixture();
    f.commitOnBase();
    await f.runTurn("git reset -q --soft main");
    const operation = readLastOperation(it.engine.db, f.thread);
    // As a design that trusts HEAD would have it. Both sides change, so that no edit seems to have merged the base.
    const git = { ...operation.after.git, baseline: operation.after.git.forkPoint };
    writeOperation(it.engine.db, {
      ...operation,
      before: { ...operation.before, git },
      after: { ...operation.after, git },
    });
    const before = [f.user.state(), f.work.state()];
    await expect(f.land()).rejects.toThrow(
      /changes on main that this thread did not make, in:\n {2}base.txt\n {2}other$/,
    );
    expect([f.user.state(), f.work.state()]).toEqual(before);
  });
});

describe("what has landed stays", () => {
  test("a hand edit, past a rebuild", async () => {
    const f = await createFixture();
    f.work.write({ hand: "mine\n" });
    await f.land();
    rmSync(f.work.root, { recursive: true });
    await it.api.threads.rebuild({ thread: f.thread });
    await f.runTurn("echo 2 > t2.txt");
    expect(await f.land()).toEqual(["A t2.txt"]);
  });

  test.each(strategies)("a later turn, past a restore, by %s", async (strategy) => {
    const f = await createFixture();
    await f.land({ strategy });
    await f.runTurn("echo 2 > t2.txt; echo changed > t1.txt");
    await f.land({ strategy });
    await f.restore(1);
    await f.runTurn("echo 3 > t3.txt");
    expect(await f.land({ strategy })).toEqual(["A t3.txt"]);
  });

  test.each(strategies)(
    "but a commit whose change was reverted before a landing by %s can still land",
    async (strategy) => {
      const f = await createFixture();
      await f.runTurn("echo 2 > t2.txt; git add -A; git commit -qm wip");
      await it.api.checkpoints.revert({ thread: f.thread, turn: 1 });
      expect(await f.land({ strategy })).toEqual(["A t2.txt"]);
      expect(await (await f.fork(2)).land()).toEqual(["A t1.txt"]);
    },
  );

  test("but a change that was reverted before the landing can still land, and a revert of landed work does", async () => {
    const f = await createFixture({}, { shared: lines() });
    await f.runTurn("sed -i 1s/0/first/ shared");
    await f.runTurn("sed -i s/^11$/last/ shared");
    await it.api.checkpoints.revert({ thread: f.thread, turn: 2 });
    await f.land();
    await f.restore(3);
    expect([await f.land(), f.user.read("shared")]).toEqual([["M shared"], lines("first").replace("11", "last")]);
    await it.api.checkpoints.revert({ thread: f.thread, turn: 1 });
    expect(await f.land()).toEqual(["D t1.txt"]);
  });
});

describe("undoing a landing", () => {
  test.each([false, true])("moves the base back and keeps what the user staged (in place: %s)", async (inPlace) => {
    const f = await createFixture({ inPlace });
    await f.land();
    f.user.write({ other: "staged\n" });
    f.user.git("add", "other");
    expect((await it.api.landing.preview(f)).lastLanding).toMatchObject({ undoMethod: "reset" });
    expect(await it.api.landing.undo(f)).toMatchObject({ kind: "undone", method: "reset" });
    expect([f.user.log(), f.user.git("status", "--porcelain")]).toEqual([
      ["Start"],
      inPlace ? "M  other\n?? t1.txt" : "M  other",
    ]);
    await expect(it.api.landing.undo(f)).rejects.toThrow("no landing to undo");
    expect(await f.land()).toEqual(["A t1.txt"]);
  });

  const laterUses = {
    "it was pushed"({ user }) {
      user.git("init", "-q", "--bare", `${user.root}.git`);
      user.git("remote", "add", "origin", `${user.root}.git`);
      user.git("push", "-q", "origin", "main");
    },
    "the base has a further commit": (f) => f.commitOnBase(),
    "another thread started from it": (f) => it.createThread(f.project, "true"),
  };
  test.each(Object.keys(laterUses))("adds a revert commit when %s", async (name) => {
    const f = await createFixture();
    await f.land({ strategy: "merge" });
    await laterUses[name](f);
    const before = f.user.git("rev-parse", "main");
    expect(await it.api.landing.undo(f)).toMatchObject({ kind: "undone", method: "revert" });
    expect([f.user.git("rev-parse", "main^"), f.user.git("diff", "--name-status", before, "main")]).toEqual([
      before,
      "D\tt1.txt",
    ]);
    await f.runTurn("echo 2 > t2.txt");
    expect(await f.land()).toEqual(["A t1.txt", "A t2.txt"]);
  });

  test("a landing that the user reset away can be landed again", async () => {
    const f = await createFixture();
    await f.land();
    f.user.git("reset", "-q", "--hard", "HEAD~1");
    expect(await f.land()).toEqual(["A t1.txt"]);
  });
});

describe("the base's changes are named as the base's", () => {
  test("to the agent and in the restore preview", async () => {
    const f = await createFixture();
    f.commitOnBase();
    await f.update();
    f.work.write({ hand: "mine\n" });
    const { files } = await it.api.checkpoints.previewRestore({ thread: f.thread, turn: 1 });
    expect(files.map(({ path, changedByUser, fromBase }) => [path, changedByUser, fromBase])).toEqual([
      ["base.txt", false, true],
      ["hand", true, false],
      ["other", false, true],
    ]);
    await f.runTurn("true");
    expect(it.agent.messages.at(-1)).toMatch(
      /^<note>Changes of main were merged into these files: base.txt, other<\/note>\n\nRun/,
    );
  });

  test("in a fork from the turn that resolved a conflict", async () => {
    const f = await createFixture();
    await f.runTurn("echo ours > other; git add -A; git commit -qm Own");
    f.commitOnBase();
    await it.api.landing.resolve(f);
    await it.waitForIdle(f.thread);
    await f.runTurn("echo both > other");
    const fork = await f.fork(4);
    expect((await it.api.checkpoints.compare(fork)).files.map(({ path }) => path)).toEqual(["other", "t1.txt"]);
    expect(await fork.land({ strategy: "merge" })).toEqual(["M other", "A t1.txt"]);
  });

  test("and a landing since the last review leaves only the new turn to review", async () => {
    const f = await createFixture();
    await it.api.review.finish({ thread: f.thread, span: await it.api.review.diff(f) });
    await f.runTurn("echo fixed > t1.txt");
    await f.land();
    await f.runTurn("echo 3 > t3.txt");
    expect((await it.api.review.diff({ thread: f.thread, unreviewed: true })).files.map(({ path }) => path)).toEqual([
      "t3.txt",
    ]);
  });
});

describe("Retry", () => {
  test("in place, keeps the user's edits after a failed turn", async () => {
    const f = await createFixture({ inPlace: true }, { shared: lines() });
    await it.runTurn(f.thread, "sed -i 1s/0/agent/ shared; exit 1");
    f.user.write({ other: "mine\n", shared: lines("agent").replace("11", "mine") });
    expect(await it.api.threads.previewRerun({ thread: f.thread, turn: 2 })).toMatchObject({
      keptEdits: ["other", "shared"],
      conflicts: [],
    });
    await it.api.threads.rerun({ thread: f.thread, turn: 2, prompt: { text: it.agent.addPrompt("true") } });
    await it.waitForIdle(f.thread);
    expect([f.user.read("other"), f.user.read("shared")]).toEqual(["mine\n", lines().replace("11", "mine")]);
  });

  test("asks before it takes back an edit that conflicts, and that can be undone", async () => {
    const f = await createFixture();
    f.work.write({ "t1.txt": "mine\n", notes: "mine\n" });
    const rerun = { thread: f.thread, turn: 1, prompt: { text: it.agent.addPrompt("true") } };
    await expect(it.api.threads.rerun(rerun)).rejects.toThrow(/conflict with turn 1 in:\n {2}t1.txt$/);
    await it.api.threads.rerun({ ...rerun, discardEdits: true });
    await it.waitForIdle(f.thread);
    expect([f.work.read("t1.txt"), f.work.read("notes")]).toEqual([null, "mine\n"]);
    await it.api.checkpoints.undo(f);
    expect(f.work.read("t1.txt")).toBe("mine\n");
  });
});

test("a restore abandons a rebase that the agent could not finish", async () => {
  const f = await createFixture();
  f.commitOnBase();
  await f.runTurn(`echo ours > other; ${rebase} || true`);
  await f.restore(1);
  expect(f.work.git("status", "--porcelain", "--branch")).toMatch(/^## skein\/\S+\n\?\? t1.txt$/);
  expect(await f.land()).toEqual(["A t1.txt"]);
  expect(existsSync(join(f.work.root, "base.txt"))).toBe(true);
});
