import { asStored } from "../git/as-stored.ts";
import { leftoverMarkers } from "../git/landing/markers.ts";
import { gitList } from "../git/runner.ts";
import { diffTrees, overlayPaths } from "../git/tree-edit.ts";
import { readNonTurnOperations } from "../store/operations.ts";
import type { GitState } from "../store/schemas/operations.ts";
import type { Thread } from "../threads/thread.ts";
import { filterExisting, type Workspace } from "./baseline.ts";

/** The paths that are still as the set-up or check script left them in `snapshot`. They are not the thread's work. */
export async function listScriptOutputs(thread: Thread, snapshot: string, root: string): Promise<Set<string>> {
  const runs = readNonTurnOperations(thread.engine.db, thread.id).filter(
    ({ kind, paths }) => (kind === "setup" || kind === "check") && paths.length > 0,
  );
  const stored = await filterExisting(
    root,
    runs.map(({ after }) => after!.snapshot),
  );
  const outputs = { setup: new Set<string>(), check: new Set<string>() };
  for (const { kind, after, paths } of runs.filter(({ after }) => stored.has(after!.snapshot))) {
    const changedSince = await diffTrees(root, after!.snapshot, snapshot);
    for (const path of paths) if (!changedSince.has(path)) outputs[kind === "setup" ? kind : "check"].add(path);
  }
  // The user may have made a file while the check ran. Staging it says that it is work.
  const isLive = root === thread.record.root;
  const tracked = new Set(outputs.check.size > 0 && isLive ? await gitList(root, ["ls-files", "-z"]) : []);
  return outputs.setup.union(outputs.check.difference(tracked));
}

/** The files of a live `workspace` as git would store them, without the scripts' outputs. Its diff from the baseline is the thread's work. */
export async function writeOwnWorkTree(thread: Thread, { snapshot, git }: Workspace): Promise<string> {
  const { root } = thread.record;
  const [{ tree }, outputs] = await Promise.all([asStored(root, snapshot), listScriptOutputs(thread, snapshot, root)]);
  return outputs.size === 0 ? tree : overlayPaths(root, tree, git.baseline, outputs);
}

/**
 * The files that an earlier merge left in conflict, in the change from the baseline `from` to the work `to`. A binary or
 * deleted file has no markers, and counts until it is changed or a turn completes.
 */
export async function listUnresolvedPaths(
  root: string,
  { delegatedMerge }: Pick<GitState, "delegatedMerge">,
  { from, to }: { from: string; to: string },
): Promise<string[]> {
  const [marked, changed] = await Promise.all([
    leftoverMarkers(root, from, to),
    delegatedMerge && diffTrees(root, delegatedMerge.commit, to),
  ]);
  return [...new Set([...marked, ...(delegatedMerge?.files.filter((path) => !changed!.has(path)) ?? [])])];
}
