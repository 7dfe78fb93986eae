import { existsSync } from "node:fs";
import { readFile, realpath, stat } from "node:fs/promises";
import { dirname, join, resolve, sep } from "node:path";
import { limits } from "#shared/limits.ts";
import type { Place } from "./agent.ts";

/** The folders whose settings an agent reads for `cwd`: those up to the repository's root. */
export function projectFolders(cwd: string): string[] {
  const folders = [];
  for (let folder = resolve(cwd); folder !== dirname(folder); folder = dirname(folder)) {
    folders.push(folder);
    if (existsSync(join(folder, ".git"))) return folders;
  }
  return [resolve(cwd)];
}

export function projectFiles(cwd: string, ...names: string[]): string[] {
  return projectFolders(cwd)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .filter(existsSync);
}

/** An agent that is kept from a project's settings skips its instructions too, which are only text. */
export async function untrustedInstructions({ cwd, trusted }: Place, names: string[]): Promise<string | undefined> {
  if (trusted) return undefined;
  for (const name of names) {
    const path = await realpath(join(cwd, name)).catch(() => "");
    // A link must not hand the model a file from elsewhere on the machine.
    if (!path || !path.startsWith((await realpath(cwd)) + sep)) continue;
    const stats = await stat(path);
    if (!stats.isFile() || stats.size > limits.promptBytes) continue;
    return `The project's ${name} says:\n\n${new TextDecoder().decode(await readFile(path))}`;
  }
  return undefined;
}
