import { Hand, Layers } from "lucide-react";
import { memo, type ReactNode, useEffect, useState } from "react";
import { spokenText } from "#shared/search.ts";
import { formatDuration } from "../format.ts";
import { ItemRow } from "./ItemRow.tsx";
import { Line } from "./Line.tsx";
import { PromptRow } from "./PromptRow.tsx";
import { type Row, sameRow } from "./rows.ts";
import { summarizeWork } from "./tools.ts";
import { TurnEnd } from "./TurnEnd.tsx";

function Working({ since }: { since: number }): ReactNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return (
    <Line icon={Layers} busy>
      Working <span className="text-faint tabular-nums">{now - since >= 1000 && formatDuration(now - since)}</span>
    </Line>
  );
}

interface TimelineRowProps {
  row: Row;
  threadId: string;
  root: string;
  onOpen(key: string, open: boolean): void;
}

function RowContent({ row, threadId, root, onOpen }: TimelineRowProps): ReactNode {
  switch (row.kind) {
    case "prompt":
      return (
        <PromptRow
          threadId={threadId}
          number={row.number}
          origin={row.origin}
          prompt={row.prompt}
          isUndelivered={row.isUndelivered}
        />
      );
    case "working":
      return row.waiting ? <Line icon={Hand}>Waiting for you</Line> : <Working since={row.since} />;
    case "end":
      return <TurnEnd threadId={threadId} turn={row.turn} />;
    case "fold": {
      const failed = row.items.filter((item) => item.kind === "tool" && item.status === "failed").length;
      return (
        <Line icon={Layers} open={row.open} onToggle={() => onOpen(row.key, !row.open)}>
          <span className="truncate">{summarizeWork(row.items)}</span>{" "}
          {failed > 0 && <span className="text-xs text-danger">{failed} failed</span>}
        </Line>
      );
    }
    case "item": {
      let content = (
        <ItemRow
          item={row.item}
          root={root}
          streaming={row.streaming}
          open={row.open}
          onToggle={() => onOpen(row.key, !row.open)}
        />
      );
      for (let level = 0; level < row.depth; level++)
        content = <div className="ml-1.5 flow-root border-l pl-3.75">{content}</div>;
      return content;
    }
  }
}

/** The rows in which search and find mark their matches. */
function isMessage(row: Row): boolean {
  return row.kind === "prompt" || (row.kind === "item" && spokenText(row.item) !== "");
}

export const TimelineRow = memo(
  (props: TimelineRowProps) => (
    // The list turns pointer events off while it scrolls, which it does all through a streaming answer.
    <div
      className="column pointer-events-auto flow-root"
      data-message={isMessage(props.row) ? props.row.key : undefined}
    >
      <RowContent {...props} />
    </div>
  ),
  (old, next) => old.root === next.root && sameRow(old.row, next.row),
);
