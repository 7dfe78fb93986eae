import { stripVTControlCharacters } from "node:util";
import type { CheckResult } from "#shared/races.ts";
import { pathsBetween } from "../git/merge.ts";
import { writeOwnWorkTree } from "../operations/own-work.ts";
import { observeWorkspace, readLastState } from "../operations/state.ts";
import { readProjectFile } from "../projects/project-file.ts";
import { readCheck, writeCheck } from "../store/checks.ts";
import { hasFolder } from "./compare.ts";
import { followScript, startScript } from "./script.ts";
import { trackScriptOutputs } from "./script-outputs.ts";
import type { Thread } from "./thread.ts";
import { snapshotNow } from "./work.ts";
import { requireFolder } from "./workspace.ts";

export interface RunningCheck {
  latest: CheckResult | null;
  stop(): Promise<unknown>;
}

/** Runs the project's check command in the thread's directory. Null if the project has none. */
export async function runCheck(thread: Thread, signal?: AbortSignal): Promise<CheckResult | null> {
  const { engine, project } = thread;
  const { check: command } = await readProjectFile(project);
  if (!command) return null;
  if (!project.trusted) throw new Error("The check command does not run until you trust the project.");
  while (thread.check) await thread.check.stop();
  if (engine.stopping) throw new Error("Skein is quitting.");
  signal?.throwIfAborted();
  requireFolder(thread);
  if (thread.turn) throw new Error(`A turn is running in thread ${thread.id}. Check it once that has ended.`);

  const stopped = Promise.withResolvers<void>();
  const running: RunningCheck = { latest: null, stop: () => (stopped.resolve(), finished.catch(() => {})) };
  signal?.addEventListener("abort", running.stop);
  const finished = checkFiles(thread, command, running, stopped.promise).finally(() => {
    signal?.removeEventListener("abort", running.stop);
    thread.check = null;
    thread.update({ checkedAt: Date.now() });
  });
  thread.check = running;
  thread.announce();
  await finished;
  return running.latest;
}

async function checkFiles(
  thread: Thread,
  command: string,
  running: RunningCheck,
  stopped: Promise<void>,
): Promise<void> {
  const { db, secrets } = thread.engine;
  running.latest = { command, status: "running", output: "" };
  const tree = await writeOwnWorkTree(thread, await observeWorkspace(thread));
  await trackScriptOutputs(thread, "check", async () => {
    const script = startScript(thread, command);
    await followScript(script, stopped, (state) => {
      running.latest = { command, ...state, output: secrets.remove(stripVTControlCharacters(state.output)) };
    })
      // Whatever it left running, such as a test server, ends with it.
      .finally(() => script.stop());
  });
  const after = await observeWorkspace(thread);
  // If the work changed meanwhile, nobody can tell which version the command saw.
  const isUnchanged = tree === (await writeOwnWorkTree(thread, after));
  writeCheck(db, thread.id, { result: running.latest, tree: isUnchanged ? tree : null, snapshot: after.snapshot });
}

/** The last result of `command` for exactly `tree`. */
export function findCheckResult({ engine, id }: Thread, command: string, tree: string): CheckResult | null {
  const stored = readCheck(engine.db, id);
  return stored?.tree === tree && stored.result.command === command ? stored.result : null;
}

/** The running check, or else the last one unless the files have changed since. */
export async function getLatestCheck(thread: Thread): Promise<CheckResult | null> {
  if (thread.check) return thread.check.latest;
  const stored = readCheck(thread.engine.db, thread.id);
  if (!stored || thread.turn) return null;
  const snapshot = hasFolder(thread) ? await snapshotNow(thread) : readLastState(thread)?.snapshot;
  // No ref keeps the check's snapshot, so `git gc` may have removed it.
  const changed = await pathsBetween(thread.project.root, stored.snapshot, snapshot ?? stored.snapshot).catch(
    () => null,
  );
  return changed?.length === 0 ? stored.result : null;
}
