import type { Entrant } from "#shared/races.ts";
import { answerText } from "#shared/timeline.ts";
import { changedFiles } from "../git/diff.ts";
import { readTurns } from "../store/turns.ts";
import { archive } from "../threads/archive.ts";
import { getLatestCheck } from "../threads/check.ts";
import { stopThread } from "../threads/stop.ts";
import { listThreads, type Thread } from "../threads/thread.ts";
import { viewTurns } from "../threads/view.ts";

export async function describeEntrant(thread: Thread): Promise<Entrant> {
  const turns = readTurns(thread.engine.db, thread.id);
  const [last] = viewTurns(thread, { limit: 1 });
  const [from, to] = [turns.find((turn) => turn.before)?.before, turns.findLast((turn) => turn.after)?.after];
  return {
    thread: thread.id,
    changes: from && to ? { from, to, files: await changedFiles(thread.project.root, from, to) } : null,
    answer: last ? answerText(last) : "",
    error: last?.error,
    durationMs: turns.reduce((sum, turn) => sum + (turn.endedAt ?? Date.now()) - turn.startedAt, 0),
    usage: thread.record.usage,
    check: await getLatestCheck(thread),
  };
}

/** Archiving loses nothing, so a rival can still be brought back. */
export async function keepWinner(winner: Thread): Promise<void> {
  const { race, projectId } = winner.record;
  if (!race) throw new Error(`Thread ${winner.id} is not in a race.`);
  const rivals = listThreads(winner.engine, projectId).filter(
    (thread) => thread.record.race === race && thread !== winner,
  );
  await Promise.all(rivals.map((rival) => stopThread(rival).then(() => archive(rival))));
}
