import { Bot, Folder, History, type LucideIcon, Settings2 } from "lucide-react";
import type { ReactNode } from "react";
import { ImportSettings } from "../history/Import.tsx";
import { useOverview } from "../state/overview.ts";
import { Boundary } from "../ui/Boundary.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { AgentList } from "./AgentList.tsx";
import { General } from "./General.tsx";
import { ProjectSettings } from "./ProjectSettings.tsx";
import { closeSettings, openSettings, useSettingsPage } from "./store.ts";

interface PageLinkProps {
  icon: LucideIcon;
  label: string;
  current: boolean;
  onClick(): void;
}

function PageLink({ icon: Icon, label, current, onClick }: PageLinkProps): ReactNode {
  return (
    <button
      type="button"
      aria-current={current}
      onClick={onClick}
      className="flex h-7.5 shrink-0 items-center gap-2 rounded-md px-2 font-medium text-muted hover:bg-hover aria-current:bg-active aria-current:text-ink"
    >
      <Icon />
      <span className="truncate">{label}</span>
    </button>
  );
}

/** Mounted once. It shows from `openSettings` until it is closed. */
export function SettingsDialog(): ReactNode {
  const { section, projectId } = useSettingsPage();
  const projects = useOverview((overview) => overview.projects);
  if (!section) return null;
  const project = section === "project" ? (projects.find(({ id }) => id === projectId) ?? projects[0]) : undefined;
  const agents = section === "agents";
  const history = section === "history";
  return (
    <Dialog title="Settings" size="lg" onClose={closeSettings}>
      <nav aria-label="Settings" className="flex w-44 shrink-0 flex-col gap-0.5 overflow-y-auto border-r bg-panel p-2">
        <PageLink
          icon={Settings2}
          label="General"
          current={!agents && !history && !project}
          onClick={() => openSettings()}
        />
        <PageLink icon={Bot} label="Agents" current={agents} onClick={() => openSettings("agents")} />
        <PageLink icon={History} label="History" current={history} onClick={() => openSettings("history")} />
        {projects.length > 0 && <h3 className="popup-label mt-2">Projects</h3>}
        {projects.map(({ id, name }) => (
          <PageLink
            key={id}
            icon={Folder}
            label={name}
            current={id === project?.id}
            onClick={() => openSettings("project", id)}
          />
        ))}
      </nav>
      <div key={project?.id ?? section} className="flex min-w-0 flex-1 flex-col gap-5 overflow-y-auto px-6 py-5">
        <Boundary>
          {project ? (
            <ProjectSettings project={project} />
          ) : agents ? (
            <AgentList />
          ) : history ? (
            <ImportSettings />
          ) : (
            <General />
          )}
        </Boundary>
      </div>
    </Dialog>
  );
}
