import { randomBytes } from "node:crypto";
import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { gitIn, makeRepository } from "../../e2e/support/command.ts";
import type { Home } from "../../e2e/support/home.ts";
import { timed } from "./figures.ts";

export function sourceText(seed: number, lines: number) {
  return Array.from(
    { length: lines },
    (_, line) => `export const value${seed}_${line} = compute(${seed}, "${line}");\n`,
  ).join("");
}

function sources(count: number) {
  const path = (index: number) => `src/area${index % 50}/part${Math.floor(index / 50) % 20}/file${index}.ts`;
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [path(index), sourceText(index, 12)]));
}

const contents = {
  small: () => sources(200),
  large: () => sources(50_000),
  heavy: () => ({
    ...sources(200),
    ...Object.fromEntries(
      Array.from({ length: 20 }, (_, index) => [`assets/video${index}.bin`, randomBytes(15 << 20)]),
    ),
  }),
};

export type Size = keyof typeof contents;

export function generateRepository(home: Home, size: Size) {
  const path = makeRepository(home, size, { "notes.txt": "Notes\n", ...contents[size]() });
  gitIn(home, path, "repack", "-adq");
  return path;
}

/** The plain way to checkpoint: a private index kept between runs, a full scan, and a durable commit and ref. */
export function plainGit(home: Home, cwd: string) {
  const env = { ...home.env, GIT_INDEX_FILE: join(cwd, ".git/baseline-index") };
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "core.fsync=objects,reference", ...args], { cwd, env, encoding: "utf8" }).trim();
  const checkpoint = () => {
    git("add", "-A");
    git("update-ref", "refs/baseline/last", git("commit-tree", git("write-tree"), "-m", "Checkpoint"));
  };
  const change = () => appendFileSync(join(cwd, "notes.txt"), "More\n");
  git("read-tree", "HEAD");
  checkpoint();
  return {
    timeCheckpoint: () => (change(), timed(checkpoint)),
    /** With a safety checkpoint first, as Skein takes. */
    timeRestore: () => (change(), timed(() => (checkpoint(), git("read-tree", "-u", "--reset", "HEAD")))),
  };
}
