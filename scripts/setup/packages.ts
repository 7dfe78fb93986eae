import { hash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./shell.ts";

/** Installs the folder's packages unless its lock file is the one they were installed from. */
export function ensurePackages(folder: string): void {
  const cwd = join(root, folder);
  const stamp = join(cwd, "node_modules", ".installed-lock");
  const lock = hash("sha256", readFileSync(join(cwd, "package-lock.json")));
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === lock) return;
  // `ci` starts from nothing, which is wasteful after a small change to the lock file.
  const install = existsSync(join(cwd, "node_modules")) ? ["install", "--no-save"] : ["ci"];
  // Every native module ships prebuilt files, so no install script has to run.
  run(
    [process.execPath, process.env.npm_execpath!, ...install, "--ignore-scripts", "--include=dev", "--global=false"],
    {
      cwd,
      stdio: [0, 2, 2],
    },
  );
  writeFileSync(stamp, lock);
}
