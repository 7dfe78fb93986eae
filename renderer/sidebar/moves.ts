import type { ThreadSummary } from "#shared/threads.ts";
import { openThread, useNavigation } from "../state/navigation.ts";
import { useOverview } from "../state/overview.ts";
import { needsUser, sidebarRows } from "./rows.ts";
import { useFilter, useOpened } from "./store.ts";

function step(threads: ThreadSummary[], by: 1 | -1): void {
  const index = threads.findIndex(({ id }) => id === useNavigation.getState().threadId);
  const next = threads.at(index < 0 && by < 0 ? -1 : (index + by) % threads.length);
  if (next) openThread(next);
}

/** Goes round the threads as the sidebar lists them. */
export function stepThread(by: 1 | -1): void {
  const { projects, threads } = useOverview.getState();
  const rows = sidebarRows(projects, threads.values(), useOpened.getState(), useFilter.getState().text);
  step(
    rows.flatMap((row) => (row.kind === "thread" ? row.thread : [])),
    by,
  );
}

/** Those that wait come before those that are unread, and the oldest first. */
export function openNextForYou(): void {
  const waiting = (thread: ThreadSummary): number => Number(thread.status === "waiting");
  const threads = [...useOverview.getState().threads.values()].filter(needsUser);
  step(
    threads.sort((a, b) => waiting(b) - waiting(a) || a.updatedAt - b.updatedAt),
    1,
  );
}
