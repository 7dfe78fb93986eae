import { clsx } from "clsx";
import { Code, Play, Settings, SquareTerminal } from "lucide-react";
import type { ReactNode } from "react";
import type { ThreadSummary } from "#shared/threads.ts";
import { openSettings } from "../settings/store.ts";
import { useThreadView } from "../state/threads.ts";
import { Button, IconButton } from "../ui/Button.tsx";
import { Menu, MenuItem, MenuSeparator } from "../ui/Menu.tsx";
import { Tooltip } from "../ui/Tooltip.tsx";
import { openInEditor, toggleTerminal, usePanels, useProjectActions } from "./store.tsx";

const actionButtons = 3;

/** For the thread's header. A narrow one keeps the actions in their menu. */
export function ThreadTools({ thread }: { thread: ThreadSummary }): ReactNode {
  const { id } = thread;
  const actions = useProjectActions(thread);
  const hasTabs = useThreadView(id, ({ state }) => state.terminals.length > 0) ?? false;
  const open = usePanels((panels) => panels[id]?.open ?? false);
  const allShown = actions.length > 0 && actions.length <= actionButtons;
  if (thread.status === "archived") return null;
  return (
    <>
      {actions.slice(0, actionButtons).map(({ name, command, run }) => (
        <Tooltip key={name} label={command}>
          <Button size="sm" icon={Play} aria-label={`Run ${name}`} onClick={run} className="mr-1 @max-3xl:hidden!">
            <span className="max-w-20 truncate">{name}</span>
          </Button>
        </Tooltip>
      ))}
      <Menu
        align="end"
        trigger={
          <IconButton
            label="Project actions"
            icon={Play}
            className={clsx("@max-md:hidden!", allShown && "@3xl:hidden!")}
          />
        }
      >
        {actions.map(({ name, run }) => (
          <MenuItem key={name} icon={Play} onClick={run}>
            {name}
          </MenuItem>
        ))}
        {actions.length > 0 && <MenuSeparator />}
        <MenuItem icon={Settings} onClick={() => openSettings("project", thread.projectId)}>
          {actions.length > 0 ? "Edit actions" : "Add an action, such as dev or test"}
        </MenuItem>
      </Menu>
      <IconButton label="Open in editor" icon={Code} onClick={() => openInEditor(id)} className="@max-xl:hidden!" />
      <IconButton
        label="Terminal"
        icon={SquareTerminal}
        aria-pressed={open && hasTabs}
        onClick={() => toggleTerminal(id)}
      />
    </>
  );
}
