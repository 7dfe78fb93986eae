import type { ReactNode } from "react";
import type { Turn } from "#shared/timeline.ts";
import { api } from "../api/client.ts";
import { ActionDialog } from "../ui/ActionDialog.tsx";
import { FileLine } from "../ui/FileLine.tsx";
import { NameList } from "../ui/NameList.tsx";

export function RevertDialog({ threadId, turn }: { threadId: string; turn: Turn }): ReactNode {
  return (
    <ActionDialog
      title={`Revert turn ${turn.number}`}
      description="Takes out this turn's changes, and keeps later ones and the conversation. If they conflict, nothing changes. You can undo this."
      confirm="Revert"
      action={() => api.checkpoints.revert({ thread: threadId, turn: turn.number })}
    >
      <NameList title="Changes to take out" entries={turn.files} render={(file) => <FileLine file={file} />} />
    </ActionDialog>
  );
}
