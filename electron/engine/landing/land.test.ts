import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { strategies } from "#shared/landing.ts";
import { useEngine } from "../testing/harness.ts";
import { addThread, place, scene } from "./testing/scene.ts";

const it = useEngine();

test.each(strategies)(
  "%s lands committed and uncommitted work, signed, and later only what is new",
  async (strategy) => {
    const { user, work } = await scene(it, { a: "a\n", b: "b\n", c: "c\n", d: "d\n" });
    const key = `${user.root}.key`;
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]);
    work.commit({ a: "one\n" }, "Own");
    work.write({ new: "new\n", ".zcode/plans/p.md": "plan", "sub/.zcode/plans/p.md": "plan" });
    user.commit({ b: "moved\n" }, "Moved");
    user.write({ c: "staged\n" });
    user.git("add", "c");
    user.write({ c: "edited\n", d: "edited\n", untracked: "mine\n" });
    const settings = {
      "gpg.format": "ssh",
      "user.signingKey": key,
      "commit.gpgSign": "true",
      "merge.autoStash": "true",
    };
    for (const pair of Object.entries({ ...settings, "branch.main.mergeOptions": "--no-ff" }))
      user.git("config", ...pair);
    const before = user.git("status", "--porcelain=2");

    expect(await work.land({ strategy, message: "--amend\n\n# Why" })).toMatchObject({
      kind: "landed",
      branch: "main",
    });
    const subjects = {
      squash: ["--amend", "Moved", "Start"],
      merge: ["Merge branch 'skein/work'", "--amend", "Own", "Moved", "Start"],
      rebase: ["--amend", "Own", "Moved", "Start"],
    }[strategy];
    expect(user.log()).toEqual(subjects);
    expect(user.git("log", "--format=%b")).toContain("# Why");
    expect(user.git("log", "--format=raw").match(/^gpgsig/gm)).toHaveLength(
      { squash: 1, merge: 2, rebase: 2 }[strategy],
    );
    expect(user.git("ls-tree", "-r", "--name-only", "main")).toBe("a\nb\nc\nd\nnew");
    expect([user.read("a"), user.read("c"), user.git("status", "--porcelain=2")]).toEqual([
      "one\n",
      "edited\n",
      before,
    ]);
    expect([work.read("b"), work.read(".zcode/plans/p.md")]).toEqual(["moved\n", "plan"]);
    expect(work.git("status", "--porcelain")).toBe("?? .zcode/\n?? sub/");
    expect(await work.land({ strategy })).toMatchObject({ kind: "nothing" });

    work.write({ a: "two\n" });
    await work.land({ strategy });
    expect(user.git("diff", "--name-only", "main^", "main")).toBe("a");
    expect(user.git("worktree", "list").split("\n")).toHaveLength(2);
  },
);

test("the user's work in the way is named, of every kind, and nothing changes", async () => {
  const { user, work } = await scene(it, { a: "a\n", b: "b\n", "gone/x": "x\n", other: "o\n" });
  rmSync(join(work.root, "gone"), { recursive: true });
  work.write({ a: "1\n", b: "1\n", new: "1\n", env: "1\n", "folder/x": "1\n", gone: "a file now\n" });
  user.write({ a: "staged\n", ".git/info/exclude": "" });
  user.git("add", "a");
  user.write({
    b: "2\n",
    new: "2\n",
    env: "secret\n",
    folder: "2\n",
    "gone/mine": "2\n",
    other: "2\n",
    ".gitignore": "env\n",
  });
  const before = [user.state(), work.state()];
  const files = ["a", "b", "env", "folder", "gone/mine", "new"];
  expect(await it.api.landing.preview(work)).toMatchObject({ inTheWay: files, problem: null });
  await expect(work.land()).rejects.toThrow(files.join("\n  "));
  expect([user.state(), work.state()]).toEqual(before);
});

