import { create } from "zustand";
import type { OverviewEvent } from "#shared/events.ts";
import type { Project, ThreadSummary } from "#shared/threads.ts";
import { api } from "../api/client.ts";

interface Overview {
  loaded: boolean;
  error: Error | null;
  projects: Project[];
  threads: Map<string, ThreadSummary>;
}

/** Every project and thread, kept current by the engine. */
export const useOverview = create<Overview>(() => ({ loaded: false, error: null, projects: [], threads: new Map() }));

function reduceOverview(overview: Overview, events: OverviewEvent[]): Partial<Overview> {
  let { projects } = overview;
  const threads = new Map(overview.threads);
  for (const event of events) {
    if (event.type === "threads" && event.isComplete) threads.clear();
    if (event.type === "projects") projects = event.projects;
    else if (event.type === "threads") for (const thread of event.threads) threads.set(thread.id, thread);
    else threads.delete(event.id);
  }
  return { loaded: true, projects, threads };
}

/** Runs for as long as the page lives. */
export async function watchOverview(): Promise<void> {
  try {
    for await (const events of await api.app.overview()) useOverview.setState((old) => reduceOverview(old, events));
  } catch (error) {
    useOverview.setState({ error: error as Error });
  }
}

/** Whether the thread can be restored or run again right now. */
export function useIsIdle(threadId: string): boolean {
  return useOverview(({ threads }) => threads.get(threadId)?.status === "idle");
}
