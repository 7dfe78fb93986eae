import { once } from "node:events";
import type { CheckResult } from "#shared/races.ts";
import { exclusively } from "./exclusive.ts";
import { readSetupCommand, runSetup } from "./setup-script.ts";
import type { Thread } from "./thread.ts";
import { ensureFolder } from "./workspace.ts";

/** Runs the set-up script again, between turns. Null if the project has none. */
export function rerunSetupScript(thread: Thread, callSignal?: AbortSignal): Promise<CheckResult | null> {
  return exclusively(thread, "run its set-up script", async (threadSignal) => {
    if (thread.record.inPlace)
      throw new Error("This thread works in your checkout, where the set-up script does not run.");
    await ensureFolder(thread);
    const command = await readSetupCommand(thread);
    if (!command) return null;
    if (!thread.project.trusted) throw new Error("The set-up script does not run until you trust the project.");
    const signal = AbortSignal.any([threadSignal, ...(callSignal ? [callSignal] : [])]);
    signal.throwIfAborted();
    return runSetup(thread, command, once(signal, "abort"), () => {});
  });
}
