import { Flag } from "lucide-react";
import type { ReactNode } from "react";
import { useShallow } from "zustand/shallow";
import { useOverview } from "../state/overview.ts";
import { EntrantColumn } from "./EntrantColumn.tsx";

/** The threads of a race, side by side. */
export function RaceView({ race }: { race: string }): ReactNode {
  const threads = useOverview(
    useShallow((overview) =>
      [...overview.threads.values()]
        .filter((thread) => thread.race === race)
        .sort((a, b) => Number(b.id === race) - Number(a.id === race) || a.port - b.port),
    ),
  );
  const hasRivals = threads.filter(({ status }) => status !== "archived").length > 1;
  return (
    <>
      <header className="flex h-11 shrink-0 items-center gap-2 border-b px-4">
        <Flag className="text-faint" />
        <h1 className="truncate font-semibold">{threads[0]?.title}</h1>
        <span className="shrink-0 text-faint">Race of {threads.length}</span>
      </header>
      <div className="flex min-h-0 flex-1 divide-x overflow-x-auto">
        {threads.map((thread) => (
          <EntrantColumn key={thread.id} thread={thread} canWin={hasRivals && thread.status !== "archived"} />
        ))}
      </div>
    </>
  );
}
