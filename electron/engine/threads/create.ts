import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { isAbsolute, posix, relative, sep } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { ThreadOptions } from "#shared/threads.ts";
import type { Prompt } from "#shared/timeline.ts";
import type { Engine } from "../engine.ts";
import { currentBranch, listBranches, resolveCommit } from "../git/repository.ts";
import { findIgnored } from "../git/snapshot/rules.ts";
import { settleIndex } from "../git/worktrees.ts";
import { findProject } from "../projects/projects.ts";
import type { ProjectRecord } from "../store/projects.ts";
import { addBlankThread, freePort, type Start } from "./blank.ts";
import { deleteSpare } from "./delete.ts";
import { requireImageSupport } from "./image-support.ts";
import { send } from "./messages.ts";
import { changeOptions } from "./options.ts";
import { disconnect } from "./session.ts";
import type { Thread } from "./thread.ts";
import { toTitle } from "./title.ts";
import { sessionOf } from "./turn.ts";
import { checkOut, checkpointsOf } from "./workspace.ts";

interface Place {
  project: string;
  base?: string;
  inPlace: boolean;
}

/** Checks out a worktree and starts the agent while the first prompt is being typed. */
export async function prepareThread(engine: Engine, place: Place & { agent: string }): Promise<void> {
  const project = findProject(engine, place.project);
  const [base, port] = await Promise.all([resolveBase(project, place), freePort(engine)]);
  const start = { ...base, agent: engine.agents.definition(place.agent).id };
  const spare = findSpare(engine, project, start) ?? addBlankThread(engine, project, start, port);
  for (const other of engine.threads.values()) {
    if (other.record.spare && other !== spare && !other.isLocked) deleteSpare(other).catch(engine.report);
  }
  await Promise.all([checkOut(spare), engine.agents.requireReady(place.agent, null)]);
  const isThere = (): boolean => !spare.isLocked && engine.threads.has(spare.id);
  const isUnclaimed = (): boolean => isThere() && spare.record.spare && !spare.record.inPlace;
  if (isThere()) await Promise.all([wake(spare), settleIndex(spare.record.root, isUnclaimed)]);
}

export async function wake(thread: Thread): Promise<void> {
  await Promise.all([sessionOf(thread), checkpointsOf(thread).warm()]);
}

/** A thread for each entrant, all from one commit; several make a race. None starts unless all can. */
export async function createThreads(
  engine: Engine,
  place: Place,
  prompt: Prompt,
  entrants: ({ agent: string } & Partial<ThreadOptions>)[],
): Promise<Thread[]> {
  const project = findProject(engine, place.project);
  const [base, ports] = await Promise.all([
    resolveBase(project, place),
    Promise.all(entrants.map(() => freePort(engine))),
    place.inPlace && requireDataOutside(engine, project),
    ...entrants.map(({ agent, model }) => engine.agents.requireReady(agent, model ?? null)),
  ]);
  const threads = entrants.map(({ agent, ...options }, index) => {
    const start = { ...base, agent };
    const thread =
      (index === 0 && findSpare(engine, project, start)) || addBlankThread(engine, project, start, ports[index]!);
    changeOptions(thread, { model: null, effort: null, mode: engine.settings.defaultMode, ...options });
    requireImageSupport(thread, prompt);
    return thread;
  });
  const title = toTitle(engine.secrets.remove(prompt.text)) || "Image";
  const race = threads.length > 1 ? threads[0]?.id : undefined;
  for (const thread of threads) thread.update({ spare: false, title, race, updatedAt: Date.now() });
  await Promise.all(threads.map((thread) => send(thread, prompt)));
  return threads;
}

/** Otherwise checkpoints would hold Skein's own database, and a restore would write over it. */
async function requireDataOutside({ home }: Engine, { root }: ProjectRecord): Promise<void> {
  const route = relative(root, await realpath(home.root));
  const parts = route.split(sep);
  if (isAbsolute(route) || parts[0] === "..") return;
  if ((await findIgnored(root, [posix.join(...parts, "any-file")])).size > 0) return;
  throw new Error(
    `Skein's data folder, ${home.root}, is inside this checkout. To work in place, add it to .gitignore or name another in SKEIN_HOME.`,
  );
}

async function resolveBase(project: ProjectRecord, { base, inPlace }: Place): Promise<Omit<Start, "agent">> {
  if (!existsSync(project.path))
    throw new Error(`The project is no longer at ${project.path}. Relocate it to carry on.`);
  if (inPlace && base) throw new Error("A thread that works in place stays on the branch that is checked out.");
  if (base === undefined) {
    const [baseBranch, baseCommit] = await Promise.all([
      currentBranch(project.root),
      resolveCommit(project.root, "HEAD"),
    ]);
    return { inPlace, baseBranch, baseCommit };
  }
  const [branches, baseCommit] = await Promise.all([listBranches(project.root), resolveCommit(project.root, base)]);
  if (!baseCommit && base !== branches.current) throw new Error(`There is no branch or commit "${base}".`);
  return { inPlace, baseBranch: branches.all.includes(base) ? base : null, baseCommit };
}

/** The worktree is the slow part, so a spare serves whichever agent is chosen in the end. */
function findSpare(engine: Engine, project: ProjectRecord, { agent, ...start }: Start): Thread | undefined {
  const spare = engine.threads.values().find(({ record, isLocked }) => {
    const { inPlace, baseBranch, baseCommit } = record;
    const fits = record.projectId === project.id && isDeepStrictEqual({ inPlace, baseBranch, baseCommit }, start);
    return record.spare && !isLocked && fits;
  });
  if (spare && spare.record.agent !== agent) {
    void disconnect(spare);
    spare.resetSession();
    spare.update({ agent, memory: { resume: null, digestFrom: null } });
  }
  return spare;
}
