import { type ReactNode, useEffect } from "react";
import { uncoveredReasons } from "#shared/changes.ts";
import type { Turn } from "#shared/timeline.ts";
import { plural } from "../format.ts";
import { diffViewer } from "../review/ReviewPane.tsx";
import { openReview } from "../review/store.ts";
import { Button } from "../ui/Button.tsx";
import { DiffStat, FileLine } from "../ui/FileLine.tsx";

const listedFiles = 6;

export function ChangedFiles({ threadId, turn }: { threadId: string; turn: Turn }): ReactNode {
  const { files } = turn;
  const review = (path?: string): void => openReview(threadId, { turn: turn.number, path });
  const row = "flex h-7 w-full items-center gap-2 rounded-md px-2 text-sm enabled:hover:bg-hover";
  useEffect(() => {
    const idle = requestIdleCallback(diffViewer.load);
    return () => cancelIdleCallback(idle);
  }, []);
  return (
    <section aria-label="Changed files" className="overflow-hidden rounded-xl border">
      <header className="flex h-9.5 items-center gap-2.5 border-b bg-panel pr-2 pl-3">
        <span className="font-medium">{plural(files.length, "file")} changed</span>
        <DiffStat files={files} />
        <Button size="sm" className="ml-auto" disabled={turn.pruned} onClick={() => review()}>
          Review
        </Button>
      </header>
      <fieldset disabled={turn.pruned} className="min-w-0 p-1">
        {files.slice(0, listedFiles).map((file) => (
          <button key={file.path} type="button" className={row} onClick={() => review(file.path)}>
            <FileLine file={file} />
          </button>
        ))}
        {files.length > listedFiles && (
          <button type="button" className={`${row} pl-7.5 text-faint`} onClick={() => review(files[listedFiles]!.path)}>
            and {plural(files.length - listedFiles, "more file")}
          </button>
        )}
      </fieldset>
    </section>
  );
}

export function UncoveredFiles({ turn }: { turn: Turn }): ReactNode {
  return (
    <details open={turn.uncovered.length <= 3} className="text-sm text-muted">
      <summary className="marker:text-faint">
        {plural(turn.uncovered.length, "path")} not in the checkpoint, which a restore leaves alone
      </summary>
      <p className="max-h-40 overflow-y-auto pt-1 pl-3.5 wrap-anywhere whitespace-pre-wrap text-faint">
        {turn.uncovered.map(({ path, reason }) => `${path}: ${uncoveredReasons[reason]}`).join("\n")}
      </p>
    </details>
  );
}
