import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { dropPrivileges, folder, repository } from "./testing/repo.ts";
import * as worktrees from "./worktrees.ts";

const moves = vi.hoisted(() => ({ untilFailure: 0 }));
vi.mock("node:fs/promises", async (original) => {
  const real = await original<typeof import("node:fs/promises")>();
  const rename = (from: string, to: string) =>
    --moves.untilFailure === 0 ? Promise.reject(new Error("crash")) : real.rename(from, to);
  return { ...real, rename };
});

async function withWorktree(repo = repository({ a: "1\n", "src/b": "1\n", ".gitignore": ".env\nnode_modules\n" })) {
  const tree = folder(join(repo.home, "trees", "t1"));
  const place = { repoRoot: repo.root, path: tree.root };
  await worktrees.addWorktree({ ...place, commit: repo.git("rev-parse", "HEAD") });
  const branch = await worktrees.createBranch(tree.root, "Fix the build");
  const archiveFolder = join(repo.home, "archive");
  const options = { ...place, branch, archiveFolder, checkpoints: tree.checkpoints, refPrefix: "refs/skein/t1" };
  await tree.checkpoints.warm();
  return { repo, tree, options };
}

function withSubmodule() {
  const repo = repository({ a: "1" });
  const library = repository({ lib: "1" }, repo.home, "library");
  repo.git("config", "--global", "protocol.file.allow", "always");
  repo.git("submodule", "add", library.root, "sub");
  repo.commit();
  return { repo, library };
}

function doWork(tree: ReturnType<typeof folder>) {
  tree.commit({ committed: "c" }, "Unmerged work");
  tree.write({ a: "staged\n" });
  tree.git("add", "a");
  tree.write({ a: "edited\r\n", ".env": "KEY=1", "node_modules/x/y": "y", huge: "x".repeat(20_000), "new/file": "n" });
  tree.remove("src/b");
  fs.chmodSync(tree.at("new/file"), 0o600);
  fs.symlinkSync("a", tree.at("link"));
}

const stateOf = (tree: ReturnType<typeof folder>) => ({
  files: tree.record(),
  status: tree.git("status", "--porcelain=2", "--branch"),
  staged: tree.git("diff", "--cached"),
});

describe("making a worktree", () => {
  test("checks out cleanly, with submodules and without hooks", async () => {
    const { repo } = withSubmodule();
    repo.write({ ".git/hooks/post-checkout": `#!/bin/sh\ntouch '${repo.home}/ran'\n` });
    fs.chmodSync(repo.at(".git/hooks/post-checkout"), 0o755);
    const { tree } = await withWorktree(repo);
    expect([tree.read("sub/lib"), tree.git("status", "-sb")]).toEqual(["1", "## skein/fix-the-build"]);
    expect(fs.existsSync(join(repo.home, "ran"))).toBe(false);
  });

  test("a submodule that cannot be fetched is a warning", async () => {
    const { repo, library } = withSubmodule();
    library.remove(".");
    const { warning } = await worktrees.addWorktree({
      repoRoot: repo.root,
      path: join(repo.home, "t"),
      commit: "HEAD",
    });
    expect(warning).toContain("The submodules could not be set up");
  });

  test("works before the first commit, and leaves the user's branch unborn", async () => {
    const repo = repository();
    const tree = folder(join(repo.home, "t"));
    await worktrees.addWorktree({ repoRoot: repo.root, path: tree.root, commit: null });
    await worktrees.createBranch(tree.root, "Start");
    tree.write({ a: "1" });
    expect(tree.git("show", `${await tree.capture()}:a`)).toBe("1");
    expect(repo.git("branch", "--format=%(refname:short)")).toBe("skein/start");
  });

  test("a failed checkout leaves nothing behind", async () => {
    const repo = repository({ ".gitattributes": "a filter=broken\n", a: "1" });
    repo.git("config", "filter.broken.smudge", "false");
    repo.git("config", "filter.broken.required", "true");
    const path = join(repo.home, "t");
    await expect(worktrees.addWorktree({ repoRoot: repo.root, path, commit: "HEAD" })).rejects.toThrow("filter");
    expect([fs.existsSync(path), repo.git("worktree", "list").split("\n").length]).toEqual([false, 1]);
  });

  test("copies the ignored files that .worktreeinclude names, as an editor on Windows saves it", async () => {
    const { repo, tree, options } = await withWorktree();
    repo.write({
      ".worktreeinclude": "\uFEFF.env\r\nnotes\r\n",
      ".env": "1",
      "src/.env": "2",
      notes: "",
      "node_modules/x": "",
    });
    fs.chmodSync(repo.at(".env"), 0o600);
    expect(await worktrees.copyIncluded(options)).toEqual([".env", "src/.env"]);
    expect(tree.record()[".env"]).toBe("file 600 1");
  });

  test("branch names follow titles and are unique, even when made at once", async () => {
    const { repo, tree, options } = await withWorktree();
    const paths = ["x", "y", "z"].map((name) => join(repo.home, name));
    const make = async (path: string) => {
      await worktrees.addWorktree({ repoRoot: repo.root, path, commit: "HEAD" });
      return worktrees.createBranch(path, "修复 登录..lock @{");
    };
    expect((await Promise.all(paths.map(make))).sort()).toEqual(
      ["", "-2", "-3"].map((n) => `skein/修复-登录-lock${n}`),
    );
    expect(await worktrees.renameBranch(tree.root, options.branch, "--- 🎉")).toBe("skein/thread");
    expect(await worktrees.renameBranch(tree.root, "skein/thread", "?")).toBe("skein/thread");
    repo.git("update-ref", "refs/remotes/origin/skein/thread", "HEAD");
    expect(await worktrees.renameBranch(tree.root, "skein/thread", "Pushed")).toBe("skein/thread");
    tree.git("switch", "-c", "mine");
    expect(await worktrees.renameBranch(tree.root, options.branch, "Switched")).toBe(options.branch);
  });
});

