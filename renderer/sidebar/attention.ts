import { useEffect } from "react";
import type { ThreadSummary } from "#shared/threads.ts";
import { useSettings } from "../api/queries.ts";
import { openThread } from "../state/navigation.ts";
import { useOverview } from "../state/overview.ts";
import { needsUser } from "./rows.ts";

export function useCountForYou(): number {
  return useOverview(({ threads }) => [...threads.values()].filter(needsUser).length);
}

function newsOf(thread: ThreadSummary, before: ThreadSummary | undefined): string | undefined {
  if (!before || before.status === thread.status || before.status === "archived") return undefined;
  if (thread.status === "waiting") return "Waiting for your answer";
  if (thread.status !== "idle" || thread.lastOutcome === "interrupted") return undefined;
  return thread.lastOutcome === "failed" ? "The turn failed" : "Finished";
}

/** Mounted once. The shell shows the badge and the notifications only while the window is not in front. */
export function Attention(): null {
  const { notifications } = useSettings();
  const count = useCountForYou();
  useEffect(() => window.desktop.setBadge(count), [count]);
  useEffect(() => {
    if (!notifications) return;
    return useOverview.subscribe(({ threads }, before) => {
      for (const thread of threads.values()) {
        const news = newsOf(thread, before.threads.get(thread.id));
        if (news) window.desktop.notify(thread.id, thread.title, news);
      }
    });
  }, [notifications]);
  useEffect(
    () =>
      window.desktop.onOpenThread((id) => {
        const thread = useOverview.getState().threads.get(id);
        if (thread) openThread(thread);
      }),
    [],
  );
  return null;
}
