import { disconnect } from "./session.ts";
import type { Thread } from "./thread.ts";
import { runNext } from "./turn.ts";

/** Runs work that is refused during a turn. No turn starts meanwhile. */
export async function betweenTurns<Result>(
  thread: Thread,
  action: string,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  try {
    return await thread.lock(async () => {
      if (!thread.engine.threads.has(thread.id)) throw new Error(`Thread ${thread.id} has been deleted.`);
      if (thread.turn) throw new Error(`A turn is running in thread ${thread.id}. Stop it before you ${action}.`);
      thread.unsaved?.save();
      const operation = (thread.operation = new AbortController());
      try {
        return await work(AbortSignal.any([operation.signal, thread.engine.shutdown.signal]));
      } finally {
        thread.operation = null;
      }
    });
  } finally {
    thread.engine.radar.refresh(thread);
    // The lock counts as held until the tick after its work.
    setImmediate(() => Promise.try(runNext, thread).catch(thread.engine.report));
  }
}

/** Ends the agent's session, with its background tasks, and the check. */
export async function stopWriters(thread: Thread): Promise<void> {
  // An idle agent writes nothing, so only one with background work has to be waited for.
  const hasTasks = thread.session.tasks.length > 0;
  const disconnected = disconnect(thread);
  if (hasTasks) await disconnected;
  await thread.check?.stop();
}

/** Runs work that remakes the thread's folder or history. */
export function exclusively<Result>(
  thread: Thread,
  action: string,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  return betweenTurns(thread, action, (signal) => stopWriters(thread).then(() => work(signal)));
}