describe("archiving", () => {
  test("everything returns, also after the branch is deleted and `git gc --prune=now`", async () => {
    const { repo, tree, options } = await withWorktree();
    doWork(tree);
    const [before, loss] = [stateOf(tree), await worktrees.describeLoss(options)];
    expect(loss).toEqual({
      uncommittedFiles: ["a", "src/b", "huge", "link", "new/file"],
      ignoredFiles: [".env", "node_modules/"],
      unmergedCommits: [expect.stringMatching(/^\w+ Unmerged work$/)],
    });
    await worktrees.archiveWorktree(options);
    await worktrees.archiveWorktree(options);
    expect([tree.has("."), fs.existsSync(join(options.archiveFolder, "files/.gitignore"))]).toEqual([false, false]);
    repo.git("branch", "-D", options.branch);
    repo.git("reflog", "expire", "--expire=now", "--all");
    repo.git("gc", "--prune=now");
    expect(await worktrees.describeLoss(options)).toEqual(loss);
    expect(await worktrees.unarchiveWorktree(options)).toEqual({ branch: options.branch });
    expect(await worktrees.unarchiveWorktree(options)).toEqual({ branch: options.branch });
    expect(stateOf(tree)).toEqual(before);
    expect([fs.readdirSync(options.archiveFolder), repo.git("for-each-ref", "refs/skein")]).toEqual([[], ""]);
    tree.git("fsck");
  });

  test("a merge in conflict and a submodule's own commits return", async () => {
    const { repo, tree, options } = await withWorktree(withSubmodule().repo);
    tree.git("switch", "-c", "side");
    tree.commit({ a: "side" });
    tree.git("switch", options.branch);
    tree.commit({ a: "ours" });
    expect(() => tree.git("merge", "side")).toThrow();
    const inner = folder(tree.at("sub")).commit({ lib: "2" });
    const before = stateOf(tree);
    await worktrees.archiveWorktree(options);
    repo.git("branch", "-D", "side");
    repo.git("gc", "--prune=now");
    await worktrees.unarchiveWorktree(options);
    expect(stateOf(tree)).toEqual(before);
    expect([tree.git("show", "MERGE_HEAD:a"), tree.git("-C", "sub", "rev-parse", "HEAD")]).toEqual(["side", inner]);
  });

  test("both ways can be run again after failing at any of their moves", async () => {
    const { tree, options } = await withWorktree();
    doWork(tree);
    const before = stateOf(tree);
    const failAt = async (
      move: number,
      work: typeof worktrees.archiveWorktree | typeof worktrees.unarchiveWorktree,
    ) => {
      moves.untilFailure = move;
      await expect(work(options)).rejects.toThrow("crash");
    };
    for (const move of [1, 2]) {
      await failAt(move, worktrees.archiveWorktree);
      await worktrees.unarchiveWorktree(options);
      expect(stateOf(tree)).toEqual(before);
    }
    for (const move of [1, 2, 3]) {
      await worktrees.archiveWorktree(options);
      await failAt(move, worktrees.unarchiveWorktree);
      if (move === 2) await worktrees.archiveWorktree(options);
      await worktrees.unarchiveWorktree(options);
      expect(stateOf(tree)).toEqual(before);
    }
  });

  test("a branch that the user has taken over is left to them", async () => {
    const { repo, tree, options } = await withWorktree();
    const head = tree.commit({ a: "2" });
    await worktrees.archiveWorktree(options);
    repo.git("switch", options.branch);
    const theirs = repo.commit({ a: "3" });
    expect(await worktrees.unarchiveWorktree(options)).toEqual({ branch: `${options.branch}-2` });
    expect([tree.git("rev-parse", "HEAD"), repo.git("rev-parse", "HEAD")]).toEqual([head, theirs]);
  });
});

