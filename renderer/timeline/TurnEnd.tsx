import { useMutation } from "@tanstack/react-query";
import { CircleStop, GitFork, History, Play, RotateCw, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { isOffered } from "#shared/agents.ts";
import { answerText, type Turn } from "#shared/timeline.ts";
import { api, perform } from "../api/client.ts";
import { useAgents } from "../api/queries.ts";
import { retryTurn } from "../checkpoints/RerunDialog.tsx";
import { RestoreDialog } from "../checkpoints/RestoreDialog.tsx";
import { RevertDialog } from "../checkpoints/RevertDialog.tsx";
import { formatDuration, formatUsage } from "../format.ts";
import { openThread } from "../state/navigation.ts";
import { useIsIdle } from "../state/overview.ts";
import { useThreadView } from "../state/threads.ts";
import { Button, IconButton } from "../ui/Button.tsx";
import { CopyButton } from "../ui/CopyButton.tsx";
import { showDialog } from "../ui/dialogs.tsx";
import { Callout } from "../ui/Feedback.tsx";
import { Menu, MenuItem } from "../ui/Menu.tsx";
import { ChangedFiles, UncoveredFiles } from "./ChangedFiles.tsx";
import { TurnLosses } from "./TurnLosses.tsx";

interface TurnProps {
  threadId: string;
  turn: Turn;
}

function ForkItems({ threadId, turn }: TurnProps): ReactNode {
  const fork = (agent: string): void =>
    perform(async () => openThread(await api.threads.fork({ thread: threadId, turn: turn.number, agent })));
  return useAgents()
    .data?.filter(isOffered)
    .map(({ id, name, ready }) => (
      <MenuItem key={id} icon={GitFork} disabled={!ready} onClick={() => fork(id)}>
        Fork with {name}
      </MenuItem>
    ));
}

export function TurnEnd({ threadId, turn }: TurnProps): ReactNode {
  const idle = useIsIdle(threadId);
  const isLast = useThreadView(threadId, ({ turns }) => turns.at(-1)?.id === turn.id);
  const { number, error, usage, endedAt } = turn;
  const canRetry = idle && turn.origin === "user";
  const hasCheckpoint = turn.after !== undefined && !turn.pruned;
  const facts = [
    `Turn ${number}`,
    endedAt && formatDuration(endedAt - turn.startedAt),
    usage?.inputTokens && formatUsage(usage),
    turn.pruned && "checkpoint pruned",
    turn.imported && "imported, no checkpoint",
  ];

  const retry = useMutation({ mutationFn: () => retryTurn(threadId, turn, !!isLast) });
  const continueTurn = useMutation({ mutationFn: () => api.threads.continue({ thread: threadId }) });
  const isPending = retry.isPending || continueTurn.isPending;
  const canContinue = idle && isLast && turn.status !== "completed";
  const recoveryButtons = (
    <>
      {canRetry && (
        <Button size="sm" icon={RotateCw} busy={retry.isPending} disabled={isPending} onClick={() => retry.mutate()}>
          Retry
        </Button>
      )}
      {canContinue && (
        <Button
          size="sm"
          variant="primary"
          icon={Play}
          busy={continueTurn.isPending}
          disabled={isPending}
          onClick={() => continueTurn.mutate()}
        >
          Continue
        </Button>
      )}
    </>
  );

  return (
    <div role="group" aria-label={`End of turn ${number}`} className="flex flex-col gap-2 pt-2">
      {turn.status === "failed" && (
        <Callout tone="error" action={recoveryButtons}>
          <span className="font-medium">
            The turn failed{error?.httpStatus ? ` with HTTP ${error.httpStatus}` : ""}
          </span>
          {error && <p className="max-h-48 overflow-y-auto text-muted">{error.message}</p>}
        </Callout>
      )}
      {turn.status === "interrupted" && canContinue && (
        <Callout action={recoveryButtons}>The turn did not finish. Its work so far is kept.</Callout>
      )}
      {turn.checkpointError && (
        <Callout tone="warning">No checkpoint was stored for this turn. {turn.checkpointError}</Callout>
      )}
      {turn.files.length > 0 && <ChangedFiles threadId={threadId} turn={turn} />}
      {turn.losses && <TurnLosses threadId={threadId} turn={turn} />}
      {turn.uncovered.length > 0 && <UncoveredFiles turn={turn} />}
      <div className="flex items-center text-xs text-faint">
        {turn.status === "interrupted" && (
          <span className="mr-2.5 flex items-center gap-1 font-medium text-muted">
            <CircleStop />
            Stopped
          </span>
        )}
        <span className="min-w-0 flex-1 truncate" title={turn.model ?? undefined}>
          {facts.filter(Boolean).join(" · ")}
        </span>
        <Button
          size="sm"
          variant="ghost"
          icon={History}
          aria-label={`Restore to turn ${number}`}
          disabled={!idle}
          className="text-xs"
          onClick={() => showDialog(<RestoreDialog threadId={threadId} turn={number} />)}
        >
          Restore
        </Button>
        {turn.files.length > 0 && (
          <IconButton
            size="sm"
            label="Revert this turn's changes"
            icon={Undo2}
            disabled={!idle || !hasCheckpoint}
            onClick={() => showDialog(<RevertDialog threadId={threadId} turn={turn} />)}
          />
        )}
        {turn.status !== "failed" && !canContinue && (
          <IconButton
            size="sm"
            label="Retry"
            icon={RotateCw}
            disabled={!canRetry}
            busy={retry.isPending}
            onClick={() => retry.mutate()}
          />
        )}
        <Menu
          align="end"
          trigger={<IconButton size="sm" label="Fork from here" icon={GitFork} disabled={!hasCheckpoint} />}
        >
          <ForkItems threadId={threadId} turn={turn} />
        </Menu>
        <CopyButton label="Copy answer" text={answerText(turn)} />
      </div>
    </div>
  );
}
