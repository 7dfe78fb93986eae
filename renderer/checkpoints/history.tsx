import { useMutation } from "@tanstack/react-query";
import { clsx } from "clsx";
import { History } from "lucide-react";
import type { ReactNode } from "react";
import type { RestoreRecord } from "#shared/changes.ts";
import { orpc } from "../api/client.ts";
import { formatMoment, plural } from "../format.ts";
import { useIsIdle } from "../state/overview.ts";
import { useThreadView } from "../state/threads.ts";
import { Button, IconButton } from "../ui/Button.tsx";
import { Callout } from "../ui/Feedback.tsx";
import { Popover } from "../ui/Popover.tsx";

function UndoButton({ threadId, record }: { threadId: string; record: RestoreRecord }): ReactNode {
  const undo = useMutation(orpc.checkpoints.undo.mutationOptions());
  const idle = useIsIdle(threadId);
  return (
    <Button
      size="sm"
      disabled={!idle}
      busy={undo.isPending}
      onClick={() => undo.mutate({ thread: threadId, id: record.id })}
    >
      {record.kind === "undo" ? "Redo" : "Undo"}
    </Button>
  );
}

/** The latest restore, until another turn begins. */
export function LastRestore({ threadId }: { threadId: string }): ReactNode {
  const record = useThreadView(
    threadId,
    ({
      state: {
        restores: [latest],
      },
      turns,
    }) => (latest && !latest.undone && latest.at > (turns.at(-1)?.startedAt ?? 0) ? latest : undefined),
  );
  if (!record) return null;
  return (
    <Callout icon={History} action={<UndoButton threadId={threadId} record={record} />}>
      {record.label} <span className="text-faint">· {plural(record.fileCount, "file")}</span>
    </Callout>
  );
}

export function RestoreHistory({ threadId }: { threadId: string }): ReactNode {
  const records = useThreadView(threadId, ({ state }) => state.restores);
  if (!records?.length) return null;
  return (
    <Popover title="Restore history" trigger={<IconButton label="Restore history" icon={History} />}>
      <ul className="flex flex-col gap-2">
        {records.map((record) => (
          <li key={record.id} className="flex items-center gap-3">
            <div className="min-w-0 flex-1">
              <p className={clsx(record.undone && "text-faint")}>{record.label}</p>
              <p className="text-xs text-faint">
                {formatMoment(record.at)} · {plural(record.fileCount, "file")}
              </p>
            </div>
            {record.undone ? (
              <span className="text-sm text-faint">Undone</span>
            ) : (
              <UndoButton threadId={threadId} record={record} />
            )}
          </li>
        ))}
      </ul>
    </Popover>
  );
}
