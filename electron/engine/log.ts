import { appendFileSync, mkdirSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { FragmentMasker } from "./secret-streams.ts";
import type { Secrets } from "./secrets.ts";

const maxLogBytes = 10 * 1024 * 1024;
const maxLineLength = 256 * 1024;

export type Log = (entry: Record<string, unknown>) => void;

/** JSON lines without secrets. A full file replaces the one older copy, so a log never outgrows twice its cap. */
export function openLog(folder: string, name: string, secrets: Secrets): Log {
  const path = join(folder, `${name}.log`);
  // The settings offer to show the folder before anything is written.
  mkdirSync(folder, { recursive: true });
  const fragments = new FragmentMasker(secrets);
  return (entry) => {
    try {
      mkdirSync(folder, { recursive: true });
      const bytes = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
      if (bytes > maxLogBytes) renameSync(path, join(folder, `${name}.old.log`));
      const line = secrets.toLogLine({ at: new Date().toISOString(), ...entry }, (key, text) =>
        fragments.maskFragments(key, text),
      );
      appendFileSync(path, `${line.slice(0, maxLineLength)}\n`, { mode: 0o600 });
    } catch {
      // A log that cannot be written must not stop the work that it describes.
    }
  };
}
