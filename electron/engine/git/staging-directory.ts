import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stagingDirectory } from "./snapshot/watcher.ts";

/** Lends a directory inside `root`, and so on the same disk, from which whole files are renamed into place. */
export async function withStagingDirectory<T>(root: string, work: (directory: string) => Promise<T>): Promise<T> {
  const directory = join(root, stagingDirectory);
  try {
    removeStagingDirectory(root);
    mkdirSync(directory);
    writeFileSync(join(directory, ".gitignore"), "*\n");
    return await work(directory);
  } finally {
    removeStagingDirectory(root);
  }
}

export function removeStagingDirectory(root: string): void {
  rmSync(join(root, stagingDirectory), { recursive: true, force: true });
}
