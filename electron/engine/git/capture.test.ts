import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { changedFiles, patch } from "./diff.ts";
import { checkpointBytes, deleteRefs, dropUnreferenced, listRefs, repairRefs } from "./refs.ts";
import { dropPrivileges, folder, repository, sandbox } from "./testing/repo.ts";

type Repo = ReturnType<typeof folder>;

const filesIn = (repo: Repo, commit: string) =>
  repo.git("ls-tree", "-r", "-z", "--name-only", commit).split("\0").slice(0, -1);
const expectFullScan = async (repo: Repo) =>
  expect(repo.content(await repo.capture())).toBe(repo.content(await repo.fullScan()));

describe("what a capture holds", () => {
  test.each(["exit 1", "sleep 600"])("a clean filter that does `%s` is never run", async (command) => {
    const repo = repository({ ".gitattributes": "*.txt filter=odd\n", "a.txt": "one" });
    repo.git("config", "filter.odd.clean", command);
    repo.git("config", "filter.odd.required", "true");
    repo.write({ "a.txt": "two" });
    const target = await repo.capture();
    repo.remove("a.txt");
    await repo.restore(target);
    expect(repo.read("a.txt")).toBe("two");
  });

  test("a filter that keeps the size does not pass its output off as the file", async () => {
    const repo = repository();
    repo.git("config", "filter.upper.clean", "tr a-z A-Z");
    repo.commit({ ".gitattributes": "a filter=upper\n", a: "lower" });
    const target = await repo.capture();
    repo.remove("a");
    await repo.restore(target);
    expect([repo.git("show", "HEAD:a"), repo.read("a")]).toEqual(["LOWER", "lower"]);
  });

  test("when objects cannot be written it fails, leaves no litter, and works again afterwards", async () => {
    const repo = repository({ a: "one" });
    dropPrivileges(repo.home);
    await repo.checkpoints.warm();
    execFileSync("chmod", ["-R", "a-w", repo.at(".git/objects")]);
    repo.write({ a: "two" });
    await expect(repo.capture()).rejects.toThrow(/permission/i);
    await expect(repo.capture()).rejects.toThrow(/permission/i);
    expect(await listRefs(repo.root, "refs/skein")).toEqual([]);
    expect(Object.keys(repo.record())).toEqual(["a"]);
    execFileSync("chmod", ["-R", "u+w", repo.at(".git/objects")]);
    expect(repo.git("show", `${await repo.capture()}:a`)).toBe("two");
  });

  test.each([true, false])("a same-size edit with the same mtime is seen (watching: %s)", async (watching) => {
    const repo = repository({ a: "0" });
    if (watching) await repo.checkpoints.warm();
    for (const text of ["1", "2", "3"]) {
      repo.write({ a: text });
      fs.utimesSync(repo.at("a"), 1000, 1000);
      expect(repo.git("show", `${await repo.capture()}:a`)).toBe(text);
    }
  });

  test.each(["--assume-unchanged", "--skip-worktree"])(
    "an edit under %s is seen, and comes back after the file is deleted",
    async (flag) => {
      const repo = repository({ a: "one" });
      repo.git("update-index", flag, "a");
      repo.write({ a: "two" });
      const edited = await repo.capture();
      fs.rmSync(join(repo.root, "a"));
      await repo.restore(edited);
      expect(repo.read("a")).toBe("two");
    },
  );

  test.each(["--sparse-index", "--no-sparse-index"])(
    "absent files are neither deleted nor created (%s)",
    async (flag) => {
      const repo = repository({ "in/a": "1", "out/deep/b": "1" });
      await repo.checkpoints.warm();
      const whole = await repo.capture();
      repo.git("sparse-checkout", "set", flag, "in");
      const sparse = await repo.capture();
      expect(await changedFiles(repo.root, whole, sparse)).toEqual([]);
      repo.write({ "in/a": "2" });
      expect((await repo.restore(whole)).paths).toEqual(["in/a"]);
      expect(repo.has("out")).toBe(false);
      repo.git("sparse-checkout", "disable");
      await repo.restore(sparse);
      expect(repo.read("out/deep/b")).toBe("1");
    },
  );

  test("nested repositories and special files are named and left alone", async () => {
    const repo = repository({ a: "1" });
    await repo.checkpoints.warm();
    const target = await repo.capture();
    repo.git("init", "nested");
    repo.write({ a: "2", "nested/x": "x" });
    execFileSync("mkfifo", [repo.at("pipe")]);
    const uncovered = [
      { path: "nested", reason: "nested-repository" },
      { path: "pipe", reason: "special" },
    ];
    expect((await repo.checkpoints.capture(null)).uncovered).toEqual(uncovered);
    const before = repo.record();
    await repo.restore(target);
    expect(repo.record()).toEqual({ ...before, a: before.a?.replace(/2$/, "1") });
    repo.remove("nested/.git");
    expect(filesIn(repo, await repo.capture())).toContain("nested/x");
  });

  test("unreadable files and folders are named; read-only folders are restored into", async () => {
    const repo = repository({ "locked/a": "1", secret: "1", "vault/x": "1" });
    dropPrivileges(repo.home);
    onTestFinished(() => void execFileSync("chmod", ["-R", "u+rwx", repo.root]));
    fs.chmodSync(repo.at("locked"), 0o555);
    await repo.checkpoints.warm();
    const target = await repo.capture();
    repo.write({ "locked/a": "2" });
    for (const path of ["secret", "vault"]) fs.chmodSync(repo.at(path), 0);
    expect((await repo.checkpoints.preview(target)).leftAlone).toEqual([
      { path: "secret", reason: "unreadable" },
      { path: "vault", reason: "unreadable" },
    ]);
    expect((await repo.restore(target)).paths).toEqual(["locked/a"]);
    expect([repo.read("locked/a"), fs.statSync(repo.at("locked")).mode & 0o777]).toEqual(["1", 0o555]);
  });

  test("a name that is not UTF-8 is named, and the rest is held", async () => {
    const repo = repository({ a: "1" });
    fs.writeFileSync(Buffer.from(repo.at("caf\xe9"), "latin1"), "x");
    const { commit, uncovered } = await repo.checkpoints.capture(null);
    expect([filesIn(repo, commit), uncovered]).toEqual([["a"], [{ path: "caf\uFFFD", reason: "special" }]]);
  });

  test("a file over the cap takes no space, is named, and is left alone", async () => {
    const repo = repository({ a: "1" });
    repo.write({ dump: "small" });
    await repo.checkpoints.warm();
    const target = await repo.capture();
    for (const letter of "xyz") {
      repo.write({ dump: letter.repeat(20_000) });
      const { commit, uncovered } = await repo.checkpoints.capture(null);
      expect([filesIn(repo, commit), uncovered]).toEqual([["a"], [{ path: "dump", reason: "too-large" }]]);
      expect(await changedFiles(repo.root, target, commit)).toEqual([]);
      expect(String(await patch(repo.root, target, commit))).toBe("");
    }
    expect((await repo.restore(target)).paths).toEqual([]);
    expect(repo.read("dump")).toBe("z".repeat(20_000));
    expect(() => repo.git("cat-file", "-e", repo.git("hash-object", "dump"))).toThrow();
  });

  test("a committed file over the cap comes back, and undo removes it again", async () => {
    const repo = repository({ big: "x".repeat(20_000) });
    const target = await repo.capture();
    repo.git("rm", "big");
    const done = await repo.restore(target);
    expect(repo.read("big")).toHaveLength(20_000);
    await repo.undo(done);
    expect(repo.has("big")).toBe(false);
  });

  test("changed LFS files over the cap are named and left alone, and no pointer replaces a file", async () => {
    const repo = repository();
    repo.git("lfs", "install", "--local");
    repo.git("lfs", "track", "*.bin");
    const toLarge = (text) => text.repeat(5000);
    repo.commit({ "same.bin": toLarge("same"), "edited.bin": toLarge("one"), "gone.bin": toLarge("gone"), a: "1" });
    await repo.checkpoints.warm();
    const first = await repo.checkpoints.capture(null);
    expect(first.uncovered).toEqual([]);
    const store = folder(repo.at(".git/lfs/objects")).record();
    repo.write({ "edited.bin": toLarge("two"), "new.bin": toLarge("new"), a: "2" });
    repo.remove("gone.bin");
    const { leftAlone } = await repo.checkpoints.preview(first.commit);
    expect(leftAlone).toEqual(["gone.bin", "edited.bin", "new.bin"].map((path) => ({ path, reason: "lfs" })));
    expect((await repo.restore(first.commit)).paths).toEqual(["a"]);
    expect(["same.bin", "edited.bin", "new.bin"].map(repo.read)).toEqual(["same", "two", "new"].map(toLarge));
    expect(folder(repo.at(".git/lfs/objects")).record()).toEqual(store);
  });

  test("ZCode's plans stay out, and are not in the way", async () => {
    const repo = repository({ a: "1" });
    const target = await repo.capture();
    repo.write({ ".zcode/plans/plan.md": "plan" });
    expect(filesIn(repo, await repo.capture())).toEqual(["a"]);
    expect((await repo.restore(target)).paths).toEqual([]);
  });

  test.each(["no commit", "detached", "sha256"])("works in a repository with %s", async (kind) => {
    const repo = folder(sandbox() + "/repo");
    fs.mkdirSync(repo.root);
    repo.git("init", ...(kind === "sha256" ? ["--object-format=sha256"] : []));
    if (kind === "detached") repo.git("switch", "--detach", repo.commit({ b: "b" }));
    const [target, before] = [await repo.capture(), repo.record()];
    repo.write({ "d/a": "1" });
    await repo.restore(target);
    expect(repo.record()).toEqual(before);
  });

  test("odd names work in captures, diffs, patches and restores", async () => {
    const names = [
      "a b",
      '"q"',
      "line\nbreak",
      "tab\t",
      "cr\r",
      "中文/文件",
      "-rf",
      ":(top)x",
      "*",
      "back\\slash",
      "😀",
      "\uFF5E",
    ];
    const repo = repository({ base: "" });
    await repo.checkpoints.warm();
    const empty = await repo.capture();
    repo.write(Object.fromEntries(names.map((name) => [name, `${name}\n`])));
    const [full, files] = [await repo.capture(), repo.record()];
    expect((await changedFiles(repo.root, empty, full)).map(({ path }) => path)).toEqual(names.toSorted());
    expect(String(await patch(repo.root, empty, full, { paths: ["*"] })).match(/^diff/gm)).toHaveLength(1);
    await repo.restore(empty);
    execFileSync("git", ["apply"], { cwd: repo.root, input: await patch(repo.root, empty, full), stdio: "pipe" });
    expect(repo.record()).toEqual(files);
    repo.git("fsck", "--strict");
  });
});