test("the base may be checked out nowhere or elsewhere, but not in the middle of a rebase or merge", async () => {
  const { user, work } = await scene(it);
  user.git("switch", "-qc", "other");
  user.commit({ b: "other\n" });
  work.write({ a: "1\n" });
  await work.land();
  expect([user.git("show", "main:a"), user.read("a")]).toEqual(["1", "a\n"]);

  const second = place(it, `${user.root}-second`);
  user.git("worktree", "add", "-q", second.root, "main");
  second.commit({ b: "main\n" });
  work.write({ a: "2\n" });
  for (const command of ["rebase", "merge"]) {
    expect(() => second.git(command, "other")).toThrow();
    await expect(work.land()).rejects.toThrow(`A ${command} is in progress in ${second.root}`);
    second.git(command, "--abort");
  }
  await work.land();
  expect([second.read("a"), second.git("status", "--porcelain")]).toEqual(["2\n", ""]);
});

describe("hooks", () => {
  test.each([
    ["squash", "pre-commit"],
    ["merge", "pre-merge-commit"],
    ["rebase", "pre-rebase"],
    ["rebase", "commit-msg"],
  ])("%s stops at a failing %s, with its words, and loses nothing", async (strategy, hook) => {
    const { user, work } = await scene(it);
    user.commit({ b: "moved\n", "deep/c": "c\n" });
    work.commit({ own: "own\n" });
    work.write({ a: "staged\n" });
    work.git("add", "a");
    work.write({ a: "edited\n" });
    // As Husky has them: in a folder that the thread's worktree lacks.
    user.script(`.husky/_/${hook}`, "echo 'lint says no'; exit 1");
    user.git("config", "core.hooksPath", ".husky/_");
    const before = [user.state(), work.state()];
    await expect(work.land({ strategy })).rejects.toThrow("lint says no");
    expect([user.state(), work.state(), work.read("deep/c")]).toEqual([...before, null]);
  });

  test("what a hook rewrites is committed, and can be undone", async () => {
    const { user, work } = await scene(it);
    user.script(".git/hooks/pre-commit", "echo formatted > a; git add a");
    work.write({ a: "messy\n" });
    await it.api.landing.commit({ thread: work.thread, message: "Own" });
    expect([work.git("show", "HEAD:a"), work.git("status", "--porcelain"), user.log()]).toEqual([
      "formatted",
      "",
      ["Start"],
    ]);
    await it.api.checkpoints.undo(work);
    expect(work.read("a")).toBe("messy\n");
  });

  test("a base that moves during a hook is noticed", async () => {
    const { user, work } = await scene(it);
    const commit = "git -c core.hooksPath=none commit -q --allow-empty -m Meanwhile";
    user.script(".git/hooks/pre-commit", `cd '${user.root}'; unset GIT_DIR GIT_INDEX_FILE; ${commit}`);
    work.write({ a: "1\n" });
    const before = work.state();
    await expect(work.land()).rejects.toThrow("main moved during the landing");
    expect([user.log(), user.read("a"), work.state()]).toEqual([["Meanwhile", "Start"], "a\n", before]);
  });

  test("a checkout whose branch is refused the move is put back", async () => {
    const { user, work } = await scene(it);
    user.script(".git/hooks/reference-transaction", "! grep -q refs/heads/main || { echo protected >&2; exit 1; }");
    user.write({ b: "mine\n" });
    work.write({ a: "1\n", "deep/new": "1\n" });
    const before = [user.state(), work.state()];
    await expect(work.land()).rejects.toThrow("protected");
    expect([user.state(), work.state()]).toEqual(before);
  });

  test("a hook that hangs can be stopped", async () => {
    const { user, work } = await scene(it);
    user.script(".git/hooks/pre-commit", `touch '${user.root}/.git/began'; while kill -0 $PPID; do sleep 0.1; done`);
    work.write({ a: "1\n" });
    const before = work.state();
    const stop = new AbortController();
    const landing = it.api.landing.land({ thread: work.thread, message: "No" }, { signal: stop.signal });
    await expect.poll(() => user.read(".git/began")).toBe("");
    stop.abort();
    await expect(landing).rejects.toThrow();
    expect([user.log(), work.state()]).toEqual([["Start"], before]);
  });
});

