import { clsx } from "clsx";
import { ChevronRight, Ellipsis, FolderOpen, FolderX, Plus, Settings } from "lucide-react";
import type { ReactNode } from "react";
import type { Project } from "#shared/threads.ts";
import { api, perform } from "../api/client.ts";
import { openSettings } from "../settings/store.ts";
import { openNewThread } from "../state/navigation.ts";
import { IconButton } from "../ui/Button.tsx";
import { Menu, MenuItem, MenuSeparator } from "../ui/Menu.tsx";

interface ProjectRowProps {
  project: Project;
  open: boolean;
  needsUser: number;
  onToggle(): void;
}

export function ProjectRow({ project, open, needsUser, onToggle }: ProjectRowProps): ReactNode {
  return (
    <div className="flex items-center pt-2.5 pr-1 pb-0.5">
      <button
        type="button"
        aria-expanded={open}
        title={project.path}
        onClick={onToggle}
        className="flex h-7 min-w-0 flex-1 items-center gap-1.5 rounded-md pl-2 text-sm font-semibold text-muted hover:text-ink"
      >
        <ChevronRight className={clsx("text-faint", open && "rotate-90")} />
        <span className="truncate">{project.name}</span>
        {!open && needsUser > 0 && (
          <span className="shrink-0 rounded-full bg-warning/12 px-1.5 text-xs font-medium text-warning">
            {needsUser} for you
          </span>
        )}
      </button>
      <Menu trigger={<IconButton size="sm" label="Project menu" icon={Ellipsis} />}>
        <MenuItem icon={Settings} onClick={() => openSettings("project", project.id)}>
          Project settings
        </MenuItem>
        <MenuItem icon={FolderOpen} onClick={() => window.desktop.revealPath(project.path)}>
          Show folder
        </MenuItem>
        <MenuSeparator />
        <MenuItem icon={FolderX} onClick={() => perform(() => api.projects.remove({ project: project.id }))}>
          Remove from Skein
        </MenuItem>
      </Menu>
      <IconButton
        size="sm"
        label={`New thread in ${project.name}`}
        icon={Plus}
        onClick={() => openNewThread(project.id)}
      />
    </div>
  );
}
