import type { SpawnSyncOptions } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { cache, type Command, hasMicromamba, output, run, SetupError } from "./shell.ts";

const needsXvfb = process.platform === "linux" && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY;

/** Installs system packages where that needs no password, and otherwise names them. */
export function ensureDebianPackages(names: string[]): void {
  if (process.getuid?.() !== 0 || output(["apt-get", "--version"]) === undefined) {
    throw new SetupError(`Install these with your system's package manager, then try again: ${names.join(" ")}`);
  }
  const options: SpawnSyncOptions = { env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" }, stdio: [0, 2, 2] };
  run(["apt-get", "update", "-qq"], options);
  run(["apt-get", "install", "-y", "-qq", ...names], options);
}

export function ensureTestPrograms(): void {
  const probes: Record<string, Command> = {
    "git-lfs": ["git", "lfs", "version"],
    gh: ["gh", "--version"],
    "openssh-client": ["ssh", "-V"],
    ...(needsXvfb && { xvfb: ["xvfb-run", "--help"], xauth: ["xauth", "-V"] }),
  };
  const missing = Object.keys(probes).filter((name) => output(probes[name]!) === undefined);
  if (missing.length > 0) ensureDebianPackages(missing);
  addLoginShells();
}

/** The tests of these shells run only where they are found. */
function addLoginShells(): void {
  const prefix = join(cache, "shells");
  if (!existsSync(prefix) && hasMicromamba())
    output(["micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge", "fish", "nushell"]);
  process.env.PATH += delimiter + join(prefix, "bin");
}

export function withDisplay(command: Command): Command {
  return needsXvfb ? ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1600x1000x24", ...command] : command;
}
