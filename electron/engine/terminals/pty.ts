import { randomBytes } from "node:crypto";
import { writeSync } from "node:fs";
import type { IPty, spawn } from "@lydell/node-pty";
import { type Family, sweep } from "../agents/process/descendants.ts";
import { withCurrentDirectorySearch } from "../agents/process/search-path.ts";
import { toShellCommand } from "../agents/process/shell.ts";
import { startWatchdog } from "../agents/process/watchdog.ts";

export interface Pty extends Pick<IPty, "onData" | "onExit" | "resize" | "write" | "cols" | "rows"> {
  /** Ends the program and everything that it started, by force if need be. */
  stop(): Promise<void>;
}

interface PtyOptions {
  cwd: string;
  env: Record<string, string>;
  /** A line for the system's shell. Without one, the user's own shell starts. */
  command?: string;
}

const stopGraceMs = 2000;
const retryMs = 10;
const isWindows = process.platform === "win32";

function program({ env, command }: PtyOptions): [string, string[] | string] {
  if (command) {
    const { file, args } = toShellCommand(command, env);
    return isWindows ? [env.ComSpec ?? "cmd.exe", `/d /s /c "${file}"`] : [file, args];
  }
  if (isWindows) return ["powershell.exe", []];
  // On macOS, terminals start login shells, and users' profiles count on that.
  return [env.SHELL || "/bin/sh", process.platform === "darwin" ? ["-l"] : []];
}

/** node-pty's own write spins until the program has read it all, so one long paste could hang the engine for good. */
function patientWriter(fd: number, isOpen: () => boolean): (text: string) => void {
  const waiting: Buffer[] = [];
  function flush(): void {
    try {
      while (waiting[0] && isOpen()) {
        waiting[0] = waiting[0].subarray(writeSync(fd, waiting[0]));
        if (waiting[0].length === 0) waiting.shift();
      }
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "EAGAIN") return void setTimeout(flush, retryMs);
    }
    waiting.length = 0;
  }
  return (text) => void (waiting.push(Buffer.from(text)) === 1 && flush());
}

/** What `supervise` is for pipes. */
export function startPty(start: typeof spawn, options: PtyOptions): Pty {
  const marker = `SKEIN_FAMILY_${randomBytes(12).toString("hex")}`;
  const env = {
    ...withCurrentDirectorySearch(options.env),
    COLORTERM: "truecolor",
    TERM_PROGRAM: "Skein",
    [marker]: "1",
  };
  const pty = start(...program(options), { name: "xterm-256color", cwd: options.cwd, env });
  const family: Family = { marker, rootPid: pty.pid, known: [] };
  pty.onExit(() => (family.rootPid = undefined));
  // Once the socket is gone, its descriptor's number may be another file's.
  const { fd, _socket: socket } = pty as IPty & { fd: number; _socket: { destroyed: boolean } };
  const isOpen = (): boolean => family.rootPid !== undefined && !socket.destroyed;
  const callOffWatchdog = isWindows ? undefined : startWatchdog(marker, stopGraceMs);
  return {
    onData: pty.onData,
    onExit: pty.onExit,
    get cols() {
      return pty.cols;
    },
    get rows() {
      return pty.rows;
    },
    resize: (cols, rows) => void (isOpen() && pty.resize(cols, rows)),
    write: isWindows ? (text) => void (isOpen() && pty.write(text)) : patientWriter(fd, isOpen),
    async stop() {
      // On Windows this ends every process of the console.
      if (isWindows) return void (isOpen() && pty.kill());
      // A shell ends only on a hang-up, and its children must be known before they are orphans.
      await sweep(family);
      if (family.rootPid) pty.kill("SIGHUP");
      await sweep(family, stopGraceMs);
      callOffWatchdog?.();
    },
  };
}
