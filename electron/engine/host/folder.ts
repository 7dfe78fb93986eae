import { chmodSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "#shared/errors.ts";
import type { Home } from "../home.ts";

/** Makes the data folder, owner-only, or says why it cannot be used. */
export function prepareHome({ root }: Home): void {
  const probe = join(root, `probe-${process.pid}`);
  try {
    mkdirSync(root, { recursive: true, mode: 0o700 });
    // Only a real write tells of a full disk. It comes first, so that a folder that was made read-only stays so.
    try {
      writeFileSync(probe, "x");
    } finally {
      rmSync(probe, { force: true });
    }
    chmodSync(root, 0o700);
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    if (["ENOSPC", "EDQUOT"].includes(code))
      throw new Error(`The disk that holds ${root} is full. Free some space and try again.`);
    throw new Error(
      `The data folder ${root} cannot be written to. Make it writable, or name another in SKEIN_HOME. (${messageOf(error)})`,
    );
  }
}
