import type { LandingPreview, Outcome, UndoMethod } from "#shared/landing.ts";
import { advance } from "../git/landing/base.ts";
import { contains } from "../git/landing/position.ts";
import { commitTreeAsUser } from "../git/landing/staging.ts";
import { mergeWithBase } from "../git/merge.ts";
import { treeOf } from "../git/objects.ts";
import { git, gitList } from "../git/runner.ts";
import { branchTip } from "../git/worktrees/branches.ts";
import { filterExisting, toBaseline } from "../operations/baseline.ts";
import { requireDirectoryIdle } from "../operations/go-back.ts";
import { findLastLanding, subtractLanding } from "../operations/landed.ts";
import { observeWorkspace } from "../operations/state.ts";
import type { Landing } from "../store/schemas/operations.ts";
import type { Thread } from "../threads/thread.ts";
import { requireClearBase, requireCommittable } from "./plan.ts";
import { transact, withLandingLock, withThread } from "./transaction.ts";
import { asUser } from "./user.ts";

/** How `landing` can be taken off its branch, whose commit is `tip`. Null if the branch no longer has it. */
async function selectUndoMethod(thread: Thread, landing: Landing, tip: string | null): Promise<UndoMethod | null> {
  const { root, branch: threadBranch } = thread.record;
  const { branch, from, to } = landing;
  if (!tip || !(await filterExisting(root, [to])).has(to) || !(await contains(root, tip, to))) return null;
  if (tip !== to || !from) return "revert";
  // A remote-tracking ref shows that it was pushed. Another branch or a tag shows that something is built on it.
  const namespaces = ["refs/heads", "refs/remotes", "refs/tags"];
  const refs = await gitList(root, ["for-each-ref", "--format=%(refname)", `--contains=${to}`, ...namespaces]);
  return refs.every((ref) => ref === `refs/heads/${branch}` || ref === `refs/heads/${threadBranch}`)
    ? "reset"
    : "revert";
}

export async function describeLastLanding(thread: Thread): Promise<LandingPreview["lastLanding"]> {
  const landing = findLastLanding(thread)?.landing;
  if (!landing) return null;
  const undoMethod = await selectUndoMethod(thread, landing, await branchTip(thread.record.root, landing.branch));
  return undoMethod && { branch: landing.branch, commit: landing.to, undoMethod };
}

/** Takes the thread's last landing off the base. The thread's files stay, so its work can be landed again. */
export function undoLanding(thread: Thread, signal?: AbortSignal): Promise<Outcome> {
  return withThread(thread, "undo its landing", signal, (signal) =>
    withLandingLock(thread, signal, () => takeOffBase(thread, signal)),
  );
}

async function takeOffBase(thread: Thread, signal: AbortSignal): Promise<Outcome> {
  const { root, inPlace } = thread.record;
  const operation = findLastLanding(thread);
  if (!operation) throw new Error(`Thread ${thread.id} has no landing to undo.`);
  const { landing } = operation;
  const { branch } = landing;
  const tip = await branchTip(root, branch);
  const method = await selectUndoMethod(thread, landing, tip);
  if (!method || !tip)
    throw new Error(`${branch} no longer has the landing ${landing.to.slice(0, 7)}: it was amended, rebased or reset.`);
  if (inPlace) {
    requireDirectoryIdle(thread);
    await requireCommittable(thread);
  }

  let to = landing.from!;
  if (method === "revert") {
    const { tree, conflicts } = await mergeWithBase(root, { base: landing.to, ours: tip, theirs: landing.from });
    if (conflicts.length > 0) return { kind: "conflict", branch, files: conflicts };
    const message = await writeRevertMessage(root, landing);
    const isAlreadyReverted = tree === (await treeOf(root, tip));
    to = isAlreadyReverted
      ? tip
      : await commitTreeAsUser(root, { tree, parent: tip, message }, await asUser(thread, signal));
  }
  const checkout = await requireClearBase(thread, branch, { from: tip, to });
  const workspace = await observeWorkspace(thread);
  let relation = await subtractLanding(root, workspace.git, landing, method);
  if (inPlace) {
    const forkPoint = workspace.git.branch === branch ? to : workspace.git.head;
    relation = {
      ...relation,
      forkPoint,
      baseline: await toBaseline(root, await treeOf(root, relation.baseline), forkPoint),
    };
  }
  const { forkPoint, baseline, delegatedMerge } = relation;

  await transact(
    thread,
    { kind: "undo-landing", label: `Undid the landing on ${branch}` },
    { workspace },
    async (journal) => {
      const step = { branch, checkout, from: tip, to, isBackward: method === "reset", at: Date.now() };
      const undoneLanding = { operationId: operation.id, method };
      const completion = { git: { baseTip: to, forkPoint, baseline, delegatedMerge }, undoneLanding };
      journal.writeIntent({ advance: { ...step, completion } });
      await advance(thread.project.root, step, { hooks: true, env: thread.engine.env, signal });
      return completion;
    },
  );
  return { kind: "undone", branch, commit: method === "revert" ? to : null, method };
}

async function writeRevertMessage(root: string, { from, to }: Landing): Promise<string> {
  const [subject, count] = await Promise.all([
    git(root, ["log", "-1", "--no-show-signature", "--format=%s", to, "--"]),
    git(root, ["rev-list", "--count", "--first-parent", to, ...(from ? [`^${from}`] : []), "--"]),
  ]);
  return `Revert "${subject}"\n\nThis reverts ${count === "1" ? `commit ${to}` : `commits ${from}..${to}`}.\n`;
}
