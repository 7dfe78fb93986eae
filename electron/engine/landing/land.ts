import type { Outcome, Strategy } from "#shared/landing.ts";
import { advance } from "../git/landing/base.ts";
import { commitAsUser, commitsPlans } from "../git/landing/staging.ts";
import { pathsBetween } from "../git/merge.ts";
import { treeOf } from "../git/objects.ts";
import { listBranches } from "../git/repository.ts";
import { branchTip } from "../git/worktrees/branches.ts";
import { requireDirectoryIdle } from "../operations/go-back.ts";
import { ensureThreadBranch } from "../operations/head.ts";
import { readHeadState } from "../operations/state.ts";
import { readProjectFile } from "../projects/project-file.ts";
import { findCheckResult, runCheck } from "../threads/check.ts";
import type { Thread } from "../threads/thread.ts";
import type { Committing } from "./commit.ts";
import { isSquashOnly, makeCommits } from "./commits.ts";
import { writeMessage } from "./message.ts";
import {
  makePlan,
  type Plan,
  requireBase,
  requireClearBase,
  requireCommittable,
  requireWithinSizeCap,
} from "./plan.ts";
import { transact, withLandingLock, withThread } from "./transaction.ts";
import { mergeBaseBranch } from "./update.ts";
import { asUser } from "./user.ts";
import { verifyLanding } from "./verify.ts";

// A landing plans, checks the merged result, makes its commits, verifies them and fast-forwards the base. The thread's
// branch ends at the same commit, so that a later landing starts from there.

interface LandOptions extends Committing {
  strategy: Strategy;
  check: boolean;
}

type Attempt = LandOptions & { signal: AbortSignal };

/** How often a landing starts again because the base moved, or a hook changed the work, after the check. */
const maxAttempts = 3;

class StalePlanError extends Error {}

export function land(thread: Thread, options: LandOptions): Promise<Outcome> {
  return withThread(thread, "land it", options.signal, (signal) =>
    withLandingLock(thread, signal, async () => {
      const command = options.check ? (await readProjectFile(thread.project)).check : undefined;
      for (let attempt = 1; ; attempt++) {
        try {
          return await attemptLanding(thread, { ...options, signal }, command);
        } catch (error) {
          if (!(error instanceof StalePlanError) || attempt === maxAttempts) throw error;
        }
      }
    }),
  );
}

async function attemptLanding(thread: Thread, options: Attempt, command: string | undefined): Promise<Outcome> {
  const { root, inPlace } = thread.record;
  const { signal } = options;
  await requireCommittable(thread);
  let plan = await makePlan(thread, signal);
  const branch = requireBase(thread, plan);
  requireWithinSizeCap(thread, plan);
  if (plan.conflicts.length > 0) return { kind: "conflict", branch, files: plan.conflicts };
  if (plan.trees.merged === plan.trees.tip) return { kind: "nothing", branch };
  if (inPlace) requireDirectoryIdle(thread);
  await requireClearBase(thread, branch, { from: plan.trees.tip, to: plan.trees.merged });
  const strategy = options.strategy !== "squash" && (await isSquashOnly(thread, plan)) ? "squash" : options.strategy;
  const { head } = plan.workspace.git;
  if (strategy !== "squash" && head && plan.tip && (await commitsPlans(root, head, plan.tip)))
    throw new Error("A commit of the thread's holds files under .zcode/plans/. Land by squash, which leaves them out.");
  if (command && !thread.project.trusted)
    throw new Error(
      "The project's check does not run until you trust the project. Trust it, or land without the check.",
    );

  const needsCheck = !!command && findCheckResult(thread, command, plan.trees.merged)?.status !== "done";
  // A merge commit would bring back the commits that a rewrite of the base dropped.
  const needsUpdate = needsCheck || inPlace || (strategy === "merge" && !plan.hasForkPoint);
  if (needsUpdate && (await mergeBaseBranch(thread, plan, signal))) plan = await makePlan(thread, signal);
  if (plan.conflicts.length > 0) return { kind: "conflict", branch, files: plan.conflicts };
  if (needsCheck) {
    const check = await runCheck(thread, signal);
    signal.throwIfAborted();
    if (check && check.status !== "done") return { kind: "check-failed", branch, check };
    const checked = plan.trees.merged;
    plan = await makePlan(thread, signal);
    if (plan.trees.merged !== checked || plan.conflicts.length > 0) {
      const cause = `${branch} or the thread's files changed each time that the check ran`;
      throw new StalePlanError(`Nothing was landed, because ${cause}. A check must not rewrite the work every time.`);
    }
  }
  if (inPlace) return landInPlace(thread, plan, branch, options);
  return landWorktree(thread, plan, branch, { ...options, strategy }, !!command);
}

