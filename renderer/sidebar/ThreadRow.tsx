import { clsx } from "clsx";
import { CircleAlert, Ellipsis, Flag, GitMergeConflict, Hand, Pin } from "lucide-react";
import { memo, type ReactNode, useDeferredValue } from "react";
import type { ThreadSummary } from "#shared/threads.ts";
import { useAgent } from "../api/queries.ts";
import { formatMoment } from "../format.ts";
import { openThread, useNavigation } from "../state/navigation.ts";
import { useOverview } from "../state/overview.ts";
import { ThreadMenuItems } from "../thread/ThreadMenu.tsx";
import { IconButton } from "../ui/Button.tsx";
import { Busy } from "../ui/Busy.tsx";
import { ContextMenu, Menu } from "../ui/Menu.tsx";
import { Tooltip } from "../ui/Tooltip.tsx";

const mark = "flex shrink-0 items-center gap-1 font-medium [&_svg]:size-3";
const namedFiles = 5;

function Conflicts({ conflicts }: Pick<ThreadSummary, "conflicts">): ReactNode {
  const threads = useOverview((overview) => overview.threads);
  return conflicts?.map(({ with: other, files }) => (
    <div key={other} className="py-0.5">
      <p className="font-medium">
        Conflicts with {threads.has(other) ? `“${threads.get(other)!.title}”` : `the branch ${other}`}
      </p>
      {files.slice(0, namedFiles).map((path) => (
        <p key={path} className="font-mono">
          {path}
        </p>
      ))}
      {files.length > namedFiles && <p>and {files.length - namedFiles} more</p>}
    </div>
  ));
}

/** In words as well as in colour. */
function Status({ thread }: { thread: ThreadSummary }): ReactNode {
  if (thread.status === "waiting")
    return (
      <span className={clsx(mark, "text-warning")}>
        <Hand />
        Waiting
      </span>
    );
  if (thread.status === "running")
    return (
      <span className={clsx(mark, "text-accent")}>
        <Busy />
        Running
      </span>
    );
  if (thread.status === "idle" && thread.lastOutcome === "failed")
    return (
      <span className={clsx(mark, "text-danger")}>
        <CircleAlert />
        Failed
      </span>
    );
  if (thread.unread)
    return (
      <span className={clsx(mark, "text-success")}>
        <span className="size-1.5 rounded-full bg-current" />
        Unread
      </span>
    );
  return (
    <span className="shrink-0">
      {thread.lastOutcome === "interrupted" ? "Stopped" : formatMoment(thread.updatedAt)}
    </span>
  );
}

function AgentName({ id }: { id: string }): ReactNode {
  return useAgent(id)?.name ?? id;
}

export const ThreadRow = memo(function ThreadRow({ thread }: { thread: ThreadSummary }): ReactNode {
  const current = useNavigation(({ threadId }) => threadId === thread.id);
  // Its button shows only on hover, so the list is drawn first.
  const hasMenu = useDeferredValue(true, false);
  const conflicting = Boolean(thread.conflicts?.length);
  const row = (
    <div className="group relative pb-px">
      <Tooltip side="right" disabled={!conflicting} label={<Conflicts conflicts={thread.conflicts} />}>
        <button
          type="button"
          aria-current={current}
          onClick={() => openThread(thread)}
          className={clsx(
            "block w-full rounded-lg py-1.5 pr-2.5 pl-7 text-left",
            current ? "bg-active" : "group-hover:bg-hover",
          )}
        >
          {thread.pinned && (
            <Pin role="img" aria-label="Pinned" className="absolute top-2.5 left-2.25 size-3 text-faint" />
          )}
          <span
            className={clsx(
              "block truncate group-hover:pr-5 group-has-focus-visible:pr-5",
              thread.unread ? "font-semibold" : current && "font-medium",
              thread.status === "archived" && "text-muted",
            )}
          >
            {thread.title}
          </span>
          <span className="flex gap-2 text-xs text-faint">
            <span className="flex min-w-0 flex-1 items-center gap-1">
              {thread.race && <Flag role="img" aria-label="In a race" className="size-3" />}
              <span className="truncate">
                <AgentName id={thread.agent} />
                {thread.inPlace && " · in place"}
              </span>
            </span>
            {conflicting && (
              <span className={clsx(mark, "text-warning")}>
                <GitMergeConflict />
                Conflict
              </span>
            )}
            <Status thread={thread} />
          </span>
        </button>
      </Tooltip>
      {hasMenu && (
        <Menu
          trigger={
            <IconButton
              size="sm"
              label="Thread menu"
              icon={Ellipsis}
              className="absolute top-1 right-1 opacity-0 group-hover:opacity-100 focus-visible:opacity-100 data-popup-open:opacity-100"
            />
          }
        >
          <ThreadMenuItems thread={thread} />
        </Menu>
      )}
    </div>
  );
  return (
    <ContextMenu trigger={row}>
      <ThreadMenuItems thread={thread} />
    </ContextMenu>
  );
});
