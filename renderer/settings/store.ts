import { create } from "zustand";
import { useNavigation } from "../state/navigation.ts";

type Section = "general" | "agents" | "history" | "project";

/** A null section means that the settings are closed. */
export const useSettingsPage = create<{ section: Section | null; projectId: string | null }>(() => ({
  section: null,
  projectId: null,
}));

/** The section `project` is that of the project in view, unless another is named. */
export function openSettings(section: Section = "general", projectId = useNavigation.getState().projectId): void {
  useSettingsPage.setState({ section, projectId });
}

export function closeSettings(): void {
  // Fields save when they are left, and React tells nothing to one that is removed.
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  useSettingsPage.setState({ section: null });
}
