import * as fs from "node:fs";
import { describe, expect, test } from "vitest";
import { changedFiles, changedPaths } from "./diff.ts";
import { revertedCommit } from "./revert.ts";
import { repository } from "./testing/repo.ts";

async function watched(files?: Record<string, string>) {
  const repo = repository(files);
  await repo.checkpoints.warm();
  return repo;
}

/** Restores to the folder as it was before `change`, then undoes that, and checks both byte for byte. */
async function roundTrip(repo: ReturnType<typeof repository>, change: () => void) {
  const [target, before] = [await repo.capture(), repo.record()];
  change();
  const after = repo.record();
  const done = await repo.restore(target);
  expect(repo.record()).toEqual(before);
  await repo.undo(done);
  expect(repo.record()).toEqual(after);
  return done;
}

describe("restore", () => {
  test("the preview names later edits and new files, and undo brings them back", async () => {
    const repo = await watched({ "a.txt": "one\n" });
    const target = await repo.capture();
    await roundTrip(repo, () => repo.write({ "a.txt": "two\n", "new/b.txt": "mine\n" }));
    expect((await repo.checkpoints.preview(target)).files).toMatchObject([
      { path: "a.txt", status: "modified", additions: 1, deletions: 1 },
      { path: "new/b.txt", status: "deleted" },
    ]);
  });

  test("a folder that a later turn ignored and filled survives", async () => {
    const repo = await watched({ ".gitignore": "" });
    const target = await repo.capture();
    repo.write({ ".gitignore": "data/\n", "data/k": "precious" });
    const after = repo.record();
    const done = await repo.restore(target);
    expect([repo.read(".gitignore"), repo.read("data/k")]).toEqual(["", "precious"]);
    await repo.undo(done);
    expect(repo.record()).toEqual(after);
  });

  test("a file that was ignored at the time is not deleted", async () => {
    const repo = await watched({ ".gitignore": ".env\n" });
    repo.write({ ".env": "secret" });
    const target = await repo.capture();
    repo.write({ ".gitignore": "" });
    expect((await repo.restore(target)).paths).toEqual([".gitignore"]);
    expect(repo.read(".env")).toBe("secret");
  });

  test("ignored files that would be overwritten, or are in the way, go into the safety snapshot", async () => {
    const repo = await watched({ ".gitignore": "" });
    repo.write({ "notes.log": "old", out: "a file", "cache/x": "x" });
    await roundTrip(repo, () => {
      repo.remove("out");
      repo.remove("cache");
      repo.write({ ".gitignore": "*.log\ncache\n", "notes.log": "new", "out/deep/build.log": "b", cache: "a file" });
    });
  });

  test("a tracked file is covered although it is ignored", async () => {
    const repo = await watched({ "dist/app.js": "1" });
    repo.commit({ ".gitignore": "dist/\n" });
    await roundTrip(repo, () => repo.write({ "dist/app.js": "2" }));
  });

  test("the index, HEAD and the stash stay as they are", async () => {
    const repo = await watched({ a: "v0" });
    const target = await repo.capture();
    repo.write({ a: "stashed" });
    repo.git("stash");
    repo.write({ a: "v1" });
    repo.git("add", "a");
    repo.write({ a: "v2" });
    const state = () => [fs.readFileSync(repo.at(".git/index")), repo.git("rev-parse", "HEAD", "stash")];
    const before = state();
    await repo.restore(target);
    expect([repo.read("a"), repo.git("show", ":a")]).toEqual(["v0", "v1"]);
    expect(state()).toEqual(before);
  });

  test.each(["attributes", "autocrlf"])("line endings come back byte for byte under %s", async (how) => {
    const repo = repository();
    if (how === "autocrlf") repo.git("config", "core.autocrlf", "true");
    else repo.write({ ".gitattributes": "* text=auto eol=lf ident\n" });
    repo.commit({ crlf: "a\r\nb\r\n", mixed: "a\r\nb\n$Id: x $", lf: "a\n" });
    await roundTrip(repo, () => repo.write({ crlf: "a\nb\n", mixed: "c\n", lf: "a\r\n" }));
  });

  test("permissions, links and empty folders come back", async () => {
    const repo = await watched({ "run.sh": "x", same: "x" });
    repo.write({ "private/key": "k" });
    fs.chmodSync(repo.at("private/key"), 0o600);
    fs.chmodSync(repo.at("private"), 0o700);
    fs.chmodSync(repo.at("run.sh"), 0o755);
    fs.symlinkSync("run.sh", repo.at("link"));
    fs.mkdirSync(repo.at("empty/inside"), { recursive: true });
    const { paths } = await roundTrip(repo, () => {
      for (const path of ["private", "link", "empty"]) repo.remove(path);
      fs.chmodSync(repo.at("run.sh"), 0o644);
      fs.chmodSync(repo.at("same"), 0o640);
      fs.mkdirSync(repo.at("later"));
      repo.write({ link: "now a file" });
    });
    expect(paths).toEqual(["empty/inside/", "later/", "link", "private/key", "run.sh", "same"]);
  });

  test("two names of one file are both restored", async () => {
    const repo = await watched({ a: "1" });
    fs.linkSync(repo.at("a"), repo.at("b"));
    await roundTrip(repo, () => repo.write({ a: "2" }));
  });

  test("a folder that became a link is not written through", async () => {
    const repo = await watched({ "src/a": "ours" });
    const outside = repository({ a: "theirs" }, repo.home, "outside");
    await roundTrip(repo, () => {
      repo.remove("src");
      fs.symlinkSync(outside.root, repo.at("src"));
    });
    expect(outside.read("a")).toBe("theirs");
  });

  test("moves, removals, commits and a switch of branch are covered, and no commit is lost", async () => {
    const repo = await watched({ "src/a": "a\n".repeat(9), b: "b" });
    const target = await repo.capture();
    let commit = "";
    const { safety } = await roundTrip(repo, () => {
      repo.git("switch", "-c", "other");
      fs.renameSync(repo.at("src"), repo.at("lib"));
      repo.remove("b");
      commit = repo.commit();
    });
    expect(await changedFiles(repo.root, target, safety)).toMatchObject([
      { path: "b", status: "deleted" },
      { path: "lib/a", oldPath: "src/a", status: "renamed" },
    ]);
    repo.git("switch", "main");
    repo.git("branch", "-D", "other");
    expect(repo.git("for-each-ref", "--contains", commit, "refs/skein/")).not.toBe("");
  });

  test("only the files that differ are touched, and `paths` narrows that", async () => {
    const names = Array.from({ length: 100 }, (_, index) => `f${index}`);
    const repo = await watched(Object.fromEntries(names.map((name) => [name, name])));
    const target = await repo.capture();
    repo.write({ f0: "changed", f1: "another thread's" });
    const times = () => names.slice(1).map((name) => fs.statSync(repo.at(name)).ctimeMs);
    const before = times();
    expect((await repo.restore(target, ["f0"])).paths).toEqual(["f0"]);
    expect([repo.read("f0"), repo.read("f1"), times()]).toEqual(["f0", "another thread's", before]);
  });

  test("an edit that the watcher cannot see is still saved before it is overwritten", async () => {
    const repo = await watched({ a: "one" });
    const target = await repo.capture();
    repo.write({ a: "two" });
    fs.linkSync(repo.at("a"), `${repo.home}/other-name`);
    await repo.capture();
    fs.writeFileSync(`${repo.home}/other-name`, "unseen");
    await repo.undo(await repo.restore(target));
    expect(repo.read("a")).toBe("unseen");
  });

  test("a write that fails halfway is taken back, and an edit made meanwhile is kept", async () => {
    const repo = await watched({ a: "1", "m/gone": "1", z: "1" });
    const target = await repo.capture();
    repo.remove("m");
    repo.write({ a: "2", added: "2", z: "2" });
    const before = repo.record();
    const restoring = repo.checkpoints.restore({
      safetyRef: "refs/skein/test/safety",
      choose: async () => ({ target }),
      beforeWrite: () => repo.write({ z: "typed just now" }),
    });
    await expect(restoring).rejects.toThrow("z was changed during the restore. Nothing was changed.");
    expect(repo.record()).toEqual({ ...before, z: before.z?.replace(/2$/, "typed just now") });
  });

  test("a restore cut short is taken back by a new instance from any state", async () => {
    const repo = await watched({ a: "1", "d/e/f": "1", kind: "file" });
    const target = await repo.capture();
    for (const path of ["d", "kind"]) repo.remove(path);
    repo.write({ a: "2", "kind/x": "2", new: "2" });
    const before = repo.record();
    const done = await repo.restore(target);
    for (const path of ["d/e/f", "kind"]) repo.remove(path);
    repo.write({ a: "" });
    await repo.checkpoints.close();
    await repo.undo(done);
    expect(repo.record()).toEqual(before);
  });

  test("a refusal changes nothing and leaves no ref", async () => {
    const repo = await watched({ a: "1" });
    const choose = () => Promise.reject(new Error("No."));
    await expect(repo.checkpoints.restore({ safetyRef: "refs/skein/x", choose, beforeWrite() {} })).rejects.toThrow(
      "No.",
    );
    expect(repo.git("for-each-ref", "refs/skein/")).toBe("");
  });
});

