import { realpath } from "node:fs/promises";
import { basename, isAbsolute, join } from "node:path";
import pLimit from "p-limit";
import { messageOf } from "#shared/errors.ts";
import type { Report } from "../agents/history.ts";
import type { Engine } from "../engine.ts";
import { inspectFolder, locate, saveProject } from "../projects/projects.ts";
import type { ProjectRecord } from "../store/projects.ts";
import { newId } from "../threads/blank.ts";

type Place = Awaited<ReturnType<typeof locate>>;

/**
 * The project of each folder. One that is gone or is no repository gets a project too, after the others, so that its
 * threads can be read. They can go on once it is relocated, or once it is a repository.
 */
export async function projectsFor(
  engine: Engine,
  folders: string[],
  report: Report,
): Promise<Map<string, ProjectRecord>> {
  const places = await pLimit(4).map(folders, async (folder) => ({ folder, ...(await examine(folder)) }));
  const projects = new Map<string, ProjectRecord>();
  for (const { folder, place, problem } of places.sort((a, b) => Number(!!a.problem) - Number(!!b.problem))) {
    if (problem) report(problem);
    const known = engine.projects.values().find(({ path }) => path === place.path);
    const name = basename(place.path) || place.path;
    projects.set(folder, known ?? saveProject(engine, { id: newId(engine.projects), name, trusted: false, ...place }));
  }
  return projects;
}

async function examine(folder: string): Promise<{ place: Place; problem?: string }> {
  try {
    if (!isAbsolute(folder)) throw new Error(`There is no folder at ${folder}.`);
    return { place: await locate(folder) };
  } catch (error) {
    const isPlain = (await inspectFolder(folder).catch(() => null)) === "plain";
    const path = isPlain ? await realpath(folder) : folder;
    const cause = isPlain ? `${folder} is not a git repository.` : messageOf(error);
    const remedy = isPlain ? 'run "git init" there' : "relocate the project";
    const problem = `${cause} Its threads can be read and searched. To continue them, ${remedy}.`;
    return { place: { path, root: path, commonDir: join(path, ".git") }, problem };
  }
}
