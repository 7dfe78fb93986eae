import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { execa, type Options } from "execa";
import { type Home, writeFiles } from "./home.ts";

export const cliPath = join(import.meta.dirname, "../../out/main/cli.js");

export function gitIn(home: Home, cwd: string, ...args: string[]) {
  return execFileSync("git", args, { cwd, env: home.env, encoding: "utf8", maxBuffer: Infinity }).trimEnd();
}

/** A repository on `main` with one commit of these files. */
export function makeRepository(home: Home, name: string, files: Record<string, string | Uint8Array>) {
  const path = join(home.root, name);
  writeFiles(path, files);
  gitIn(home, path, "init", "-q", "-b", "main");
  gitIn(home, path, "add", "-A");
  gitIn(home, path, "commit", "-qm", "Start");
  return path;
}

/** The built `skein` command, by default on plain Node, in the throw-away home. */
export function commandIn(home: Home, cwd: string, [program, ...first] = [process.execPath, cliPath]) {
  const start = (args: string[], options: Options = {}) =>
    execa(program, [...first, ...args], {
      cwd,
      env: home.env,
      extendEnv: false,
      reject: false,
      stripFinalNewline: false,
      ...(options.input === undefined && { stdin: "ignore" }),
      ...options,
    });
  const skein = (...args: string[]) => start(args);
  /** The last line of a command that must succeed with `--json`. */
  const json = async (...args: string[]) => {
    const { exitCode, stdout, stderr } = await skein(...args, "--json");
    if (exitCode !== 0) throw new Error(`skein ${args.join(" ")} exited with ${exitCode}: ${stderr}`);
    return JSON.parse(stdout.trimEnd().split("\n").at(-1));
  };
  return Object.assign(skein, { start, json });
}
