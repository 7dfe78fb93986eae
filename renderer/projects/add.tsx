import type { ReactNode } from "react";
import type { Project } from "#shared/threads.ts";
import { api, perform } from "../api/client.ts";
import { openNewThread } from "../state/navigation.ts";
import { ActionDialog } from "../ui/ActionDialog.tsx";
import { showDialog } from "../ui/dialogs.tsx";
import { NameList } from "../ui/NameList.tsx";

interface TrustDialogProps {
  project: Project;
  files: string[];
  onTrusted?(): void;
}

export function TrustDialog({ project, files, onTrusted }: TrustDialogProps): ReactNode {
  return (
    <ActionDialog
      title={`Trust ${project.name}?`}
      description="This project has scripts or agent settings of its own, which can run any command on your computer. Until you trust it, threads work without them."
      cancel="Not now"
      confirm="Trust project"
      action={() => api.projects.trust({ project: project.id, trusted: true })}
      onDone={onTrusted}
    >
      <NameList title="What would take effect" entries={files} />
    </ActionDialog>
  );
}

export function showTrustDialog(project: Project, onTrusted?: () => void): void {
  perform(async () => {
    const files = await api.projects.trustFiles({ project: project.id });
    showDialog(<TrustDialog project={project} files={files} onTrusted={onTrusted} />);
  });
}

async function enterProject(project: Project): Promise<void> {
  openNewThread(project.id);
  const files = project.trusted ? [] : await api.projects.trustFiles({ project: project.id });
  if (files.length > 0) showDialog(<TrustDialog project={project} files={files} />);
}

const questions = {
  plain: {
    title: "This folder is not a git repository",
    confirm: "Run git init",
    why: "Skein keeps each thread's worktree and checkpoints in git. It can make a repository here, which changes none of your files.",
  },
  "home-repository": {
    title: "This repository is your home folder",
    confirm: "Add anyway",
    why: "Checkpoints would read everything in your home folder that git does not ignore, private files included. A repository of the project's own is the better choice.",
  },
};

/** Opens the folder's project, adding it first if need be. */
export async function openFolder(path: string): Promise<void> {
  const known = await api.projects.find({ path });
  if (known?.path === path) return openNewThread(known.id);
  const kind = await api.projects.inspect({ path });
  // For a missing folder, the engine's refusal says what is wrong.
  if (kind === "repository" || kind === "missing") return enterProject(await api.projects.add({ path }));

  const { why, ...wording } = questions[kind];
  let added: Project;
  showDialog(
    <ActionDialog
      {...wording}
      description={why}
      action={async () => (added = await api.projects.add({ path, init: kind === "plain" }))}
      onDone={() => perform(() => enterProject(added))}
    >
      <p className="rounded-lg border bg-panel px-2.5 py-1.5 font-mono text-sm wrap-anywhere">{path}</p>
    </ActionDialog>,
  );
}

/** Lets the user pick a folder, and makes the request with it unless they cancel. */
export function withPickedFolder(request: (path: string) => Promise<unknown>): void {
  perform(async () => {
    const path = await window.desktop.pickFolder();
    if (path) await request(path);
  });
}
