import { existsSync } from "node:fs";
import type { Engine } from "../engine.ts";
import { resolveCommit } from "../git/repository.ts";
import { repairWorktrees } from "../git/worktrees.ts";
import type { ProjectRecord } from "../store/projects.ts";
import { lastTurn } from "../store/turns.ts";
import { moveThread } from "../threads/archive.ts";
import { releaseThread } from "../threads/session.ts";
import { listThreads } from "../threads/thread.ts";
import { announceView } from "../threads/view.ts";
import { checkpointsOf } from "../threads/workspace.ts";
import { locate, saveProject } from "./projects.ts";

/** Follows a repository that the user moved. */
export async function relocateProject(engine: Engine, project: ProjectRecord, folder: string): Promise<void> {
  if (existsSync(project.commonDir)) throw new Error(`The repository is still at ${project.root}.`);
  const place = await locate(folder);
  const threads = listThreads(engine, project.id);
  if (threads.some((thread) => thread.turn)) throw new Error("A turn is running in this project. Stop it first.");
  const snapshot = threads
    .values()
    // An archive brings its own commits, so it opens in a fresh clone.
    .filter(({ isArchived }) => !isArchived)
    .map((thread) => lastTurn(engine.db, thread.id)?.after)
    .find(Boolean);
  if (snapshot && !(await resolveCommit(place.root, snapshot))) {
    throw new Error(`${place.root} is another repository: it does not hold this project's checkpoints.`);
  }
  for (const thread of threads) {
    await Promise.all([releaseThread(thread), checkpointsOf(thread).close()]);
    engine.checkpoints.delete(thread.record.root);
  }
  const worktrees = threads.flatMap(({ record }) => (!record.inPlace && existsSync(record.root) ? [record.root] : []));
  await repairWorktrees(place.root, worktrees);
  saveProject(engine, { ...project, ...place });
  for (const thread of threads) {
    if (thread.record.inPlace) moveThread(thread, place.root);
    else announceView(thread);
  }
}
