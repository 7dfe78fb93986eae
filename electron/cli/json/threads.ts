import type { TurnLosses } from "#shared/changes.ts";
import type { ThreadEvent } from "#shared/events.ts";
import type {
  DeletePreviewJson,
  LossesJson,
  ThreadJson,
  TranscriptJson,
  TurnEventJson,
  TurnHeaderJson,
  TurnResultJson,
  TurnSummaryJson,
  UsageJson,
} from "#shared/json/threads.ts";
import type { DeletePreview, ThreadSummary } from "#shared/threads.ts";
import { answerText, type Turn, type TurnHeader, type Usage } from "#shared/timeline.ts";
import { describeError } from "#shared/transcript.ts";
import { toExcludedPathJson, toFileChangeJson } from "./changes.ts";
import { toItemJson, toPromptJson } from "./items.ts";

function toUsageJson({ inputTokens, cachedTokens, outputTokens, costUsd }: Usage): UsageJson {
  return { inputTokens, cachedTokens, outputTokens, costUsd };
}

export function toThreadJson({ id, title, agent, status, cwd, branch, lastOutcome }: ThreadSummary): ThreadJson {
  return { id, title, agent, status, cwd, branch, lastOutcome };
}

export function toLossesJson({ ignoredFiles, stashEntries }: TurnLosses): LossesJson {
  return { ignoredFiles: ignoredFiles.map(({ path, status }) => ({ path, status })), stashEntries };
}

function toTurnSummaryJson(turn: Turn): TurnSummaryJson {
  return {
    turn: turn.number,
    text: answerText(turn),
    status: turn.status,
    error: turn.error && describeError(turn.error),
    files: turn.files.map(({ path, status, oldPath }) => ({ path, status, oldPath })),
    uncovered: turn.uncovered.length > 0 ? turn.uncovered.map(toExcludedPathJson) : undefined,
    losses: turn.losses && toLossesJson(turn.losses),
    checkpointError: turn.checkpointError,
    usage: turn.usage && toUsageJson(turn.usage),
  };
}

export function toTranscriptJson(thread: ThreadSummary, turns: Turn[]): TranscriptJson {
  return {
    ...toThreadJson(thread),
    turns: turns.map((turn) => ({ ...toTurnSummaryJson(turn), prompt: turn.prompt.text })),
  };
}

export function toTurnResultJson({ id, agent, cwd, branch }: ThreadSummary, turn: Turn): TurnResultJson {
  return { type: "result", thread: id, ...toTurnSummaryJson(turn), agent, cwd, branch };
}

function toTurnHeaderJson(turn: TurnHeader): TurnHeaderJson {
  return {
    id: turn.id,
    number: turn.number,
    origin: turn.origin,
    prompt: toPromptJson(turn.prompt),
    agent: turn.agent,
    model: turn.model,
    status: turn.status,
    startedAt: turn.startedAt,
    endedAt: turn.endedAt,
    error: turn.error && { message: turn.error.message, httpStatus: turn.error.httpStatus },
    usage: turn.usage && toUsageJson(turn.usage),
    before: turn.before,
    after: turn.after,
    checkpointError: turn.checkpointError,
    pruned: turn.pruned,
    imported: turn.imported,
    files: turn.files.map(toFileChangeJson),
    uncovered: turn.uncovered.map(toExcludedPathJson),
    losses: turn.losses && toLossesJson(turn.losses),
  };
}

/** Returns `null` for an event that does not belong to a turn. */
export function toTurnEventJson(thread: string, event: ThreadEvent): TurnEventJson | null {
  switch (event.type) {
    case "turn":
      return { type: "turn", turn: toTurnHeaderJson(event.turn), thread };
    case "item":
      return { type: "item", item: toItemJson(event.item), turnId: event.turnId, thread };
    case "delta":
      return { type: "delta", id: event.id, kind: event.kind, text: event.text, turnId: event.turnId, thread };
    case "item.removed":
      return { type: "item.removed", id: event.id, turnId: event.turnId, thread };
    default:
      return null;
  }
}

export function toDeletePreviewJson(preview: DeletePreview): DeletePreviewJson {
  const { turns, uncommittedFiles, ignoredFiles, unmergedCommits, undoOnlyFiles } = preview;
  return { turns, uncommittedFiles, ignoredFiles, unmergedCommits, undoOnlyFiles };
}
