import { type ChildProcessWithoutNullStreams, execFile, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { type Family, sweep } from "./descendants.ts";
import { startWatchdog } from "./watchdog.ts";

export interface Exit {
  code: number | null;
  /** The end of what it wrote to stderr, or why it could not start. */
  detail: string;
}

export interface Supervised {
  child: ChildProcessWithoutNullStreams;
  /** Never rejects. */
  exited: Promise<Exit>;
  /** Ends the process and everything that it started, by force if need be. */
  stop(): Promise<void>;
}

export interface StartOptions {
  cwd: string;
  /** Replaces the environment. */
  env: Record<string, string | undefined>;
  /** Run `file` as a line for the system's shell. */
  shell?: boolean;
}

const stopGraceMs = 2000;
const stderrWaitMs = 100;
const detailBytes = 2000;
const isWindows = process.platform === "win32";

/** A variable that every agent, script and git of this engine's has, and that the user's terminals lack. */
export const supervisedMarker = `SKEIN_SUPERVISED_${randomBytes(12).toString("hex")}`;

/** Whether process `pid` has `supervisedMarker`, descends from one that does, or is in its process group. */
export async function isSupervised(pid: number): Promise<boolean> {
  if (isWindows) return false;
  const family: Family = { marker: supervisedMarker, known: [] };
  await sweep(family);
  return family.known.some((identity) => identity.startsWith(`${pid} `));
}

/** Ends every process that has `marker`, which may be that of an engine that was killed. On Windows they end with it. */
export async function terminateMarked(marker: string): Promise<void> {
  if (!isWindows) await sweep({ marker, known: [] }, stopGraceMs);
}

/** Has everything with `supervisedMarker` ended if the engine is killed. Returns the function that calls this off. */
export function startEngineWatchdog(): () => void {
  return isWindows ? () => {} : startWatchdog(supervisedMarker, stopGraceMs);
}

/** Starts an agent or a script. Every long-lived process of the engine's starts here. */
export function supervise(file: string, args: string[], options: StartOptions): Supervised {
  const marker = `SKEIN_FAMILY_${randomBytes(12).toString("hex")}`;
  const env = { ...options.env, [marker]: "1", [supervisedMarker]: "1" };
  // On Windows, a child that is not detached is in a job that ends with the engine.
  const child = spawn(file, args, { ...options, env, detached: !isWindows, windowsHide: true });
  child.stdin.on("error", () => {});
  const exited = watchExit(child);
  const endAll = child.pid === undefined ? undefined : isWindows ? windowsTree(child) : posixFamily(child, marker);
  let stopped: Promise<void> | undefined;
  async function stop(): Promise<void> {
    await endAll?.();
    child.kill("SIGKILL");
    await exited;
  }
  return { child, exited, stop: () => (stopped ??= stop()) };
}

function watchExit(child: ChildProcessWithoutNullStreams): Promise<Exit> {
  let tail = Buffer.alloc(0);
  child.stderr.on("data", (chunk: Buffer | string) => {
    tail = Buffer.concat([tail, Buffer.from(chunk)]).subarray(-detailBytes);
  });
  return new Promise((resolve) => {
    child.on("error", (error) => resolve({ code: null, detail: error.message }));
    child.once("exit", (code) => {
      // Its last words may still be on their way, yet a grandchild can hold the pipes open for ever.
      const timer = setTimeout(finish, stderrWaitMs);
      child.once("close", finish);
      function finish(): void {
        clearTimeout(timer);
        resolve({ code, detail: tail.toString().trim() });
      }
    });
  });
}

function posixFamily(child: ChildProcessWithoutNullStreams, marker: string): () => Promise<void> {
  const family: Family = { marker, rootPid: child.pid, known: [] };
  const callOffWatchdog = startWatchdog(marker, stopGraceMs);
  let survivors: Promise<unknown> | undefined;
  // What a process leaves running, such as a set-up script's server, lives on until `stop` or the engine's end.
  child.once("exit", () => {
    survivors = sweep(family).then((count) => count || callOffWatchdog());
    family.rootPid = undefined;
  });
  return async () => {
    await survivors;
    await sweep(family, stopGraceMs);
    callOffWatchdog();
  };
}

function windowsTree(child: ChildProcessWithoutNullStreams): () => Promise<void> {
  const taskkill = join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
  return async () => {
    // Once it has gone, its id may be another process's.
    if (child.exitCode !== null || child.signalCode) return;
    const args = ["/pid", String(child.pid), "/t", "/f"];
    await new Promise((resolve) => execFile(taskkill, args, { windowsHide: true }, resolve));
  };
}
