import type { LandingPreview } from "#shared/landing.ts";
import { changedFiles } from "../git/diff.ts";
import { countCommits } from "../git/landing/position.ts";
import { countUnpushed, pushRemote } from "../git/landing/push.ts";
import { readProjectFile } from "../projects/project-file.ts";
import { findCheckResult } from "../threads/check.ts";
import type { Thread } from "../threads/thread.ts";
import { isSquashOnly } from "./commits.ts";
import { inspectBase, isUncommitted, makePlan, requireBase, requireCommittable, requireWithinSizeCap } from "./plan.ts";
import { describeLastLanding } from "./undo.ts";

export async function previewLanding(thread: Thread): Promise<LandingPreview> {
  const plan = await makePlan(thread);
  const { root } = thread.record;
  const { base, tip, trees, conflicts, excludedPaths } = plan;
  const { head, branch, forkPoint } = plan.workspace.git;
  let check: LandingPreview["check"] = null;
  const listBlockingPaths = async (): Promise<string[]> => {
    const { check: command } = await readProjectFile(thread.project);
    if (command)
      check = { command, trusted: thread.project.trusted, result: findCheckResult(thread, command, trees.merged) };
    await requireCommittable(thread);
    requireWithinSizeCap(thread, plan);
    return (await inspectBase(thread, requireBase(thread, plan), { from: trees.tip, to: trees.merged })).files;
  };
  const remote = branch && (await pushRemote(root, branch));
  const [from, to] = tip && conflicts.length === 0 ? [trees.tip, trees.merged] : [trees.start, trees.work];
  const [obstacles, files, commits, behind, unpushed, lastLanding, squashOnly] = await Promise.all([
    listBlockingPaths().then(
      (inTheWay) => ({ inTheWay, problem: null }),
      (error: Error) => ({ inTheWay: [], problem: error.message }),
    ),
    changedFiles(root, from, to),
    head && forkPoint && tip ? countCommits(root, "--no-merges", head, `^${tip}`, `^${forkPoint}`) : 0,
    tip ? countCommits(root, tip, ...(forkPoint ? [`^${forkPoint}`] : [])) : 0,
    remote && branch ? countUnpushed(root, remote, branch) : null,
    describeLastLanding(thread),
    isSquashOnly(thread, plan),
  ]);
  const hasUncommitted = isUncommitted(plan);
  const landing = { check, lastLanding, excludedPaths, squashOnly };
  return { base, ...obstacles, files, conflicts, commits, behind, hasUncommitted, remote, unpushed, ...landing };
}