async function landWorktree(
  thread: Thread,
  plan: Plan,
  branch: string,
  { strategy, message, signal }: Attempt,
  hasCheck: boolean,
): Promise<Outcome> {
  const { root } = thread.record;
  const { tip, trees, workspace } = plan;
  const user = await asUser(thread, signal);
  await ensureThreadBranch(thread);
  const git = { ...workspace.git, branch: thread.record.branch, isThreadBranch: true };
  const label = trees.work === trees.merged ? "Files changed while committing" : `Took in the changes of ${branch}`;
  const { landing } = await transact(
    thread,
    { kind: "land", label },
    { workspace: { ...workspace, git } },
    async (journal) => {
      journal.writeIntent({ movesHead: true });
      const { commit: to, hookEdits } = await makeCommits(thread, journal, plan, { strategy, message, user });
      // The rollback keeps what the hook wrote, and the next attempt checks that.
      if (hasCheck && (await treeOf(root, to)) !== trees.merged)
        throw new StalePlanError(
          "Nothing was landed, because a commit hook changed the work after each run of the check.",
        );
      const [checkout, paths] = await Promise.all([
        requireClearBase(thread, branch, { from: trees.tip, to }),
        pathsBetween(root, trees.tip, to),
        verifyLanding(thread, { branch, tip, to }, workspace, hookEdits),
      ]);
      if ((await branchTip(root, branch)) !== tip)
        throw new Error(`Nothing was changed, because ${branch} moved during the landing. Land again.`);
      signal.throwIfAborted();

      const step = { branch, checkout, from: tip, to, at: Date.now() };
      const completion = {
        git: { baseTip: to, forkPoint: to, baseline: to },
        landing: { branch, from: tip, to, paths },
      };
      journal.writeIntent({ advance: { ...step, completion } });
      await advance(thread.project.root, step, { hooks: true, env: thread.engine.env, signal });
      return completion;
    },
  );
  return { kind: "landed", branch, commit: landing!.to };
}

/** The base is the branch that is checked out, so one commit is the whole landing. */
async function landInPlace(thread: Thread, plan: Plan, branch: string, { message, signal }: Attempt): Promise<Outcome> {
  const { root } = thread.record;
  const { tip, trees, workspace } = plan;
  const text = message ?? (await writeMessage(thread, trees.tip, trees.merged, signal));
  const user = await asUser(thread, signal);
  await verifyLanding(thread, { branch, tip, to: trees.merged, isTree: true }, workspace);
  const { landing } = await transact(
    thread,
    { kind: "land", label: "Files changed while committing" },
    plan,
    async (journal) => {
      const current = await readHeadState(thread);
      if (current.head !== tip || current.branch !== branch)
        throw new Error(`Nothing was changed, because ${branch} moved during the landing. Land again.`);
      journal.writeIntent({});
      const to = await commitAsUser(root, trees.merged, text, user);
      return { landing: { branch, from: tip, to, paths: await pathsBetween(root, trees.tip, to) } };
    },
  );
  return { kind: "landed", branch, commit: landing!.to };
}

export async function setBase(thread: Thread, branch: string): Promise<void> {
  const { record, project } = thread;
  if (record.inPlace) throw new Error("A thread that works in place lands on the branch that is checked out.");
  if (!(await listBranches(project.root)).all.includes(branch)) throw new Error(`There is no branch "${branch}".`);
  if (branch === record.branch) throw new Error(`${branch} is the thread's own branch.`);
  thread.update({ baseBranch: branch });
  thread.engine.radar.refresh(thread);
}
