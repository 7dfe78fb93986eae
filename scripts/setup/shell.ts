import { spawn, spawnSync, type SpawnSyncOptions } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";

export const root = join(import.meta.dirname, "../..");
export const cache = join(root, ".cache");

export type Command = [program: string, ...args: string[]];

/** A failure whose message says all there is to say, so no stack trace is printed. */
export class SetupError extends Error {}

export function run([command, ...args]: Command, options: SpawnSyncOptions = {}): void {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: "inherit", ...options });
  if (status !== 0) throw new SetupError(`Failed: ${[command, ...args].join(" ")}${error ? `\n${error.message}` : ""}`);
}

/** Runs the commands side by side, and each to its end, so that one run shows every failure. */
export async function runTogether(...commands: Command[]): Promise<void> {
  const exits = commands.map(([command, ...args]) =>
    once(spawn(command, args, { cwd: root, stdio: "inherit" }), "exit"),
  );
  const codes = (await Promise.all(exits)).map(([code]) => code);
  const failed = commands.filter((_, index) => codes[index] !== 0);
  if (failed.length > 0) throw new SetupError(failed.map((command) => `Failed: ${command.join(" ")}`).join("\n"));
}

/** What the command printed, or undefined if it is missing or fails. */
export function output([command, ...args]: Command, env?: NodeJS.ProcessEnv): string | undefined {
  const { status, stdout } = spawnSync(command, args, { cwd: root, encoding: "utf8", maxBuffer: Infinity, env });
  return status === 0 ? stdout : undefined;
}

const packageOfTool: Record<string, string> = { tsc: "typescript", playwright: "@playwright/test" };

/** Names the tool's script rather than its shim, which would need a shell on Windows. */
export function tool(name: string, ...args: string[]): Command {
  const folder = join(root, "node_modules", packageOfTool[name] ?? name);
  const { bin } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return [process.execPath, join(folder, bin[name] ?? bin), ...args];
}

export const hasMicromamba = (): boolean => output(["micromamba", "--version"]) !== undefined;
