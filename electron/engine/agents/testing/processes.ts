import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "./harness.ts";

const ps = (field: string, pid: number) =>
  spawnSync("ps", ["-o", `${field}=`, "-p", String(pid)], { encoding: "utf8" }).stdout.trim();

export const isAlive = (pid: number) => /^[^Z]/.test(ps("stat", pid));

/** The process that this test started and from which `pid` descends. */
export function ownAncestor(pid: number): number {
  const parent = Number(ps("ppid", pid));
  if (parent <= 1) throw new Error(`Process ${pid} does not descend from this test.`);
  return parent === process.pid ? pid : ownAncestor(parent);
}

export const readPid = (path: string) => until(() => existsSync(path) && Number(readFileSync(path, "utf8")));

/** A command that runs until it is released, or until its folder is removed. */
export function heldCommand(cwd: string, name = "held") {
  const script = `echo $$ > ${name}.pid; while [ -e ${name}.sh ] && [ ! -e ${name}.go ]; do echo waiting; sleep 0.1; done`;
  writeFileSync(join(cwd, `${name}.sh`), script);
  return {
    command: `sh ${name}.sh`,
    started: () => readPid(join(cwd, `${name}.pid`)),
    release: () => writeFileSync(join(cwd, `${name}.go`), ""),
  };
}

/** The command lines of a process's children. */
export const childrenOf = (pid: number) =>
  spawnSync("ps", ["-Aww", "-o", "ppid=,command="], { encoding: "utf8" })
    .stdout.split("\n")
    .filter((line) => Number.parseInt(line) === pid);
