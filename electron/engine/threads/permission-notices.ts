import { randomUUID } from "node:crypto";
import type { Mode } from "#shared/timeline.ts";
import { writeItem } from "../store/items.ts";
import { lastTurn } from "../store/turns.ts";
import type { Thread } from "./thread.ts";

/** Who changed a mode or a project's trust. */
export type PermissionAuthor = "window" | "command" | "agent";

const authorPhrases: Record<PermissionAuthor, string> = {
  window: "in the window",
  command: "with the skein command",
  agent: "by the agent",
};

/** Adds a row to the running turn, or else to the last one. */
function addNotice(thread: Thread, text: string): void {
  if (thread.turn) return thread.turn.rows.notice("info", text);
  const turn = lastTurn(thread.engine.db, thread.id);
  if (!turn || turn.imported) return;
  const item = { id: randomUUID(), kind: "notice", level: "info", text } as const;
  writeItem(thread.engine.db, turn.id, item);
  thread.feed.emit({ type: "item", item, turnId: turn.id });
}

/** Runs `change`, and shows in the thread if that changed its mode. */
export function withModeNotice(thread: Thread, author: PermissionAuthor, change: () => void): void {
  const oldMode: Mode = thread.record.mode;
  change();
  const { mode } = thread.record;
  if (mode !== oldMode) addNotice(thread, `The mode was changed from ${oldMode} to ${mode} ${authorPhrases[author]}.`);
}

export function addTrustNotice(thread: Thread, author: PermissionAuthor, isTrusted: boolean): void {
  addNotice(
    thread,
    `${isTrusted ? "The project was trusted" : "The project's trust was withdrawn"} ${authorPhrases[author]}.`,
  );
}