describe("the user's git", () => {
  test("signing, a missing identity and hooks make no difference", async () => {
    const repo = repository({ a: "1" });
    fs.writeFileSync(join(repo.home, ".gitconfig"), "[commit]\ngpgSign = true\n[user]\nuseConfigOnly = true\n");
    for (const hook of ["reference-transaction", "post-index-change", "pre-commit", "post-checkout"]) {
      repo.write({ [`.git/hooks/${hook}`]: `#!/bin/sh\ntouch '${repo.home}/ran'\nexit 1\n` });
      fs.chmodSync(repo.at(`.git/hooks/${hook}`), 0o755);
    }
    const target = await repo.capture();
    repo.write({ a: "2" });
    await repo.restore(target);
    expect([repo.read("a"), fs.existsSync(join(repo.home, "ran"))]).toEqual(["1", false]);
  });

  test("an inherited GIT_DIR is not followed, and a held index.lock does not matter", async () => {
    const repo = repository({ a: "1" });
    const other = repository({ b: "1" }, repo.home, "other");
    const before = folder(other.at(".git")).record();
    repo.write({ a: "2", ".git/index.lock": "theirs" });
    vi.stubEnv("GIT_DIR", other.at(".git"));
    vi.stubEnv("GIT_INDEX_FILE", other.at(".git/index"));
    const commit = await repo.capture();
    vi.stubEnv("GIT_DIR", undefined);
    expect([repo.git("show", `${commit}:a`), repo.read(".git/index.lock")]).toEqual(["2", "theirs"]);
    expect(folder(other.at(".git")).record()).toEqual(before);
  });

  test("objects that `git gc` pruned between captures are written again", async () => {
    const repo = repository({ a: "1" });
    repo.write({ "d/unreferenced": "x" });
    await repo.checkpoints.warm();
    repo.git("gc", "--prune=now");
    repo.write({ a: "2" });
    expect(repo.git("show", `${await repo.capture()}:d/unreferenced`)).toBe("x");
  });

  test("refs broken by a power cut are removed, and good ones kept", async () => {
    const repo = repository({ a: "1" });
    await repairRefs(repo.at(".git"));
    await repo.capture();
    repo.write({
      ".git/refs/skein/t/empty": "",
      ".git/refs/skein/t/zeros": "\0".repeat(41),
      ".git/refs/skein/t/2.lock": "",
    });
    await repairRefs(repo.at(".git"));
    expect(fs.readdirSync(repo.at(".git/refs/skein/t"))).toEqual([]);
    expect(repo.git("for-each-ref", "--format=%(objecttype) %(refname)", "refs/skein")).toBe(
      "commit refs/skein/test/1",
    );
    repo.git("fsck");
  });

  test("deleting checkpoints gives back their disk, and nothing of the user's", async () => {
    const repo = repository({ old: "only in history" });
    repo.commit({ old: "current" });
    repo.write({ old: "stashed" });
    const droppedStash = repo.git("stash", "create");
    repo.write({ staged: "staged" });
    repo.git("add", "staged");
    repo.write({ copy: "only in history", kept: "kept" });
    const kept = await repo.capture();
    const bytesBefore = await checkpointBytes(repo.root);
    repo.write({ mine: "only in a checkpoint" });
    const [doomed, blob] = [await repo.capture(), repo.git("hash-object", "mine")];
    expect(await checkpointBytes(repo.root)).toBeGreaterThan(bytesBefore);

    await deleteRefs(repo.root, ["refs/skein/test/2"]);
    await dropUnreferenced(repo.root, [doomed]);
    expect(() => repo.git("cat-file", "-e", blob)).toThrow();
    expect(repo.git("show", `${kept}:kept`)).toBe("kept");
    await deleteRefs(repo.root, await listRefs(repo.root, "refs/skein/test"));
    await dropUnreferenced(repo.root, [kept]);
    expect(await checkpointBytes(repo.root)).toBe(0);
    expect(repo.git("show", `${droppedStash}:old`, ":staged", "HEAD~:old")).toBe("stashedstagedonly in history");
    expect(repo.git("show", `${await repo.capture()}:mine`)).toBe("only in a checkpoint");
    repo.git("fsck");
  });
});