describe("removing and mending", () => {
  test("removes the folder and branch, and never follows a link", async () => {
    const { repo, tree, options } = await withWorktree();
    fs.symlinkSync(repo.at("src"), tree.at("out"));
    fs.chmodSync(tree.at("src"), 0o555);
    dropPrivileges(repo.home);
    await worktrees.removeWorktree(options);
    await worktrees.removeWorktree(options);
    expect([tree.has("."), repo.read("src/b"), repo.git("branch")]).toEqual([false, "1\n", "* main"]);
    expect(repo.git("worktree", "list").split("\n")).toHaveLength(1);
  });

  test("refuses any folder that is not this repository's worktree", async () => {
    const { repo, tree, options } = await withWorktree();
    const other = repository({ a: "1" }, repo.home, "other");
    other.git("worktree", "add", "../theirs");
    tree.remove(".");
    fs.symlinkSync(other.root, tree.root);
    repo.write({ "../trees/stranger/file": "1" });
    for (const path of [repo.root, other.root, tree.root, repo.at("../theirs"), repo.at("../trees/stranger")]) {
      await expect(worktrees.removeWorktree({ ...options, path })).rejects.toThrow(
        "is not a worktree of this repository",
      );
      await expect(worktrees.repairWorktrees(repo.root, [path])).rejects.toThrow(
        "is not a worktree of this repository",
      );
      expect(fs.readdirSync(path)).not.toEqual([]);
    }
  });

  test("keeps a branch that is checked out elsewhere", async () => {
    const { repo, tree, options } = await withWorktree();
    tree.git("switch", "--detach");
    repo.git("switch", options.branch);
    await worktrees.removeWorktree(options);
    expect(repo.git("branch", "--list", options.branch)).not.toBe("");
  });

  test.each(["kept", "pruned"])("rebuilds a deleted worktree whose record git has %s", async (record) => {
    const { repo, tree, options } = await withWorktree(withSubmodule().repo);
    const head = tree.commit({ a: "2" }, "Work");
    tree.write({ a: "3", "new/file": "n" });
    tree.git("add", "a");
    const [{ commit: snapshot }, before] = [await tree.checkpoints.capture("refs/skein/t1/1a"), tree.record()];
    tree.remove(".");
    if (record === "pruned") repo.git("worktree", "prune");
    expect(await worktrees.describeLoss(options)).toEqual({
      uncommittedFiles: ["a", "new/file"],
      ignoredFiles: [],
      unmergedCommits: [expect.stringContaining("Work")],
    });
    await tree.checkpoints.close();
    await worktrees.rebuildWorktree({ ...options, commit: head });
    await tree.restore(snapshot);
    expect(tree.record()).toEqual(before);
    expect([tree.git("rev-parse", "HEAD"), tree.git("branch", "--show-current")]).toEqual([head, options.branch]);
    expect(tree.git("show", ":a")).toBe(record === "kept" ? "3" : "2");
  });

  test("reconnects a moved repository and a moved worktree", async () => {
    const { repo, tree, options } = await withWorktree();
    const [movedRepo, movedTree] = [folder(`${repo.root}2`), folder(`${tree.root}2`)];
    fs.renameSync(repo.root, movedRepo.root);
    await worktrees.repairWorktrees(movedRepo.root, [tree.root]);
    expect(tree.git("show", `${await tree.capture()}:a`)).toBe("1");
    fs.renameSync(tree.root, movedTree.root);
    await worktrees.repairWorktrees(movedRepo.root, [movedTree.root]);
    expect(movedTree.git("status", "-sb")).toBe(`## ${options.branch}`);
    expect(movedRepo.git("worktree", "list")).toContain(movedTree.root);
  });
});
