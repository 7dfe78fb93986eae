import { Ellipsis, GitBranch, PanelRight, ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import type { ThreadSummary } from "#shared/threads.ts";
import { api, perform } from "../api/client.ts";
import { RestoreHistory } from "../checkpoints/history.tsx";
import { ConflictMark, RaceMark } from "../race/marks.tsx";
import { LandButton } from "../landing/LandButton.tsx";
import { toggleReview, useReview } from "../review/store.ts";
import { useThreadView } from "../state/threads.ts";
import { ThreadTools } from "../terminal/ThreadTools.tsx";
import { Button, IconButton } from "../ui/Button.tsx";
import { CopyButton } from "../ui/CopyButton.tsx";
import { Menu } from "../ui/Menu.tsx";
import { Popover } from "../ui/Popover.tsx";
import { ThreadMenuItems } from "./ThreadMenu.tsx";

function Grants({ threadId: thread }: { threadId: string }): ReactNode {
  const grants = useThreadView(thread, ({ state }) => state.grants);
  if (!grants?.length) return null;
  return (
    <Popover title="Always allowed in this thread" trigger={<IconButton label="Always allowed" icon={ShieldCheck} />}>
      <ul className="flex flex-col gap-2">
        {grants.map((grant) => (
          <li key={grant} className="flex items-center justify-between gap-3 wrap-anywhere">
            {grant}
            <Button size="sm" onClick={() => perform(() => api.threads.revokeGrant({ thread, grant }))}>
              Revoke
            </Button>
          </li>
        ))}
      </ul>
    </Popover>
  );
}

function Place({ thread }: { thread: ThreadSummary }): ReactNode {
  const facts = { Branch: thread.branch, Base: thread.baseBranch, Folder: thread.cwd, SKEIN_PORT: String(thread.port) };
  const trigger = (
    <Button
      variant="ghost"
      size="sm"
      icon={GitBranch}
      data-folder={thread.cwd}
      className="min-w-8 shrink-100! font-normal text-faint!"
    >
      <span className="truncate @max-2xl:sr-only">{thread.inPlace ? "In place" : (thread.branch ?? "No branch")}</span>
    </Button>
  );
  return (
    <Popover title={thread.inPlace ? "Works in your checkout" : "Works in its own worktree"} trigger={trigger}>
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name} className="flex items-center gap-2">
              <div className="min-w-0 flex-1">
                <p className="text-xs text-faint">{name}</p>
                <p className="font-mono text-[12px] wrap-anywhere">{value}</p>
              </div>
              <CopyButton label={`Copy ${name}`} text={value} />
            </div>
          ),
      )}
    </Popover>
  );
}

export function ThreadHeader({ thread }: { thread: ThreadSummary }): ReactNode {
  const reviewing = useReview(({ open }) => open);
  return (
    <header className="@container flex h-11 shrink-0 items-center gap-0.5 border-b pr-2 pl-4">
      <h1 className="mr-1.5 truncate font-semibold" title={thread.title}>
        {thread.title}
      </h1>
      <Place thread={thread} />
      <div className="flex-1" />
      <ConflictMark thread={thread} />
      <RaceMark thread={thread} />
      <Grants threadId={thread.id} />
      <RestoreHistory threadId={thread.id} />
      <ThreadTools thread={thread} />
      <LandButton thread={thread} />
      <Menu align="end" trigger={<IconButton label="Thread actions" icon={Ellipsis} />}>
        <ThreadMenuItems thread={thread} />
      </Menu>
      <IconButton label="Review changes" icon={PanelRight} aria-pressed={reviewing} onClick={toggleReview} />
    </header>
  );
}
