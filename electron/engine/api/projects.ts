import { listBranches } from "../git/repository.ts";
import { matchFiles } from "../projects/mentions.ts";
import { readProjectFile, writeProjectFile } from "../projects/project-file.ts";
import {
  addProject,
  inspectFolder,
  projectAround,
  removeProject,
  saveProject,
  trustFiles,
} from "../projects/projects.ts";
import { relocateProject } from "../projects/relocate.ts";
import { measureStorage, prune } from "../projects/storage.ts";
import { addTrustNotice } from "../threads/permission-notices.ts";
import { disconnect } from "../threads/session.ts";
import { findThread } from "../threads/thread.ts";
import { api as root, onProject } from "./base.ts";

const api = root.projects;

export const projects = {
  inspect: api.inspect.handler(({ input }) => inspectFolder(input.path)),
  find: api.find.handler(({ context, input }) => projectAround(context.engine, input.path)),
  add: api.add.handler(({ context, input }) => addProject(context.engine, input.path, input.init)),
  remove: api.remove.handler(onProject((engine, project) => removeProject(engine, project))),
  relocate: api.relocate.handler(onProject((engine, project, { path }) => relocateProject(engine, project, path))),
  trust: api.trust.handler(
    onProject(async (engine, project, { trusted }, { getCaller }) => {
      const caller = await getCaller();
      if (trusted === project.trusted) return;
      saveProject(engine, { ...project, trusted });
      for (const thread of engine.threads.values().filter((other) => other.project.id === project.id)) {
        // Sessions take trust as they open. One in mid-turn is replaced before the next.
        if (!thread.turn) void disconnect(thread);
        if (!thread.isArchived && (thread.turn || thread.record.lastOutcome)) addTrustNotice(thread, caller, trusted);
      }
    }),
  ),
  trustFiles: api.trustFiles.handler(onProject((engine, project) => trustFiles(engine, project))),
  branches: api.branches.handler(onProject((_, project) => listBranches(project.root))),
  files: api.files.handler(
    onProject((engine, project, { thread, query }) =>
      matchFiles(thread ? findThread(engine, thread).cwd : project.path, query),
    ),
  ),
  readFile: api.readFile.handler(onProject((_, project) => readProjectFile(project))),
  writeFile: api.writeFile.handler(onProject((_, project, { changes }) => writeProjectFile(project, changes))),
  storage: api.storage.handler(onProject((engine, project) => measureStorage(engine, project))),
  prune: api.prune.handler(
    onProject(async (engine, project, { olderThanDays }) => ({
      checkpoints: await prune(engine, project, olderThanDays),
    })),
  ),
};
