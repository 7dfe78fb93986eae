import { existsSync, statSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, join, relative, sep } from "node:path";
import { isOffered } from "#shared/agents.ts";
import type { FolderKind } from "#shared/threads.ts";
import type { Engine } from "../engine.ts";
import { findRepository, initRepository, listFiles } from "../git/repository.ts";
import { findIgnored } from "../git/snapshot/rules.ts";
import { deleteProject, type ProjectRecord, writeProject } from "../store/projects.ts";
import { newId } from "../threads/blank.ts";
import { deleteSpare } from "../threads/delete.ts";
import { listThreads } from "../threads/thread.ts";
import { projectFileName } from "./project-file.ts";

export function findProject(engine: Engine, id: string): ProjectRecord {
  const project = engine.projects.get(id);
  if (!project) throw new Error(`There is no project "${id}".`);
  return project;
}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

/** A folder that the repository around it ignores whole. No checkpoint or worktree would hold any of its files. */
async function isLeftOut(root: string, path: string): Promise<boolean> {
  if (path === root || (await listFiles(path)).length > 0) return false;
  return (await findIgnored(path, ["any-file"])).size > 0;
}

export async function inspectFolder(path: string): Promise<FolderKind> {
  if (!isFolder(path)) return "missing";
  const repository = await findRepository(path);
  if (!repository || (await isLeftOut(repository.root, await realpath(path)))) return "plain";
  return repository.root === (await realpath(homedir()).catch(() => null)) ? "home-repository" : "repository";
}

/** The innermost project around the folder. A thread's worktree counts as its project. */
export async function projectAround(engine: Engine, folder: string): Promise<ProjectRecord | null> {
  const repository = isFolder(folder) ? await findRepository(folder) : null;
  if (!repository) return null;
  const thread = listThreads(engine).find(({ record }) => !record.inPlace && record.root === repository.root);
  if (thread) return thread.project;
  const path = await realpath(folder);
  const around = [...engine.projects.values()].filter(
    (project) => project.root === repository.root && relative(project.path, path).split(sep)[0] !== "..",
  );
  return around.sort((a, b) => b.path.length - a.path.length)[0] ?? null;
}

export async function locate(folder: string): Promise<Pick<ProjectRecord, "path" | "root" | "commonDir">> {
  if (!isFolder(folder)) throw new Error(`There is no folder at ${folder}.`);
  const [path, repository] = await Promise.all([realpath(folder), findRepository(folder)]);
  if (!repository)
    throw new Error(`${path} is not in a git repository. Run "git init" there, or choose another folder.`);
  if (await isLeftOut(repository.root, path))
    throw new Error(
      `The repository at ${repository.root} ignores ${path}. Run "git init" there, or choose another folder.`,
    );
  return { path, ...repository };
}

export async function addProject(engine: Engine, folder: string, init: boolean): Promise<ProjectRecord> {
  if (init && (await inspectFolder(folder)) === "plain") await initRepository(folder);
  const place = await locate(folder);
  const known = engine.projects.values().find(({ path }) => path === place.path);
  return (
    known ?? saveProject(engine, { id: newId(engine.projects), name: basename(place.path), trusted: false, ...place })
  );
}

export function saveProject(engine: Engine, project: ProjectRecord): ProjectRecord {
  writeProject(engine.db, project);
  engine.projects.set(project.id, project);
  announceProjects(engine);
  return project;
}

export async function removeProject(engine: Engine, { id, name }: ProjectRecord): Promise<void> {
  if (listThreads(engine, id).length > 0) throw new Error(`${name} still has threads. Delete them first.`);
  for (const thread of engine.threads.values()) if (thread.record.projectId === id) await deleteSpare(thread);
  deleteProject(engine.db, id);
  engine.projects.delete(id);
  announceProjects(engine);
}

export function trustFiles(engine: Engine, project: ProjectRecord): string[] {
  const agents = engine.agents.definitions.filter(({ id }) => {
    const status = engine.agents.lastStatus(id);
    return !status || isOffered(status);
  });
  const names = new Set([projectFileName, ...agents.flatMap((agent) => agent.trustFiles)]);
  const paths = [...new Set([project.path, project.root])].flatMap((folder) =>
    [...names].map((name) => join(folder, name)),
  );
  return paths.filter((path) => existsSync(path)).map((path) => relative(project.path, path));
}

function announceProjects(engine: Engine): void {
  engine.overview.emit({ type: "projects", projects: [...engine.projects.values()] });
}
