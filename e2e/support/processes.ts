import { readdirSync, readFileSync } from "node:fs";
import type { Home } from "./home.ts";

function read(pid: number, file: string) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return "";
  }
}

/** The live processes that a test started, known by its own throw-away HOME in their environment. Linux only. */
export function processesIn(home: Home) {
  return readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid && read(pid, "environ").split("\0").includes(`HOME=${home.path}`))
    .map((pid) => {
      const stat = read(pid, "stat");
      const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
      return {
        pid,
        parent: Number(fields[1]),
        /** Unlike the id, this is never reused. */
        identity: `${pid} ${fields[19]}`,
        command: read(pid, "cmdline").replaceAll("\0", " ").slice(0, 200),
        isSupervised: read(pid, "environ").includes("SKEIN_FAMILY_"),
      };
    });
}
