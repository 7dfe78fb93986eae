import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { SubmoduleEdits, SubmoduleVersion } from "../manifest.ts";
import { statIfPresent } from "../paths.ts";
import { gitList, runGit } from "../runner.ts";
import { storePrivateContent } from "./store.ts";

const maxEditedFiles = 500;

/** Reads the files of a submodule that differ from the commit that its superproject's index names. */
export class SubmoduleScanner {
  readonly #root: string;
  /** By blob id and path. */
  readonly #cleanKeys = new Map<string, string>();

  constructor(root: string) {
    this.#root = root;
  }

  /** Null if an edit cannot be held: there are too many, or one is too large, a link or a further repository. */
  async scan(submodule: string, commit: string, maxFileBytes: number): Promise<SubmoduleEdits | null> {
    const cwd = join(this.#root, submodule);
    if (!statIfPresent(join(cwd, ".git"))) return null;
    const listings = await Promise.all([
      gitList(cwd, ["diff-index", "-z", "--no-renames", "--ignore-submodules=none", commit, "--"]),
      gitList(cwd, ["ls-files", "-z", "--others", "--exclude-standard"]),
    ]).catch(() => null);
    if (!listings) return null;
    const [fields, untracked] = listings;
    const cleanEntries = new Map<string, { mode: string; id: string } | null>(untracked.map((path) => [path, null]));
    for (let index = 0; index < fields.length; index += 2) {
      const [mode = "", , id = ""] = fields[index]!.slice(1).split(" ");
      cleanEntries.set(fields[index + 1]!, Number(mode) ? { mode, id } : null);
    }
    if (cleanEntries.size > maxEditedFiles) return null;

    const files: SubmoduleEdits["files"] = [];
    for (const [path, entry] of [...cleanEntries].sort(([a], [b]) => (a < b ? -1 : 1))) {
      const stats = statIfPresent(join(cwd, path));
      if ((stats && (!stats.isFile() || stats.size > maxFileBytes)) || (entry && !entry.mode.startsWith("100")))
        return null;
      const current: SubmoduleVersion = stats
        ? [storePrivateContent(readFileSync(join(cwd, path))), !!(stats.mode & 0o100)]
        : null;
      const clean: SubmoduleVersion = entry && [await this.#storeClean(cwd, path, entry.id), entry.mode === "100755"];
      // Git lists a file whose stats alone have changed.
      if (String(current) !== String(clean)) files.push({ path, current, clean });
    }
    return { path: submodule, commit, files };
  }

  async #storeClean(cwd: string, path: string, id: string): Promise<string> {
    const cacheKey = `${id} ${path}`;
    if (!this.#cleanKeys.has(cacheKey)) {
      const { stdout } = await runGit(cwd, ["cat-file", "--filters", `--path=${path}`, id]);
      this.#cleanKeys.set(cacheKey, storePrivateContent(stdout));
    }
    return this.#cleanKeys.get(cacheKey)!;
  }
}
