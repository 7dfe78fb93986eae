import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import type { ReviewFile } from "#shared/review.ts";
import { FileLine } from "../ui/FileLine.tsx";

export const headerHeight = 36;

interface FileHeaderProps {
  file: ReviewFile;
  collapsed: boolean;
  /** Such as why it starts collapsed. */
  note?: string;
  error?: Error;
  onToggle(): void;
  onNeedDiff(file: ReviewFile): void;
  children?: ReactNode;
}

export const hasLines = (file: ReviewFile): boolean => file.additions + file.deletions > 0;

/** Only the files near the view have a header, which makes it the place to ask for the diff. */
export function FileHeader({
  file,
  collapsed,
  note,
  error,
  onToggle,
  onNeedDiff,
  children,
}: FileHeaderProps): ReactNode {
  useEffect(() => {
    if (hasLines(file) && !collapsed) onNeedDiff(file);
  }, [file, collapsed, onNeedDiff]);
  return (
    <div
      role="group"
      aria-label={file.path}
      style={{ height: headerHeight }}
      className="flex items-center gap-0.5 border-y border-t-transparent bg-panel pr-2 font-sans text-sm text-ink"
    >
      <button
        type="button"
        aria-expanded={!collapsed}
        onClick={onToggle}
        className="flex h-full min-w-0 flex-1 items-center gap-2 overflow-hidden pr-1.5 pl-3"
      >
        <ChevronRight className={clsx("text-faint", !collapsed && "rotate-90")} />
        <FileLine file={file}>
          {error && (
            <span role="alert" title={error.message} className="max-w-1/2 truncate text-danger">
              {error.message}
            </span>
          )}
          {note && <span className="rounded bg-active px-1.5 text-xs text-muted">{note}</span>}
        </FileLine>
      </button>
      {children}
    </div>
  );
}