test("filters apply, and what a checkpoint does not hold lands too", async () => {
  const { user, work } = await scene(it, { ".gitattributes": "*.txt eol=crlf\n*.bin filter=lfs\n", "a.txt": "a\r\n" });
  user.git("lfs", "install", "--local");
  user.commit({ "theirs.txt": "t\r\n", "theirs.bin": "theirs" });
  work.write({ "a.txt": "b\r\n", "ours.bin": "ours" });
  work.git("init", "-q", "nested");
  await work.land();
  expect(user.git("ls-files", "--eol", "a.txt")).toMatch(/^i\/lf +w\/crlf/);
  expect(user.git("show", "main:ours.bin")).toContain("oid sha256:");
  expect([user.read("ours.bin"), work.read("theirs.bin"), work.read("theirs.txt")]).toEqual([
    "ours",
    "theirs",
    "t\r\n",
  ]);
  expect(work.git("status", "--porcelain")).toBe("?? nested/");
});

test("two threads land at once, also in a repository with no commit", async () => {
  const project = await it.api.projects.add({ path: place(it, it.home.env.TMPDIR).root, init: true });
  const user = place(it, project.root);
  user.git("symbolic-ref", "HEAD", "refs/heads/main");
  const threads = [await addThread(it, project.id), await addThread(it, project.id)];
  threads.forEach((work, index) => work.write({ [index]: "1\n" }));
  await Promise.all(threads.map((work) => work.land({ strategy: "merge" })));
  expect([user.log(), user.git("ls-files"), user.read("1")]).toEqual([["Landed", "Landed"], "0\n1", "1\n"]);
});

test("a thread with no base gets one, a branch that it switched to is left alone, and committed plans stay out", async () => {
  const project = await it.addProject();
  const [user, work] = [place(it, project.root), await addThread(it, project.id, null)];
  work.git("switch", "-qc", "feature");
  work.commit({ b: "b\n", ".zcode/plans/p.md": "plan" }, "Own");
  await expect(work.land()).rejects.toThrow("did not start from a branch");
  await expect(it.api.landing.setBase({ ...work, branch: "--all" })).rejects.toThrow('no branch "--all"');
  await it.api.landing.setBase({ ...work, branch: "main" });
  await expect(work.land({ message: " \n" })).rejects.toThrow("message is empty");
  await expect(work.land({ strategy: "rebase" })).rejects.toThrow("Land by squash");
  await work.land();
  expect([user.git("ls-files"), work.read(".zcode/plans/p.md")]).toEqual(["a.txt\nb", "plan"]);
  expect([user.log(), user.log("feature")]).toEqual([
    ["Landed", "Start"],
    ["Own", "Start"],
  ]);
});

test("a thread in place commits its own files alone, with the agent's message", async () => {
  const project = await it.addProject({ a: "a\n", b: "b\n" });
  const user = place(it, project.root);
  user.write({ b: "staged\n", mine: "mine\n" });
  user.git("add", "b");
  const { thread } = await it.threadWith(project, ["echo 1 > a; echo 1 > in-place"], { inPlace: true });
  it.model.on("+++ b/in-place", [{ type: "text", text: "```\nAdd it\n\nBecause.\n```" }]);
  await it.api.landing.land({ thread });
  expect(user.git("show", "--name-only", "--format=%B")).toBe("Add it\n\nBecause.\n\n\na\nin-place");
  expect(user.git("status", "--porcelain")).toBe("M  b\n?? mine");
});

test("the check runs on the updated thread, and what it leaves behind does not land", async () => {
  const check = "touch litter; test ! -e breaks || { echo broken; exit 1; }";
  const { project, user, work } = await scene(it, { "skein.json": JSON.stringify({ check }) });
  const second = await addThread(it, project.id);
  work.write({ first: "1\n" });
  second.write({ second: "1\n" });
  await expect(work.land({ check: true })).rejects.toThrow("trust");
  await it.api.projects.trust({ project: project.id, trusted: true });
  await work.land({ check: true });
  user.commit({ breaks: "" });
  expect(await second.land({ check: true })).toMatchObject({ kind: "check-failed", check: { output: "broken\n" } });
  expect([user.git("ls-files"), second.read("first")]).toEqual(["breaks\nfirst\nskein.json", "1\n"]);
});