describe("revert", () => {
  const lines = (first: string, last: string) => `${first}\n2\n3\n4\n5\n${last}\n`;

  test("takes out a middle turn and keeps the later ones", async () => {
    const repo = await watched({ a: lines("1", "6"), key: "k", ".gitignore": ".env\n" });
    repo.write({ ".env": "secret", gone: "g" });
    fs.chmodSync(repo.at("gone"), 0o600);
    fs.mkdirSync(repo.at("empty"));
    const [before, original] = [await repo.capture(), repo.record()];
    repo.write({ a: lines("turn", "6"), "made/b": "b", "empty/e": "e", ".gitignore": "" });
    repo.remove("gone");
    fs.chmodSync(repo.at("key"), 0o600);
    const after = await repo.capture();
    expect(await changedPaths(repo.root, after, before)).toEqual([
      ".gitignore",
      "a",
      "empty/e",
      "gone",
      "key",
      "made/b",
    ]);
    repo.write({ a: lines("turn", "later"), c: "c" });
    const { c } = repo.record();
    const result = await revertedCommit(repo.root, { before, after, current: await repo.capture() });
    if (result.kind !== "merged") throw new Error("Expected a merge");
    await repo.restore(result.commit);
    expect(repo.record()).toEqual({ ...original, a: original.a?.replace("\n6", "\nlater"), c });
  });

  test("names the files in conflict", async () => {
    const repo = await watched({ "a b": "1\n", kind: "file" });
    const before = await repo.capture();
    repo.write({ "a b": "2\n" });
    repo.remove("kind");
    const after = await repo.capture();
    repo.write({ "a b": "3\n", "kind/x": "x" });
    const result = await revertedCommit(repo.root, { before, after, current: await repo.capture() });
    expect(result).toEqual({ kind: "conflict", files: ["a b", "kind"] });
  });
});
