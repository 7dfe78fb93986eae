import { Columns2, Download, ListTree, Maximize2, Minimize2, Pilcrow, RefreshCw, X } from "lucide-react";
import type { ReactNode } from "react";
import type { ReviewDiff } from "#shared/review.ts";
import type { ThreadSummary } from "#shared/threads.ts";
import { api, perform } from "../api/client.ts";
import { plural } from "../format.ts";
import { IconButton } from "../ui/Button.tsx";
import { DiffStat } from "../ui/FileLine.tsx";
import { type Option, Select } from "../ui/Select.tsx";
import { useReviewState } from "./state.ts";
import { openReview, type ReviewTarget, toggleReview, useReview, useReviewLayout } from "./store.ts";

async function savePatch(thread: ThreadSummary, { from, to }: ReviewDiff): Promise<void> {
  const base64 = await api.checkpoints.exportPatch({ thread: thread.id, from, to });
  const href = URL.createObjectURL(new Blob([Uint8Array.fromBase64(base64)]));
  Object.assign(document.createElement("a"), { href, download: `${thread.title}.patch` }).click();
  URL.revokeObjectURL(href);
}

interface ScopeProps {
  thread: ThreadSummary;
  scope: ReviewTarget;
  finishedTurns: number;
}

function ScopePicker({ thread, scope: { turn, lastTurn, unreviewed }, finishedTurns }: ScopeProps): ReactNode {
  const { hasBeenReviewed } = useReviewState(thread.id);
  const numbers = Array.from({ length: finishedTurns }, (_, index) => index + 1);
  const scopes: Option<string | number>[] = [
    { value: "thread", label: "Whole thread" },
    { value: "unreviewed", label: "Since last review", disabled: !hasBeenReviewed },
    ...numbers.toReversed().map((value) => ({ value, label: `Turn ${value}` })),
  ];
  return (
    <>
      <Select
        label="Changes to show"
        variant="ghost"
        className="font-medium text-ink!"
        value={turn ?? (unreviewed ? "unreviewed" : "thread")}
        options={scopes}
        onChange={(to) =>
          openReview(thread.id, typeof to === "number" ? { turn: to } : { unreviewed: to !== "thread" })
        }
      />
      {turn && turn < finishedTurns && (
        <Select
          label="Last turn to show"
          variant="ghost"
          value={lastTurn ?? turn}
          options={numbers
            .slice(turn - 1)
            .map((value) => ({ value, label: value === turn ? "only" : `to turn ${value}` }))}
          onChange={(chosen) => openReview(thread.id, { turn, lastTurn: chosen })}
        />
      )}
    </>
  );
}

interface HeaderProps extends ScopeProps {
  diff?: ReviewDiff;
  refreshing: boolean;
  onRefresh(): void;
}

export function ReviewHeader({ diff, refreshing, onRefresh, ...picker }: HeaderProps): ReactNode {
  const { thread, scope } = picker;
  const layout = useReviewLayout();
  const maximized = useReview((review) => review.maximized);
  const viewed = new Set(useReviewState(thread.id).viewed);
  const files = diff?.files ?? [];
  const seen = files.filter(({ version }) => viewed.has(version!)).length;
  const toggles = [
    { name: maximized ? "maximizedTree" : "tree", label: "File tree", icon: ListTree },
    { name: "split", label: "Side by side", icon: Columns2 },
    { name: "hideWhitespace", label: "Hide whitespace changes", icon: Pilcrow },
  ] as const;
  return (
    <header className="shrink-0">
      <div className="flex h-11 items-center gap-0.5 border-b px-2 [&_svg]:block">
        <ScopePicker {...picker} />
        <span className="min-w-0 flex-1 truncate px-2 text-center text-muted">{maximized && thread.title}</span>
        {!scope.turn && <IconButton label="Refresh" icon={RefreshCw} busy={refreshing} onClick={onRefresh} />}
        <IconButton
          label={maximized ? "Show the conversation" : "Fill the window"}
          icon={maximized ? Minimize2 : Maximize2}
          onClick={() => useReview.setState({ maximized: !maximized })}
        />
        <IconButton label="Close review" icon={X} onClick={toggleReview} />
      </div>
      {files.length > 0 && (
        <div className="relative flex h-8.5 items-center gap-0.5 border-b pr-2.75 pl-4">
          <div className="flex h-4.5 min-w-0 flex-1 flex-wrap items-center gap-x-2 overflow-hidden text-sm whitespace-nowrap text-faint">
            {seen > 0
              ? `${seen.toLocaleString("en")} of ${plural(files.length, "file")} viewed`
              : plural(files.length, "file")}
            <DiffStat files={files} />
          </div>
          {toggles.map(({ name, ...look }) => (
            <IconButton
              key={name}
              size="sm"
              {...look}
              aria-pressed={layout[name]}
              onClick={() => useReviewLayout.setState({ [name]: !layout[name] })}
            />
          ))}
          <IconButton
            size="sm"
            label="Save as patch"
            icon={Download}
            onClick={() => perform(() => savePatch(thread, diff!))}
          />
          <div
            style={{ width: `${(100 * seen) / files.length}%` }}
            className="absolute -bottom-px left-0 h-0.5 bg-accent-fill"
          />
        </div>
      )}
    </header>
  );
}
