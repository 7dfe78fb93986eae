import { disconnect } from "./session.ts";
import type { Thread } from "./thread.ts";

export const stopDeadlineMs = 5000;

/** Ends the running turn or check, and all background work. Settles once the turn's checkpoint is stored. */
export async function stopThread(thread: Thread): Promise<void> {
  thread.operation?.abort(new Error("It was stopped, and nothing was changed."));
  if (thread.check) await thread.check.stop();
  const { turn, connection } = thread;
  if (!turn && !connection) return;
  thread.queueFlows = false;
  if (turn) turn.stopRequested = true;
  if (turn && !turn.delivered) turn.end({ outcome: "interrupted" });

  if (connection?.isOpen) {
    const stopped = connection.session.then((session) => Promise.all([session.stop(), turn?.ended]));
    const obeyed = await new Promise<boolean>((resolve) => {
      const timer = setTimeout(resolve, stopDeadlineMs, false);
      void stopped
        .then(
          () => resolve(true),
          () => resolve(false),
        )
        .finally(() => clearTimeout(timer));
    });
    if (!obeyed && thread.connection === connection) await disconnect(thread);
  }
  turn?.end({ outcome: "interrupted" });
  await turn?.finished;
}
