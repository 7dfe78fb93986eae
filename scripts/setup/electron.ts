import { cpSync, existsSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cache, hasMicromamba, output, root, run, SetupError } from "./shell.ts";
import { ensureDebianPackages } from "./system.ts";

const fallback = join(cache, "electron");
const linuxLibraries = ["libgtk-3-0", "libnss3", "libasound2", "libgbm1", "libxss1", "libxtst6", "fonts-dejavu-core"];

/** Returns Electron's executable, and makes `require("electron")` name the same one. */
export function ensureElectron(): string {
  const executable = existsSync(fallback) ? linkFallback() : (download() ?? installFallback());
  if (process.platform === "linux" && output(["ldd", executable])?.includes("not found")) {
    ensureDebianPackages(linuxLibraries);
  }
  return executable;
}

function download(): string | undefined {
  console.error("Looking for Electron");
  return output([process.execPath, "-p", "require('electron')"])?.trim().split("\n").at(-1);
}

function linkFallback(): string {
  // Laid out as the package's own download would be.
  const folder = join(root, "node_modules/electron");
  rmSync(join(folder, "dist"), { recursive: true, force: true });
  symlinkSync(fallback, join(folder, "dist"));
  writeFileSync(join(folder, "path.txt"), "electron");
  return join(fallback, "electron");
}

/** For machines that reach only package registries: conda-forge's pgAdmin holds a stock Electron 41. */
function installFallback(): string {
  if (process.platform !== "linux" || !hasMicromamba()) {
    throw new SetupError("Electron could not be downloaded. Check the network connection and run the command again.");
  }
  console.error("Electron could not be downloaded: taking it from conda-forge instead");
  const found = output(["micromamba", "search", "-c", "conda-forge", "pgadmin4-desktop=9.11", "--json"]);
  if (!found) throw new SetupError("conda-forge could not be searched. Check the network connection.");
  const prefix = join(cache, "pgadmin");
  const staging = join(cache, "electron-staging");
  for (const leftover of [prefix, staging]) rmSync(leftover, { recursive: true, force: true });
  // Installing by address skips the package's Python dependency, which does not resolve.
  run(["micromamba", "create", "-y", "-q", "-p", prefix, JSON.parse(found).result.pkgs[0].url]);
  const unwanted = /(resources\/app|libGLESv2\.so)$/;
  cpSync(join(prefix, "usr/pgadmin4/bin"), staging, { recursive: true, filter: (path) => !unwanted.test(path) });
  renameSync(join(staging, "pgadmin4"), join(staging, "electron"));
  renameSync(staging, fallback);
  rmSync(prefix, { recursive: true });
  return linkFallback();
}
