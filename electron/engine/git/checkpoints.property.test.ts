import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { repository, sandbox } from "./testing/repo.ts";

type Repo = ReturnType<typeof repository>;
type Files = Record<string, string>;

// Few names, so that files, folders, links and ignore rules collide all the time.
const path = fc.array(fc.constantFrom("a", "b", "c.log"), { minLength: 1, maxLength: 3 }).map((p) => p.join("/"));
const rules = fc.subarray(["*.log", "a", "b/", "/a/b", "!b/c.log", "*", "!*/"]).map((lines) => lines.join("\n"));
const action = <const K extends string, T extends object>(kind: K, fields: { [F in keyof T]: fc.Arbitrary<T[F]> }) =>
  fc.record(fields).map((values) => ({ kind, ...(values as T) }));
const edit = fc.oneof(
  { weight: 4, arbitrary: action("write", { path, text: fc.constantFrom("", "1\n", "2\n", "1\r\n", "\0\xff") }) },
  action("remove", { path }),
  action("rename", { path, to: path }),
  action("link", { path, to: path }),
  action("mkdir", { path }),
  action("chmod", { path, mode: fc.constantFrom(0o600, 0o644, 0o700, 0o755, 0o775) }),
  { weight: 2, arbitrary: action("ignore", { folder: fc.constantFrom("", "", "a/"), rules }) },
  action("git", { args: fc.constantFrom("add -A", "add -f .", "commit -m x", "rm -rf --cached a", "reset", "stash") }),
);
const round = fc.record({
  edits: fc.array(edit, { maxLength: 6 }),
  end: fc.constantFrom("checkpoint", "checkpoint", "restore", "restore and undo", "restore, crash and undo"),
  pick: fc.nat(),
});

function apply(repo: Repo, step: typeof edit extends fc.Arbitrary<infer T> ? T : never) {
  const stat = (path: string) => (repo.record()[path] ? fs.lstatSync(repo.at(path)) : undefined);
  const makeFolder = (path: string) => {
    if (path === "." || stat(path)?.isDirectory()) return;
    makeFolder(dirname(path));
    repo.remove(path);
    fs.mkdirSync(repo.at(path));
  };
  const clear = (path: string) => (makeFolder(dirname(path)), repo.remove(path), repo.at(path));
  const write = (path: string, text: string) =>
    fs.writeFileSync(stat(path)?.isFile() ? repo.at(path) : clear(path), text);

  if (step.kind === "write") write(step.path, step.text);
  else if (step.kind === "ignore") write(`${step.folder}.gitignore`, step.rules);
  else if (step.kind === "link") fs.symlinkSync(step.to, clear(step.path));
  else if (step.kind === "mkdir") makeFolder(step.path);
  else if (step.kind === "git") spawnSync("git", step.args.split(" "), { cwd: repo.root });
  else if (!stat(step.path)) return;
  else if (step.kind === "remove") repo.remove(step.path);
  else if (step.kind === "rename" && !related(step.path, step.to)) fs.renameSync(repo.at(step.path), clear(step.to));
  else if (step.kind === "chmod" && !stat(step.path)?.isSymbolicLink()) {
    fs.chmodSync(repo.at(step.path), step.mode | (stat(step.path)?.isDirectory() ? 0o700 : 0));
  }
}

const within = (folder: string, path: string) => `${path}/`.startsWith(`${folder}/`);
const related = (a: string, b: string) => within(a, b) || within(b, a);

/** The folder's bytes, and which of its paths plain git calls ignored. */
function observe(repo: Repo) {
  const files = repo.record();
  const tracked = repo.git("ls-files").split("\n");
  const input = Object.keys(files).filter((path) => !tracked.some((file) => within(path, file)));
  const options = { cwd: repo.root, input: input.join("\n"), encoding: "utf8" } as const;
  const ignored = spawnSync("git", ["check-ignore", "--no-index", "--stdin"], options).stdout.split("\n").slice(0, -1);
  return { files, ignored };
}

/** The promise, said without the product's help. */
function expectRestored(now: Files, target: ReturnType<typeof observe>, before: ReturnType<typeof observe>) {
  const isReplaced = (path: string) =>
    Object.entries(target.files).some(
      ([f, v]) => within(f, path) && !v.startsWith("folder") && !target.ignored.includes(f),
    );
  const spared = Object.keys(before.files).filter(
    (path) => target.ignored.some((i) => within(i, path)) || (before.ignored.includes(path) && !isReplaced(path)),
  );
  const expected: Files = {};
  for (const [path, value] of Object.entries(before.files))
    if (spared.some((s) => within(path, s))) expected[path] = value;
  for (const [path, value] of Object.entries(target.files)) if (!target.ignored.includes(path)) expected[path] = value;
  expect(now).toEqual(expected);
}

test("restore, undo and the fast capture hold under random work", { timeout: 3_600_000 }, async () => {
  const home = sandbox();
  let runs = 0;
  const property = fc.asyncProperty(fc.array(round, { minLength: 3, maxLength: 8 }), async (rounds) => {
    const repo = repository({ ".gitattributes": "* text=auto\n", "a/b": "1\n" }, home, `repo${runs++}`);
    const index = () => fs.readFileSync(repo.at(".git/index"), "latin1");
    await repo.checkpoints.warm();
    const saved = [{ commit: await repo.capture(), ...observe(repo) }];
    try {
      for (const { edits, end, pick } of rounds) {
        for (const step of edits) apply(repo, step);
        const [before, indexBefore, target] = [observe(repo), index(), saved[pick % saved.length]!];
        if (end === "checkpoint") saved.push({ commit: await repo.capture(), ...before });
        else {
          const done = await repo.restore(target.commit);
          expectRestored(repo.record(), target, before);
          if (end === "restore, crash and undo") {
            // A crash leaves some of the files missing and others cut short.
            const now = repo.record();
            for (const [at, path] of done.paths.filter((path) => now[path]?.startsWith("file")).entries()) {
              if ((pick >> at) & 1) repo.remove(path);
              else repo.write({ [path]: "half" });
            }
          }
          if (end !== "restore") {
            await repo.undo(done);
            expect(repo.record()).toEqual(before.files);
          }
        }
        expect(repo.content(await repo.capture())).toBe(repo.content(await repo.fullScan()));
        expect(index()).toBe(indexBefore);
      }
      repo.git("fsck", "--strict");
    } finally {
      await repo.checkpoints.close();
    }
  });
  const { SKEIN_TEST_SEED: seed = 1, SKEIN_TEST_RUNS: numRuns = process.env.SKEIN_TEST_QUICK ? 8 : 20 } = process.env;
  await fc.assert(property, { seed: Number(seed), numRuns: Number(numRuns) });
});
