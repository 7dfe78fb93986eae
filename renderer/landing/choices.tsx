import type { ReactNode } from "react";
import { create } from "zustand";
import { persist } from "zustand/middleware";
import type { Strategy } from "#shared/landing.ts";
import { Segmented } from "../ui/Segmented.tsx";

interface Choices {
  /** By project. */
  strategies: Record<string, Strategy>;
  /** Commit messages that the user has edited and not yet used, by thread. */
  messages: Record<string, string | undefined>;
}

const useChoices = create<Choices>()(persist((): Choices => ({ strategies: {}, messages: {} }), { name: "landing" }));

export function useStrategy(projectId: string): Strategy {
  return useChoices(({ strategies }) => strategies[projectId] ?? "squash");
}

export function useEditedMessage(threadId: string): string | undefined {
  return useChoices(({ messages }) => messages[threadId]);
}

export function editedMessage(threadId: string): string | undefined {
  return useChoices.getState().messages[threadId]?.trim() || undefined;
}

export function editMessage(threadId: string, message: string | undefined): void {
  useChoices.setState(({ messages }) => ({ messages: { ...messages, [threadId]: message } }));
}

const options: { value: Strategy; label: string; hint: string }[] = [
  { value: "squash", label: "Squash", hint: "All the work as one commit" },
  { value: "merge", label: "Merge", hint: "Its commits, under a merge commit" },
  { value: "rebase", label: "Rebase", hint: "Its commits, one after another" },
];

export function StrategyPicker({ projectId }: { projectId: string }): ReactNode {
  const value = useStrategy(projectId);
  const choose = (strategy: Strategy): void =>
    void useChoices.setState(({ strategies }) => ({ strategies: { ...strategies, [projectId]: strategy } }));
  return (
    <div className="flex items-center gap-3">
      <Segmented label="Strategy" value={value} options={options} onChange={choose} />
      <p className="text-sm text-faint">{options.find((option) => option.value === value)?.hint}</p>
    </div>
  );
}
