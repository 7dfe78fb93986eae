import { diffTrees } from "../git/tree-edit.ts";
import type { Workspace } from "../operations/baseline.ts";
import { describeStart } from "../operations/journal.ts";
import { writeOwnWorkTree } from "../operations/own-work.ts";
import { keepOperation } from "../operations/refs.ts";
import { observeWorkspace, toState } from "../operations/state.ts";
import { appendOperation } from "../store/operations.ts";
import type { Thread } from "./thread.ts";

type ScriptKind = "setup" | "check";

/** Runs a script through `run`, and records what it leaves in the worktree so that this does not count as the thread's work. */
export async function trackScriptOutputs<Result>(
  thread: Thread,
  kind: ScriptKind,
  run: () => Promise<Result>,
): Promise<Result> {
  // In place, only the files that turns changed are the thread's.
  if (thread.record.inPlace) return run();
  const before = await observeWorkspace(thread);
  const ownChanges = await diffTrees(thread.record.root, before.git.baseline, await writeOwnWorkTree(thread, before));
  try {
    return await run();
  } finally {
    await recordOutputs(thread, kind, before, new Set(ownChanges.keys())).catch(thread.engine.report);
  }
}

async function recordOutputs(
  thread: Thread,
  kind: ScriptKind,
  before: Workspace,
  ownPaths: Set<string>,
): Promise<void> {
  const { root } = thread.record;
  const after = await observeWorkspace(thread);
  const changes = await diffTrees(root, before.snapshot, after.snapshot);
  if (changes.size === 0) return;
  // A check that rewrites a file of the base's, as a formatter does, has changed the work.
  const versusBaseline = await diffTrees(root, before.git.baseline, after.snapshot);
  const isOutput = (path: string): boolean =>
    !ownPaths.has(path) && (kind === "setup" || (versusBaseline.has(path) && !versusBaseline.get(path)!.from));
  const start = await describeStart(thread, { kind, label: "" }, before);
  const operation = {
    ...start,
    after: toState(thread, after, start.before.sequence),
    paths: [...changes.keys()].filter(isOutput),
  };
  await keepOperation(thread, operation);
  appendOperation(thread.engine.db, operation);
}
