import { oc, type } from "@orpc/contract";
import { z } from "zod";
import type { ProjectFile } from "../settings.ts";
import type { FolderKind, Project, ProjectStorage } from "../threads.ts";
import { actions, project } from "./schemas.ts";

const folder = z.object({ path: z.string().min(1) });

export const projects = {
  inspect: oc.input(folder).output(type<FolderKind>()),
  /** The project that holds this folder, if there is one. */
  find: oc.input(folder).output(type<Project | null>()),
  /** Returns the existing project if the folder was added before. `init` runs `git init` in a plain folder. */
  add: oc.input(folder.extend({ init: z.boolean().default(false) })).output(type<Project>()),
  /** Refused while the project has threads. The folder is not touched. */
  remove: oc.input(project),
  relocate: oc.input(project.extend(folder.shape)),
  trust: oc.input(project.extend({ trusted: z.boolean() })),
  /** The project's own scripts and agent settings, by path: what trusting it would let run. */
  trustFiles: oc.input(project).output(type<string[]>()),
  branches: oc.input(project).output(type<{ current: string | null; all: string[] }>()),
  /** The best matches for an `@` mention, in the thread's folder or else the project's. */
  files: oc.input(project.extend({ thread: z.string().optional(), query: z.string() })).output(type<string[]>()),
  readFile: oc.input(project).output(type<ProjectFile>()),
  /** Changes these keys of `skein.json` and keeps the rest of the file. An empty value removes a key. */
  writeFile: oc.input(
    project.extend({ changes: z.object({ setup: z.string(), check: z.string(), actions }).partial() }),
  ),
  storage: oc.input(project).output(type<ProjectStorage>()),
  /** Drops the checkpoints of turns and restores older than that. Each thread keeps its first and its latest. */
  prune: oc.input(project.extend({ olderThanDays: z.number().min(0) })).output(type<{ checkpoints: number }>()),
};
