import { useMutation } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Turn } from "#shared/timeline.ts";
import { describeLosses } from "#shared/transcript.ts";
import { orpc } from "../api/client.ts";
import { useIsIdle } from "../state/overview.ts";
import { Button } from "../ui/Button.tsx";
import { Callout } from "../ui/Feedback.tsx";

/** The ignored files and stash entries that a turn destroyed, which its diff does not show. */
export function TurnLosses({ threadId, turn }: { threadId: string; turn: Turn }): ReactNode {
  const recover = useMutation(orpc.checkpoints.recover.mutationOptions());
  const isIdle = useIsIdle(threadId);
  const { ignoredFiles = [], stashEntries = [], areFilesRestored, isStashRestored } = turn.losses ?? {};
  const hasLostFiles = ignoredFiles.length > 0 && !areFilesRestored && !turn.pruned;
  const canRecover = hasLostFiles || (stashEntries.length > 0 && !isStashRestored);
  const action = (
    <Button
      size="sm"
      icon={Undo2}
      disabled={hasLostFiles && !isIdle}
      busy={recover.isPending}
      onClick={() => recover.mutate({ thread: threadId, turn: turn.number })}
    >
      Put back
    </Button>
  );
  return (
    <Callout tone={canRecover ? "warning" : "info"} action={canRecover && action}>
      <span className="font-medium">This turn changed more than its diff shows</span>
      <p className="max-h-32 overflow-y-auto text-muted">{describeLosses(turn).join("\n")}</p>
    </Callout>
  );
}
