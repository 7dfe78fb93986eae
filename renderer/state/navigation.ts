import { create } from "zustand";
import { persist } from "zustand/middleware";
import type { Project, ThreadSummary } from "#shared/threads.ts";
import { focusComposer } from "../composer/focus.ts";
import { useOverview } from "./overview.ts";

interface Navigation {
  projectId: string | null;
  /** Null shows the project's new thread. */
  threadId: string | null;
  /** Shows the thread beside its rivals. */
  racing?: boolean;
}

export const useNavigation = create<Navigation>()(
  persist((): Navigation => ({ projectId: null, threadId: null }), { name: "navigation" }),
);

export function openThread(thread: ThreadSummary): void {
  // A thread that was just made can be opened before the overview tells of it.
  const { threads } = useOverview.getState();
  if (!threads.has(thread.id)) useOverview.setState({ threads: new Map(threads).set(thread.id, thread) });
  useNavigation.setState({ projectId: thread.projectId, threadId: thread.id, racing: false });
}

export function openRace(thread: ThreadSummary): void {
  openThread(thread);
  useNavigation.setState({ racing: true });
}

export function openNewThread(projectId: string): void {
  useNavigation.setState({ projectId, threadId: null });
  focusComposer();
}

/** The project in view. There is none only while no project has been added. */
export function useCurrentProject(): Project | undefined {
  const id = useNavigation((navigation) => navigation.projectId);
  return useOverview(({ projects }) => projects.find((project) => project.id === id) ?? projects[0]);
}

export function useCurrentThread(): ThreadSummary | undefined {
  const id = useNavigation((navigation) => navigation.threadId);
  return useOverview(({ threads }) => (id ? threads.get(id) : undefined));
}
