import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startGitHub } from "../../../e2e/support/github.ts";
import { useEngine } from "../testing/harness.ts";
import { place, scene } from "./testing/scene.ts";

const it = useEngine();

test("a push commits first, tells why it was rejected, and forces away only the thread's own commits", async () => {
  const { user, work } = await scene(it);
  const push = (force = false) => it.api.landing.push({ thread: work.thread, message: "Own", force });
  work.write({ a: "1\n" });
  await expect(push()).rejects.toThrow("no remote");
  const remote = place(it, `${user.root}.git`);
  user.git("clone", "-q", "--bare", ".", remote.root);
  user.git("remote", "add", "backup", remote.root);
  remote.script("hooks/pre-receive", "echo 'not on Fridays'; exit 1");
  await expect(push()).rejects.toThrow("not on Fridays");
  expect(work.log()).toEqual(["Own", "Start"]);
  remote.script("hooks/pre-receive", "");
  expect(await push()).toEqual({ remote: "backup", branch: "skein/work" });

  await work.land();
  await expect(push()).rejects.toThrow("non-fast-forward");
  await push(true);
  expect(remote.log("skein/work")).toEqual(["Landed", "Start"]);

  remote.git("branch", "-f", "skein/work", remote.git("commit-tree", "-pskein/work", "-mColleague", "main^{tree}"));
  work.git("fetch", "-q");
  await expect(push(true)).rejects.toThrow("rejected");
  expect(remote.log("skein/work")[0]).toBe("Colleague");
});

test("a pull request is opened with the real gh, and followed", async () => {
  const github = await startGitHub();
  const { env } = it.engine;
  onTestFinished(() => (github.close(), void (it.engine.env = env)));
  const { user, work } = await scene(it);
  const remote = place(it, github.addRemote(it.home, user.root));
  const open = (changes = {}) => {
    it.engine.env = { ...env, ...github.env, ...changes };
    return it.api.landing.openPullRequest({ thread: work.thread, message: "--web\r\n\r\nBecause.", draft: true });
  };
  work.write({ a: "1\n" });

  const onlyGit = join(it.home.root, "only-git");
  mkdirSync(onlyGit);
  symlinkSync("/usr/bin/git", join(onlyGit, "git"));
  await expect(open({ PATH: onlyGit })).rejects.toThrow("(gh) was not found");
  await expect(open({ GH_TOKEN: "" })).rejects.toThrow("gh auth login");
  await expect(open({ GH_TOKEN: "expired" })).rejects.toThrow("Bad credentials");
  expect([work.log(), work.read("a")]).toEqual([["Start"], "1\n"]);

  expect(await open()).toMatchObject({ number: 1, title: "--web", state: "draft", checks: [] });
  work.write({ a: "2\n" });
  await open();
  expect(github.pulls).toMatchObject([{ body: "Because.", baseRefName: "main", headRefName: "skein/work" }]);
  expect(remote.git("show", "skein/work:a")).toBe("2");

  github.pulls[0].state = "MERGED";
  github.checks = [
    { __typename: "CheckRun", name: "test", status: "COMPLETED", conclusion: "TIMED_OUT" },
    { __typename: "CheckRun", name: "build", status: "IN_PROGRESS" },
    { __typename: "StatusContext", context: "lint", state: "SUCCESS" },
  ];
  const { state, checks } = await it.api.landing.pullRequest(work);
  expect([state, ...checks.map((check) => `${check.name} ${check.state}`)]).toEqual([
    "merged",
    "test failed",
    "build pending",
    "lint passed",
  ]);
  expect(github.strays).toEqual([]);
});
