// Reads /proc, so it needs Linux.
import { globSync, readFileSync } from "node:fs";

/** Empty for a process that has just ended. */
function read(path: string) {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export function family(pid: number): number[] {
  const children = globSync(`/proc/${pid}/task/*/children`).flatMap((path) => read(path).match(/\d+/g) ?? []);
  return [pid, ...children.map(Number).flatMap(family)];
}

/** Electron's own processes under `pid`. Agents are counted apart. */
export function appProcesses(pid: number) {
  return family(pid).filter((member) => member === pid || read(`/proc/${member}/cmdline`).includes("--type="));
}

export function pssMegabytes(pids: number[]) {
  return sum(pids.map((pid) => Number(/^Pss:\s+(\d+)/m.exec(read(`/proc/${pid}/smaps_rollup`))?.[1] ?? 0))) / 1024;
}

/** With the time of children that have ended, so that a git process would show. */
export function cpuMs(pids: number[]) {
  const ticks = (pid: number) => read(`/proc/${pid}/stat`).split(") ")[1].split(" ").slice(11, 15);
  return sum(pids.flatMap(ticks).map(Number)) * 10;
}

export function watchCount(pid: number) {
  return sum(globSync(`/proc/${pid}/fdinfo/*`).map((path) => read(path).split("inotify wd:").length - 1));
}
