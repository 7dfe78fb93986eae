import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";

/** A file beside the command's own in the build. The command is usually reached through a link. */
export function builtFile(name: string): string {
  return join(dirname(realpathSync(process.argv[1]!)), name);
}
