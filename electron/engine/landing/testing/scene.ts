import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "../../../../e2e/support/home.ts";
import type { useEngine } from "../../testing/harness.ts";
import { addBlankThread } from "../../threads/blank.ts";
import { ensureFolder } from "../../threads/workspace.ts";

type Harness = ReturnType<typeof useEngine>;

/** A checkout or a worktree, with shorthands for what is done in it. */
export function place(it: Harness, root: string) {
  const git = (...args: string[]) => it.git(root, ...args);
  const write = (files: Record<string, string>) => writeFiles(root, files);
  return {
    root,
    git,
    write,
    read: (path: string) => (existsSync(join(root, path)) ? readFileSync(join(root, path), "utf8") : null),
    commit(files: Record<string, string>, message = "Change") {
      write(files);
      git("add", "-f", "--", ...Object.keys(files));
      git("commit", "-qm", message);
    },
    script(path: string, body: string) {
      write({ [path]: `#!/bin/sh\n${body}\n` });
      chmodSync(join(root, path), 0o755);
    },
    log: (branch = "HEAD") => git("log", "--topo-order", "--format=%s", branch).split("\n"),
    /** HEAD, the index and the files. */
    state: () => [git("status", "--porcelain=2", "--branch", "--ignored", "-uall"), git("diff")],
  };
}

/** A thread with a worktree and no turn: most cases need files, not an agent. */
export async function addThread(it: Harness, projectId: string, baseBranch: string | null = "main") {
  const project = it.engine.projects.get(projectId);
  const baseCommit = it.git(project.root, "rev-list", "-1", "--ignore-missing", baseBranch ?? "HEAD", "--") || null;
  const added = addBlankThread(it.engine, project, { agent: "claude", inPlace: false, baseBranch, baseCommit }, 0);
  added.update({ spare: false, title: "Work" });
  await ensureFolder(added);
  const thread = added.id;
  const land = (options = {}) => it.api.landing.land({ thread, message: "Landed", ...options });
  return { ...place(it, added.record.root), thread, land };
}

export async function scene(it: Harness, files: Record<string, string> = { a: "a\n", b: "b\n" }) {
  const project = await it.addProject(files);
  return { project, user: place(it, project.root), work: await addThread(it, project.id) };
}
