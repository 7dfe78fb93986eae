import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { sweep } from "./descendants.ts";

/**
 * Ends a family of processes if the engine goes, however it goes, and returns the function that calls this off.
 * A shell waits on a pipe from us, which costs next to nothing. Only if the pipe closes without a word does it start
 * our own runtime to do the work.
 */
export function startWatchdog(marker: string, graceMs: number): () => void {
  const code = `(${sweep})(${JSON.stringify({ marker, known: [] })}, ${graceMs})`;
  const watchdog = spawn("/bin/sh", ["-c", 'read word || exec "$0" -e "$SKEIN_WATCHDOG"', process.execPath], {
    cwd: "/",
    env: { ELECTRON_RUN_AS_NODE: "1", LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH, SKEIN_WATCHDOG: code },
    // Out of reach of a signal to the engine's whole process group.
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // A system that cannot start a shell cannot start the agent either, and that failure is the one to report.
  watchdog.on("error", () => {}).unref();
  const pipe = watchdog.stdin as Socket | undefined;
  pipe?.on("error", () => {}).unref();
  return () => void pipe?.end("done\n");
}
