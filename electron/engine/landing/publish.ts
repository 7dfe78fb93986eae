import { describeOutcome, type PullRequest } from "#shared/landing.ts";
import { pushBranch, pushRemote } from "../git/landing/push.ts";
import type { Thread } from "../threads/thread.ts";
import { type Committing, commitWork } from "./commit.ts";
import { createPullRequest, findPullRequest } from "./github.ts";
import { writeMessage } from "./message.ts";
import { makePlan, type Plan, requireBase } from "./plan.ts";
import { withThread } from "./transaction.ts";
import { asUser } from "./user.ts";

interface Destination {
  remote: string;
  branch: string;
}

async function destinationOf({ record }: Thread, { workspace }: Plan): Promise<Destination> {
  const { branch } = workspace.git;
  if (!branch) throw new Error(`${record.root} is not on a branch, so there is nothing to push.`);
  const remote = await pushRemote(record.root, branch);
  if (remote) return { remote, branch };
  throw new Error("The repository has no remote to push to. Add one with `git remote add origin URL`.");
}

async function commitAndPush(
  thread: Thread,
  plan: Plan,
  options: Committing & { force: boolean },
): Promise<Destination> {
  const { remote } = await destinationOf(thread, plan);
  const outcome = await commitWork(thread, plan, options);
  // An update before the commit may have moved the thread to a branch of its own.
  const destination = { remote, branch: outcome.branch };
  if (outcome.kind === "conflict") throw new Error(describeOutcome(outcome));
  await pushBranch(thread.record.root, { ...destination, force: options.force }, await asUser(thread, options.signal));
  return destination;
}

export function push(thread: Thread, options: Committing & { force: boolean }): Promise<Destination> {
  return withThread(thread, "push", options.signal, async (signal) => {
    const plan = await makePlan(thread, signal);
    if (options.force && !plan.workspace.git.isThreadBranch)
      throw new Error("Skein force-pushes only a branch that it made for a thread.");
    return commitAndPush(thread, plan, { ...options, signal });
  });
}

export function openPullRequest(thread: Thread, options: Committing & { draft: boolean }): Promise<PullRequest> {
  const { draft } = options;
  return withThread(thread, "open a pull request", options.signal, async (signal) => {
    const plan = await makePlan(thread, signal);
    const base = requireBase(thread, plan);
    if (base === plan.workspace.git.branch)
      throw new Error(`This thread works on ${base} itself, so it has no branch to propose.`);
    await destinationOf(thread, plan);
    // Asking first shows a missing or signed-out gh before anything is committed or pushed.
    const state = (await findPullRequest(thread, signal))?.state;
    if (state === "open" || state === "draft") await commitAndPush(thread, plan, { ...options, signal, force: false });
    else {
      const message = options.message ?? (await writeMessage(thread, plan.trees.start, plan.trees.work, signal));
      await commitAndPush(thread, plan, { message, signal, force: false });
      await createPullRequest(thread, { base, message, draft }, signal);
    }
    const opened = await findPullRequest(thread, signal);
    if (!opened) throw new Error("gh opened the pull request, but cannot find it. Look for it on GitHub.");
    return opened;
  });
}
