import type { Outcome } from "#shared/landing.ts";
import { commitAsUser } from "../git/landing/staging.ts";
import { isDiverged } from "../operations/baseline.ts";
import { requireDirectoryIdle } from "../operations/go-back.ts";
import type { Thread } from "../threads/thread.ts";
import { writeMessage } from "./message.ts";
import { isUncommitted, makePlan, type Plan, requireCommittable, requireWithinSizeCap } from "./plan.ts";
import { transact, withThread } from "./transaction.ts";
import { mergeBaseBranch } from "./update.ts";
import { asUser } from "./user.ts";

export interface Committing {
  message?: string;
  signal?: AbortSignal;
}

export function commit(thread: Thread, { message, signal }: Committing): Promise<Outcome> {
  return withThread(thread, "commit", signal, async (signal) =>
    commitWork(thread, await makePlan(thread, signal), { message, signal }),
  );
}

export async function commitWork(thread: Thread, plan: Plan, { message, signal }: Committing): Promise<Outcome> {
  await requireCommittable(thread);
  requireWithinSizeCap(thread, plan);
  requireDirectoryIdle(thread);
  const { root, inPlace } = thread.record;
  const getBranch = (): string => plan.workspace.git.branch ?? "HEAD";
  // A commit of files that derive from another version of the base than HEAD does would revert the difference.
  const needsUpdate = isDiverged(plan.workspace.git);
  const conflicts = needsUpdate ? plan.conflicts : plan.unresolved;
  if (conflicts.length > 0) return { kind: "conflict", branch: plan.base ?? getBranch(), files: conflicts };
  if (needsUpdate && (await mergeBaseBranch(thread, plan, signal))) plan = await makePlan(thread, signal);

  const { trees, workspace } = plan;
  const tree = inPlace ? trees.merged : trees.work;
  if (inPlace ? tree === trees.head : !isUncommitted(plan)) return { kind: "nothing", branch: getBranch() };
  const text = message ?? (await writeMessage(thread, workspace.git.merging ? trees.start : trees.head, tree, signal));
  const user = await asUser(thread, signal);
  const { after } = await transact(
    thread,
    { kind: "commit", label: "Files changed while committing" },
    plan,
    async (journal) => {
      journal.writeIntent({});
      await commitAsUser(root, tree, text, user);
      return {};
    },
  );
  return { kind: "committed", branch: getBranch(), commit: after!.git!.head! };
}
