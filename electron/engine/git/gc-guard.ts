import { existsSync } from "node:fs";
import { join } from "node:path";
import { git, gitList, terminated } from "./runner.ts";
import { stampFiles } from "./snapshot/rules.ts";

/**
 * `git gc --prune=now` lists the refs and then deletes the loose objects that they do not reach, so a checkpoint whose
 * ref is written in between loses objects. This notices a gc that has run since the objects were written.
 */
export class GcGuard {
  /** Undefined until the first object is written, and null if a gc was running when it was taken. */
  #stamp: string | null | undefined;

  #readStamp(commonDir: string): string | null {
    if (existsSync(join(commonDir, "gc.pid"))) return null;
    return stampFiles([join(commonDir, "objects/pack"), join(commonDir, "objects/info/packs")]);
  }

  /** Call before writing objects. */
  begin(commonDir: string): void {
    if (this.#stamp === undefined) this.#stamp = this.#readStamp(commonDir);
  }

  /** Whether `commit`, which a ref now keeps, has all its objects and is safe from a gc that is running. */
  async isIntact(root: string, commonDir: string, commit: string): Promise<boolean> {
    const stamp = this.#readStamp(commonDir);
    if (stamp !== null && stamp === this.#stamp) return true;
    const isProtected = await this.#protect(root, commonDir, commit, stamp === null).then(
      () => true,
      () => false,
    );
    if (isProtected) this.#stamp = stamp;
    return isProtected;
  }

  /** Throws if an object that `commit` adds to its parent is gone. */
  async #protect(root: string, commonDir: string, commit: string, isGcRunning: boolean): Promise<void> {
    const parents = await gitList(root, ["rev-parse", `${commit}^@`]);
    const input = terminated([commit, ...parents.map((parent) => `^${parent}`)]);
    // A running gc deletes only loose objects and the packs that it began with.
    const args = isGcRunning
      ? ["pack-objects", "--quiet", "--revs", join(commonDir, "objects/pack/pack")]
      : ["rev-list", "--quiet", "--objects", "--stdin"];
    await git(root, args, { input });
  }
}
