import type { Engine } from "../engine.ts";
import { repairRefs } from "../git/refs.ts";
import { removeStagingDirectory } from "../git/staging-directory.ts";
import { addPackToArchive } from "../git/worktrees.ts";
import { recoverOperation } from "../operations/journal.ts";
import { restoreMissingRefs } from "../operations/refs.ts";
import { isRepeatable, type RepeatableKind } from "../operations/repeatable.ts";
import { recoverItems } from "../store/items.ts";
import { readPendingOperations } from "../store/operations.ts";
import { readRunningTurns } from "../store/turns.ts";
import { archive, archiveOf, unarchive } from "./archive.ts";
import { deleteSpare } from "./delete.ts";
import { LiveTurn } from "./live-turn.ts";
import { rebuild } from "./rebuild.ts";
import { Rows } from "./rows.ts";
import type { Thread } from "./thread.ts";
import { finish } from "./turn.ts";

/** Lets the window open first. */
const refCheckDelayMs = 2000;

const repeatableOperations: Record<RepeatableKind, (thread: Thread) => Promise<void>> = { archive, unarchive, rebuild };

/** Completes or rolls back whatever the last engine was in the middle of. After a clean stop there is nothing to do. */
export async function recover(engine: Engine): Promise<void> {
  const { db, threads, report } = engine;
  await Promise.all(engine.projects.values().map((project) => repairRefs(project.commonDir).catch(report)));
  for (const operation of readPendingOperations(db)) {
    const thread = threads.get(operation.threadId);
    if (!thread) continue;
    await Promise.try(removeStagingDirectory, thread.record.root).catch(report);
    const { kind } = operation;
    await (isRepeatable(kind) ? repeatableOperations[kind](thread) : recoverOperation(thread, operation)).catch(report);
  }

  for (const { threadId, ...record } of readRunningTurns(db)) {
    const thread = threads.get(threadId);
    if (!thread) continue;
    const turn = new LiveTurn(thread, record, new Rows(thread, record.id, recoverItems(db, record.id)));
    turn.rows.notice("warning", "Skein stopped unexpectedly during this turn.");
    turn.end({ outcome: "interrupted" });
    await finish(thread, turn).catch(report);
  }
  for (const thread of threads.values()) if (thread.record.spare) deleteSpare(thread).catch(report);
  setTimeout(() => protectCheckpoints(engine).catch(report), refCheckDelayMs).unref();
}

/** Writes again the hidden refs that were deleted while no engine ran, and makes archives of format 1 self-contained. */
async function protectCheckpoints(engine: Engine): Promise<void> {
  // Most imported threads never ran a turn here.
  const threads = engine.threads.values().filter(({ record }) => !record.inPlace || record.lastOutcome !== null);
  for (const group of Map.groupBy(threads, ({ project }) => project.root).values())
    if (!engine.stopping) await restoreMissingRefs(group).catch(engine.report);
  for (const thread of engine.threads.values()) {
    if (engine.stopping || thread.record.inPlace || thread.record.folder !== "archived") continue;
    await thread.lock(() => addPackToArchive(archiveOf(thread))).catch(engine.report);
  }
}
