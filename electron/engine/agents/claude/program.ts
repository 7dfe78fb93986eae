import { execFile } from "node:child_process";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { findProgram } from "../process/program.ts";

/** Older releases lack the events by which a turn is followed. */
const oldestVersion = "2.1.220";
const versionTimeoutMs = 20_000;

export function configFolder(env: Record<string, string>): string {
  return resolve(env.CLAUDE_CONFIG_DIR ?? join(env.USERPROFILE ?? env.HOME ?? "", ".claude"));
}

export async function findClaude(env: Record<string, string>): Promise<string> {
  const program = {
    name: "Claude Code",
    command: "claude",
    variable: "SKEIN_CLAUDE_PATH",
    homePath: ".local/bin/claude",
  };
  const path = await findProgram(env, program);
  if (!/\.cmd$/i.test(path)) return path;
  // On Windows npm puts a script on the PATH, and a shell would mangle the arguments.
  return findProgram(env, {
    ...program,
    command: join(dirname(path), "node_modules/@anthropic-ai/claude-code/bin/claude"),
  });
}

export async function readVersion(path: string, env: Record<string, string>): Promise<string> {
  const { stdout } = await promisify(execFile)(path, ["--version"], {
    env,
    timeout: versionTimeoutMs,
    killSignal: "SIGKILL",
    windowsHide: true,
  });
  const version = /(\d+\.\d+\.\d+)\S* \(Claude Code\)/.exec(stdout)?.[1];
  if (!version) throw new Error(`${path} is not Claude Code. Set SKEIN_CLAUDE_PATH to the claude program.`);
  return version;
}

export function checkVersion(version: string): void {
  if (version.localeCompare(oldestVersion, "en", { numeric: true }) >= 0) return;
  throw new Error(`Claude Code ${version} is too old: Skein needs ${oldestVersion} or later. Run "claude update".`);
}
