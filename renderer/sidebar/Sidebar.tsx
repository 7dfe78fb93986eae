import { Archive, ChartColumn, FolderPlus, Settings, SquarePen } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useMemo, useRef } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { ImportCards } from "../history/Import.tsx";
import { SearchButton } from "../history/SearchDialog.tsx";
import { openFolder, withPickedFolder } from "../projects/add.tsx";
import { openSettings } from "../settings/store.ts";
import { openNewThread, useCurrentProject, useNavigation } from "../state/navigation.ts";
import { useOverview } from "../state/overview.ts";
import { Button, IconButton } from "../ui/Button.tsx";
import { Logo } from "../ui/Logo.tsx";
import { openUsage } from "../usage/open.tsx";
import { Filter } from "./Filter.tsx";
import { ProjectRow } from "./ProjectRow.tsx";
import { type SidebarRow, sidebarRows } from "./rows.ts";
import { useFilter, useOpened } from "./store.ts";
import { ThreadRow } from "./ThreadRow.tsx";

function Row({ row }: { row: SidebarRow }): ReactNode {
  if (row.kind === "thread") return <ThreadRow thread={row.thread} />;
  const toggle = (): void => void useOpened.setState({ [row.key]: !row.open });
  if (row.kind === "project")
    return <ProjectRow project={row.project} open={row.open} needsUser={row.needsUser} onToggle={toggle} />;
  return (
    <button
      type="button"
      aria-expanded={row.open}
      onClick={toggle}
      className="flex h-7 w-full items-center gap-1.5 rounded-lg pr-2.5 pl-2 text-sm text-faint hover:bg-hover"
    >
      <Archive />
      Archived
      <span className="ml-auto text-xs">{row.count}</span>
    </button>
  );
}

export function Sidebar(): ReactNode {
  const { projects, threads } = useOverview();
  const opened = useOpened();
  const project = useCurrentProject();
  const filter = useFilter().text;
  const rows = useMemo(
    () => sidebarRows(projects, threads.values(), opened, filter),
    [projects, threads, opened, filter],
  );
  const list = useRef<VirtualizerHandle>(null);
  const threadId = useNavigation((navigation) => navigation.threadId);
  const reveal = useEffectEvent((id: string | null) => {
    const index = rows.findIndex(({ key }) => key === id);
    if (index >= 0) list.current?.scrollToIndex(index, { align: "nearest" });
  });
  useEffect(() => reveal(threadId), [threadId]);
  return (
    <>
      <div className="flex h-11 shrink-0 items-center gap-2 px-4">
        <Logo className="size-5" />
        <span className="text-md font-semibold tracking-tight">Skein</span>
        <SearchButton />
      </div>
      <Button
        icon={SquarePen}
        disabled={!project}
        onClick={() => project && openNewThread(project.id)}
        className="mx-3 mt-1"
      >
        New thread
      </Button>
      {threads.size > 0 && <Filter />}
      <div className="min-h-0 flex-1 overflow-y-auto px-2 [overflow-anchor:none]">
        <Virtualizer ref={list} as="ul" item="li" data={rows} itemSize={49}>
          {(row) => <Row key={row.key} row={row} />}
        </Virtualizer>
        {threads.size > 0 && rows.length === 0 && <p className="px-7 py-3 text-sm text-faint">No thread matches.</p>}
        {threads.size === 0 && (
          <p className="px-7 py-3 text-sm text-faint">{project ? "No threads yet." : "No projects yet."}</p>
        )}
      </div>
      <ImportCards />
      <div className="flex p-2">
        <Button variant="ghost" icon={FolderPlus} className="px-2!" onClick={() => withPickedFolder(openFolder)}>
          Add project
        </Button>
        <IconButton label="Usage" icon={ChartColumn} onClick={openUsage} className="ml-auto" />
        <IconButton label="Settings" icon={Settings} onClick={() => openSettings()} />
      </div>
    </>
  );
}
