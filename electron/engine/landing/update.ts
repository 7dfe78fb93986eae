import type { Outcome } from "#shared/landing.ts";
import { listModifiedFiles, untrackedInTheWay } from "../git/landing/files.ts";
import { countCommits, setPosition } from "../git/landing/position.ts";
import { replay, ReplayConflictError } from "../git/landing/replay.ts";
import { commitAsUser } from "../git/landing/staging.ts";
import { mergeTrees } from "../git/merge.ts";
import { commitTree } from "../git/objects.ts";
import { overlayPaths } from "../git/tree-edit.ts";
import { isDiverged, toBaseline } from "../operations/baseline.ts";
import { ensureThreadBranch } from "../operations/head.ts";
import type { Journal } from "../operations/journal.ts";
import { send } from "../threads/messages.ts";
import type { Thread } from "../threads/thread.ts";
import { isUpToDate, makePlan, type Plan, requireBase, requireCommittable } from "./plan.ts";
import { applyBaseChanges, transact, withThread } from "./transaction.ts";
import { asUser, getScratchDirectory, withFilters } from "./user.ts";

const filesInPrompt = 200;

export function update(thread: Thread, signal?: AbortSignal): Promise<Outcome> {
  return withThread(thread, "update it", signal, async (signal) => {
    const [plan, branch] = await planUpdate(thread, signal);
    if (plan.conflicts.length > 0) return { kind: "conflict", branch, files: plan.conflicts };
    const isUpdated = await mergeBaseBranch(thread, plan, signal);
    return isUpdated ? { kind: "updated", branch, commit: plan.tip! } : { kind: "nothing", branch };
  });
}

/** The agent only has to edit files: the merge is made for it, and concluded by the next commit or landing. */
export async function resolve(thread: Thread, signal?: AbortSignal): Promise<{ turnId: number } | null> {
  const text = await withThread(thread, "resolve its conflicts", signal, async (signal) => {
    const [plan, base] = await planUpdate(thread, signal, true);
    if (plan.conflicts.length > 0 && thread.record.mode === "plan")
      throw new Error("The agent cannot change files in plan mode. Choose another mode first.");
    if (plan.unresolved.length === 0) await mergeBaseBranch(thread, plan, signal);
    return plan.conflicts.length > 0 ? resolvePrompt(thread, base, plan.conflicts) : null;
  });
  return text === null ? null : { turnId: await send(thread, { text, images: [] }) };
}

async function planUpdate(thread: Thread, signal: AbortSignal, isResolving = false): Promise<[Plan, string]> {
  await requireCommittable(thread);
  const plan = await makePlan(thread, signal);
  // In place, the files lag behind the branch only after going back past one of its commits.
  if (thread.record.inPlace && !isDiverged(plan.workspace.git) && !(isResolving && plan.conflicts.length > 0))
    throw new Error("This thread works in your checkout, so it has no base to update from.");
  return [plan, requireBase(thread, plan)];
}

/** Merges the base into the thread, conflict markers and all. False if the thread already has it. */
export async function mergeBaseBranch(thread: Thread, plan: Plan, signal?: AbortSignal): Promise<boolean> {
  const { root, inPlace } = thread.record;
  const { base, tip, trees, conflicts } = plan;
  const { git } = plan.workspace;
  if (!tip || isUpToDate(plan)) return false;
  const rewritesBranch = !inPlace && (isDiverged(git) || !plan.hasForkPoint);
  if (rewritesBranch) await ensureThreadBranch(thread);
  const workspace = rewritesBranch
    ? { ...plan.workspace, git: { ...git, branch: thread.record.branch, isThreadBranch: true } }
    : plan.workspace;
  await transact(
    thread,
    { kind: "update", label: `Took in the changes of ${base}` },
    { workspace },
    async (journal) => {
      const delegatedMerge =
        conflicts.length > 0
          ? { commit: await commitTree(root, trees.merged, [tip], "Skein merge\n"), files: conflicts }
          : undefined;
      const baseline = await (inPlace ? updateInPlace : updateWorktree)(thread, journal, { ...plan, tip }, signal);
      return { git: { baseTip: tip, forkPoint: tip, baseline, delegatedMerge } };
    },
  );
  return true;
}

/** Returns the new baseline. A file that the user has edited, and the thread has not, stays as it is. */
async function updateInPlace(thread: Thread, journal: Journal, plan: Plan & { tip: string }): Promise<string | null> {
  const { root } = thread.record;
  const { trees, tip } = plan;
  const [modified, untracked] = await Promise.all([
    listModifiedFiles(root, trees.work, withFilters(thread)),
    untrackedInTheWay(root, { from: trees.work, to: trees.merged }),
  ]);
  const userPaths = new Set([...modified, ...untracked]);
  const to = await overlayPaths(root, trees.merged, trees.work, userPaths);
  await applyBaseChanges(thread, journal, plan, { from: trees.work, to });
  return toBaseline(root, await overlayPaths(root, tip, trees.start, userPaths), tip);
}

async function updateWorktree(
  thread: Thread,
  journal: Journal,
  plan: Plan & { tip: string },
  signal?: AbortSignal,
): Promise<string> {
  const { root } = thread.record;
  const { base, tip, trees, conflicts, hasForkPoint } = plan;
  const { git } = plan.workspace;
  const { head, forkPoint } = git;
  journal.writeIntent({ movesHead: true });
  await applyBaseChanges(thread, journal, plan, { from: trees.work, to: trees.merged });
  // Commits that were made on a diverged HEAD hold changes that are not the thread's, so their work becomes uncommitted.
  const keepsCommits =
    head && forkPoint && !isDiverged(git) && (await countCommits(root, head, `^${tip}`, `^${forkPoint}`)) > 0;
  if (!keepsCommits) await setPosition(root, { head: tip, merging: null });
  else if (!hasForkPoint) {
    // A merge would keep the commits that the rewrite of the base dropped.
    const range = { head, forkPoint, onto: tip, scratch: getScratchDirectory(thread) };
    const replayed = await replay(root, range, await asUser(thread, signal)).catch((error: unknown) => {
      if (error instanceof ReplayConflictError) return tip;
      throw error;
    });
    await setPosition(root, { head: replayed, merging: null });
  } else {
    await setPosition(root, { head, merging: tip });
    // Where only the uncommitted work makes the two sides fit, the merge stays open for that work's commit.
    const committed = conflicts.length > 0 ? null : await mergeTrees(root, head, tip);
    if (committed?.conflicts.length === 0)
      await commitAsUser(root, committed.tree, `Merge branch '${base}'`, await asUser(thread, signal));
  }
  return tip;
}

function resolvePrompt({ cwd, record }: Thread, base: string, files: string[]): string {
  const rest = files.length > filesInPrompt ? [`- and ${files.length - filesInPrompt} more`] : [];
  return [
    `Resolve the conflicts with ${base} in these files${cwd === record.root ? "" : `, under ${record.root}`}:`,
    [...files.slice(0, filesInPrompt).map((path) => `- ${path}`), ...rest].join("\n"),
    `${base} is already merged into your folder. In each conflict, your side comes first and ${base}'s second. Edit the files so that they keep the intent of both, and remove every conflict marker. A file without markers is binary, or was deleted, renamed or made a folder on one side: decide what should stay, and leave no copy with "~" in its name. Do not run git; the merge is committed for you.`,
  ].join("\n\n");
}
