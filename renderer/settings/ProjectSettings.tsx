import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { ProjectFile } from "#shared/settings.ts";
import type { Project } from "#shared/threads.ts";
import { api, orpc, perform } from "../api/client.ts";
import { plural } from "../format.ts";
import { useOverview } from "../state/overview.ts";
import { Button } from "../ui/Button.tsx";
import { Callout, ErrorNote } from "../ui/Feedback.tsx";
import { Textarea } from "../ui/Input.tsx";
import { Switch } from "../ui/Switch.tsx";
import { Actions } from "./Actions.tsx";
import { Group, Row } from "./layout.tsx";
import { useSaveProjectFile } from "./project-file.ts";
import { Storage } from "./Storage.tsx";

function Trust({ project: { id: project, trusted } }: { project: Project }): ReactNode {
  const files = useQuery(orpc.projects.trustFiles.queryOptions({ input: { project } }));
  const trust = (next: boolean): void => perform(() => api.projects.trust({ project, trusted: next }));
  return (
    <Row
      title="Trust this project"
      help="Lets its own scripts, hooks, MCP servers and agent settings take effect. They can run any command on your computer."
      control={<Switch label="Trust this project" checked={trusted} onChange={trust} />}
    >
      <ErrorNote error={files.error} />
      {files.data && files.data.length > 0 && (
        <ul aria-label="Files that need trust" className="flex flex-wrap gap-1.5">
          {files.data.map((path) => (
            <li key={path} className="rounded-md bg-active px-1.5 py-0.5 font-mono text-xs">
              {path}
            </li>
          ))}
        </ul>
      )}
    </Row>
  );
}

interface ScriptProps {
  project: Project;
  name: "setup" | "check";
  file: ProjectFile;
  title: string;
  help: string;
  placeholder: string;
}

/** One command of `skein.json`. Leaving the field saves it, so that closing the settings loses nothing. */
function Script({ project, name, file, title, help, placeholder }: ScriptProps): ReactNode {
  const [draft, setDraft] = useState<string>();
  const saved = file[name] ?? "";
  const save = useSaveProjectFile(project.id);
  const changed = draft !== undefined && draft.trim() !== saved;
  return (
    <Row title={title} help={help}>
      <Textarea
        aria-label={title}
        value={draft ?? saved}
        placeholder={placeholder}
        spellCheck={false}
        onChange={(event) => setDraft(event.target.value)}
        onBlur={() => changed && save.mutate({ [name]: draft.trim() })}
        className="font-mono text-sm"
      />
      {save.isSuccess && !changed && <output className="-mt-1 text-sm text-muted">Saved in skein.json.</output>}
      {saved && !project.trusted && <Callout tone="warning">This does not run until you trust the project.</Callout>}
    </Row>
  );
}

function Scripts({ project }: { project: Project }): ReactNode {
  const file = useQuery(orpc.projects.readFile.queryOptions({ input: { project: project.id }, gcTime: 0 }));
  if (file.error) {
    const retry = (
      <Button size="sm" onClick={() => file.refetch()}>
        Read again
      </Button>
    );
    return (
      <Row title="Scripts and actions" help="Skein leaves skein.json as it is until you have mended it.">
        <Callout tone="error" action={retry}>
          {file.error.message}
        </Callout>
      </Row>
    );
  }
  return (
    file.data && (
      <>
        <Script
          project={project}
          file={file.data}
          name="setup"
          title="Set-up script"
          help="Runs in each new worktree before the first turn. SKEIN_PORT holds a free port for the thread."
          placeholder="npm install"
        />
        <Script
          project={project}
          file={file.data}
          name="check"
          title="Check command"
          help="Tells by its exit code whether a thread's work is sound. It judges races, and threads before they land."
          placeholder="npm test"
        />
        <Actions project={project} saved={file.data.actions ?? []} />
      </>
    )
  );
}

function Removal({ project }: { project: Project }): ReactNode {
  const threads = useOverview(
    (overview) => [...overview.threads.values()].filter(({ projectId }) => projectId === project.id).length,
  );
  const remove = (): void => perform(() => api.projects.remove({ project: project.id }));
  return (
    <Row
      title="Remove from Skein"
      help={
        threads > 0 ? `Delete its ${plural(threads, "thread")} first.` : "The folder and its files stay as they are."
      }
      control={
        <Button disabled={threads > 0} onClick={remove}>
          Remove project
        </Button>
      }
    />
  );
}

export function ProjectSettings({ project }: { project: Project }): ReactNode {
  return (
    <>
      <Group title="Scripts">
        <Trust project={project} />
        <Scripts project={project} />
      </Group>
      <Storage project={project.id} />
      <Group title="Project">
        <Row
          title="Folder"
          help={project.path}
          control={<Button onClick={() => window.desktop.revealPath(project.path)}>Show folder</Button>}
        />
        <Removal project={project} />
      </Group>
    </>
  );
}
