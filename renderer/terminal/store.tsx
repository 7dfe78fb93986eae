import { skipToken, useQuery } from "@tanstack/react-query";
import { create } from "zustand";
import { persist } from "zustand/middleware";
import type { ProjectAction } from "#shared/settings.ts";
import type { ThreadSummary } from "#shared/threads.ts";
import { api, orpc, perform } from "../api/client.ts";
import { focusComposer } from "../composer/focus.ts";
import { showTrustDialog } from "../projects/add.tsx";
import { useOverview } from "../state/overview.ts";
import { threadViewNow } from "../state/threads.ts";

/** By thread: whether its terminals are in view, and the one that was chosen last. */
export const usePanels = create<Record<string, { open: boolean; active?: string }>>()(
  persist(() => ({}), { name: "terminals" }),
);

/** The terminal that takes the keyboard once it is in view. Merely switching threads leaves that to the composer. */
export const useWantsFocus = create<{ terminal?: string }>(() => ({}));

export function showTerminal(thread: string, terminal: string): void {
  usePanels.setState({ [thread]: { open: true, active: terminal } });
  useWantsFocus.setState({ terminal });
}

export function hideTerminals(thread: string): void {
  usePanels.setState((panels) => ({ [thread]: { ...panels[thread], open: false } }));
  focusComposer();
}

export function openTerminal(thread: string, action?: string): void {
  perform(async () => showTerminal(thread, await api.terminals.open({ thread, action })));
}

export function toggleTerminal(thread: string): void {
  const tabs = threadViewNow(thread)?.state.terminals ?? [];
  const panel = usePanels.getState()[thread];
  const tab = tabs.find(({ id }) => id === panel?.active) ?? tabs.at(-1);
  if (!tab) openTerminal(thread);
  else if (panel?.open) hideTerminals(thread);
  else showTerminal(thread, tab.id);
}

export function openInEditor(thread: string, path?: string, line?: number): void {
  perform(() => api.editor.open({ thread, path, line }));
}

/** What is wrong with a broken `skein.json` shows in the project's settings. */
export function useProjectActions(thread: ThreadSummary | undefined): (ProjectAction & { run(): void })[] {
  const project = useOverview(({ projects }) => projects.find(({ id }) => id === thread?.projectId));
  const input = project ? { project: project.id } : skipToken;
  const { data } = useQuery(orpc.projects.readFile.queryOptions({ input, refetchOnWindowFocus: true }));
  if (!thread || !project) return [];
  return (data?.actions ?? []).map((action) => ({
    ...action,
    run: project.trusted ? () => openTerminal(thread.id, action.name) : () => showTrustDialog(project),
  }));
}