describe("the watcher", () => {
  test("follows files made at once in new folders, renamed folders and chmod", async () => {
    const repo = repository({ "a/b/c/file": "1" });
    await repo.checkpoints.warm();
    const changes = [
      () => repo.write({ "new/deep/er/file": "1" }),
      () => repo.write({ "new/deep/er/file": "2" }),
      () => fs.renameSync(repo.at("a"), repo.at("z")),
      () => repo.write({ "z/b/c/file": "2" }),
      () => fs.chmodSync(repo.at("z/b/c/file"), 0o600),
      () => (repo.remove("z"), repo.write({ "z/b/c/file": "3" })),
      () => repo.write({ "z/b/c/file": "4" }),
      () => fs.linkSync(repo.at("z/b/c/file"), repo.at("second-name")),
      () => repo.write({ "second-name": "5" }),
      () => repo.write({ ".git/info/exclude": "new\n" }),
      () => repo.write({ ".git/info/exclude": "", "../.config/git/ignore": "z\n" }),
    ];
    for (const change of changes) {
      change();
      await expectFullScan(repo);
    }
  });

  test("misses nothing when the kernel's queue overflows", async () => {
    const repo = repository({ "busy/a": "", "busy/b": "", "quiet/file": "1" });
    await repo.checkpoints.warm();
    const queueLength = Number(fs.readFileSync("/proc/sys/fs/inotify/max_queued_events", "utf8"));
    for (let count = 0; count <= queueLength; count++) fs.utimesSync(repo.at(count % 2 ? "busy/a" : "busy/b"), 1, 1);
    repo.write({ "quiet/file": "2" });
    // The marker of a capture started now would be lost too, which is the easier case.
    await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
    expect(repo.git("show", `${await repo.capture()}:quiet/file`)).toBe("2");
  });

  test("spends no watches on ignored folders, and releases all on close", async () => {
    const watches = () =>
      fs.readdirSync("/proc/self/fdinfo").flatMap((fd) => {
        const file = `/proc/self/fdinfo/${fd}`;
        return fs.existsSync(file) ? (fs.readFileSync(file, "utf8").match(/^inotify/gm) ?? []) : [];
      }).length;
    const repo = repository({ ".gitignore": "node_modules\n", "src/a": "" });
    const atStart = watches();
    await repo.checkpoints.warm();
    // The root, `src` and `.git`.
    const whenWarm = atStart + 3;
    await expect.poll(watches).toBe(whenWarm);
    repo.write({ "node_modules/a/b/c": "", "src/node_modules/d/e": "" });
    await repo.capture();
    await expect.poll(watches).toBe(whenWarm);
    await repo.checkpoints.close();
    await expect.poll(watches).toBe(atStart);
  });

  test("a folder that is gone fails clearly, and never gives the stale tree", async () => {
    const repo = repository({ a: "1" });
    await repo.checkpoints.warm();
    fs.renameSync(repo.root, `${repo.root}-moved`);
    await expect(repo.capture()).rejects.toThrow("is missing or is no longer a git work tree");
  });
});
