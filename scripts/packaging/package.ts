import { dirname, join, resolve } from "node:path";
import { ensureElectron } from "../setup/electron.ts";
import { ensurePackages } from "../setup/packages.ts";
import { type Command, output, root, run } from "../setup/shell.ts";
import { makeDeb } from "./deb.ts";

/** Packages the build in `out` for this system. `args` go to electron-builder. */
export function packageApp(args: string[]): void {
  ensurePackages("scripts/packaging");
  const builder: Command = [process.execPath, join(root, "scripts/packaging/node_modules/electron-builder/cli.js")];
  const config = ["--config", "electron-builder.config.mjs", "--publish", "never"];
  if (process.platform !== "linux") return run([...builder, ...config, ...args]);

  // The Electron that the tests ran on, which saves a second download.
  const electron = ensureElectron();
  const version = output([electron, "-p", "process.versions.electron"], { ELECTRON_RUN_AS_NODE: "1" })!.trim();
  run([...builder, ...config, `-c.electronDist=${dirname(electron)}`, `-c.electronVersion=${version}`, ...args]);
  const release = resolve(root, process.env.SKEIN_RELEASE_DIR ?? "release");
  if (output(["dpkg-deb", "--version"])) makeDeb(release);
  else console.error("No .deb was made, because dpkg-deb is not installed.");
}
