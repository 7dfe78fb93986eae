import { messageOf } from "#shared/errors.ts";
import type { LiveTurn } from "./live-turn.ts";
import type { Thread } from "./thread.ts";

const retryMs = 1000;

/** Stores a turn that has ended. While that fails, as on a full disk, the turn is shown from memory and tried again. */
export function saveEnding(thread: Thread, turn: LiveTurn, write: () => void): void {
  const id = "unsaved";
  const retry = (): void => {
    if (thread.engine.stopping || thread.unsaved?.turn !== turn) return;
    Promise.try(thread.unsaved.save).catch(() => setTimeout(retry, retryMs).unref());
  };
  try {
    write();
  } catch (error) {
    thread.engine.report(error);
    const text = `This turn is not saved yet, so keep Skein open. ${messageOf(error)}`;
    turn.rows.apply({ type: "item", item: { id, kind: "notice", level: "warning", text } });
    const save = (): void => {
      write();
      thread.unsaved = null;
      turn.rows.apply({ type: "item.removed", id });
      turn.rows.close();
    };
    thread.unsaved = { turn, save };
    thread.queueFlows = false;
    thread.announce();
    turn.announce();
    setTimeout(retry, retryMs).unref();
  }
}
