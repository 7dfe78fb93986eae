import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { changedFiles, patch } from "./diff.ts";
import { findRepository, gitVersion, initRepository, listBranches, listFiles, resolveCommit } from "./repository.ts";
import { git, runGit } from "./runner.ts";
import { repository, sandbox } from "./testing/repo.ts";

test("finds the repository from a subfolder, a link or a worktree", async () => {
  const repo = repository({ "app/a": "", ".gitignore": "*.log" });
  fs.symlinkSync(repo.at("app"), join(repo.home, "link"));
  repo.git("worktree", "add", "../tree");
  repo.write({ "app/new": "", "app/x.log": "" });
  const commonDir = repo.at(".git");
  expect(await findRepository(join(repo.home, "link"))).toEqual({ root: repo.root, commonDir });
  expect(await findRepository(join(repo.home, "tree"))).toEqual({ root: join(repo.home, "tree"), commonDir });
  expect(await findRepository(commonDir)).toBeNull();
  expect((await listFiles(repo.at("app"))).sort()).toEqual(["a", "new"]);
});

test("a plain folder can be made a repository, which has a branch but no commit", async () => {
  const path = sandbox();
  expect(await findRepository(path)).toBeNull();
  await initRepository(path);
  expect(await listBranches(path)).toEqual({ current: "main", all: [] });
  expect(await resolveCommit(path, "HEAD")).toBeNull();
});

test("a name never becomes an option", async () => {
  const repo = repository({ a: "" });
  expect(await resolveCommit(repo.root, "main")).toBe(repo.git("rev-parse", "HEAD"));
  for (const name of ["--all", "-h", "^main", "main..main", "nope", "", "main@{upstream}", "main@{9}"]) {
    expect(await resolveCommit(repo.root, name), name).toBeNull();
  }
});

test("a missing folder, another user's repository and a missing git each say so", async () => {
  const repo = repository();
  await expect(findRepository(repo.at("nope"))).rejects.toThrow("does not exist");
  vi.stubEnv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
  await expect(findRepository(repo.root)).rejects.toThrow("safe.directory");
  expect(await gitVersion()).toMatch(/^\d+\.\d+/);
  vi.stubEnv("PATH", repo.home);
  await expect(findRepository(repo.root)).rejects.toThrow("Git was not found");
  expect(await gitVersion()).toBeNull();
});

test("the runner throws on a silent failure and past an output limit, and runs hooks only on request", async () => {
  const repo = repository({ a: "x".repeat(1000) });
  await expect(git(repo.root, ["config", "--get", "no.such"])).rejects.toThrow("git config failed");
  const outputLimit = { bytes: 100, message: "Too much." };
  await expect(runGit(repo.root, ["show", ":a"], { outputLimit })).rejects.toThrow("Too much.");
  repo.write({ ".git/hooks/pre-commit": '#!/bin/sh\necho "refused by $GIT_SSH_COMMAND" >&2\nexit 1\n' });
  fs.chmodSync(repo.at(".git/hooks/pre-commit"), 0o755);
  vi.stubEnv("GIT_SSH_COMMAND", "my-ssh");
  const commit = ["commit", "--allow-empty", "-m", "x"];
  await expect(git(repo.root, commit, { hooks: true })).rejects.toThrow("refused by my-ssh");
  expect((await runGit(repo.root, commit)).exitCode).toBe(0);
});

test("diffs tell renames, modes and binaries, whatever the user's diff configuration", async () => {
  const text = "line\n\n".repeat(10);
  const repo = repository({ ".gitattributes": "*.txt diff=odd\n", "old.txt": text, image: "\0a", key: "k", run: "r" });
  const settings = { noprefix: "true", external: "false", "odd.textconv": "rev", renames: "false", context: "0" };
  for (const [key, value] of Object.entries(settings)) repo.git("config", `diff.${key}`, value);
  repo.git("config", "color.ui", "always");
  const from = await repo.capture();
  repo.remove("old.txt");
  repo.write({ "new.txt": `${text}more\n`, image: "\0b" });
  fs.chmodSync(repo.at("run"), 0o755);
  fs.chmodSync(repo.at("key"), 0o600);
  const [to, files] = [await repo.capture(), repo.record()];
  const plain = { status: "modified", additions: 0, deletions: 0, binary: false };
  expect(await changedFiles(repo.root, from, to)).toEqual([
    { ...plain, path: "image", binary: true },
    { ...plain, path: "key", modes: { from: "100644", to: "100600" } },
    { ...plain, path: "new.txt", oldPath: "old.txt", status: "renamed", additions: 1 },
    { ...plain, path: "run", modes: { from: "100644", to: "100755" } },
  ]);
  await repo.restore(from);
  execFileSync("git", ["apply"], { cwd: repo.root, input: await patch(repo.root, from, to, { binary: true }) });
  expect(repo.record()).toEqual({ ...files, key: "file 644 k" });
  expect(await patch(repo.root, from, to, { paths: [] })).toHaveLength(0);
});
