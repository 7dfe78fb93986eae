import { create } from "zustand";
import type { Prompt } from "#shared/timeline.ts";

// Each draft has a storage key of its own, so that a keystroke writes only that draft.

const emptyDraft: Prompt = { text: "", images: [] };
const useDrafts = create<Record<string, Prompt>>(() => ({}));
const stored = new Map<string, Prompt>();

function storedDraft(key: string): Prompt {
  return stored.getOrInsertComputed(
    key,
    () => JSON.parse(localStorage.getItem(`draft:${key}`) ?? "null") ?? emptyDraft,
  );
}

/** Unsent text and images, kept across restarts. */
export function useDraft(key: string): Prompt {
  return useDrafts((drafts) => drafts[key] ?? storedDraft(key));
}

export function changeDraft(key: string, change: (draft: Prompt) => Partial<Prompt>): void {
  const old = useDrafts.getState()[key] ?? storedDraft(key);
  const draft = { ...old, ...change(old) };
  useDrafts.setState({ [key]: draft });
  if (draft.text || draft.images.length > 0) localStorage.setItem(`draft:${key}`, JSON.stringify(draft));
  else localStorage.removeItem(`draft:${key}`);
}

export function clearDraft(key: string): void {
  changeDraft(key, () => emptyDraft);
}

/** Unlike the draft itself, this does not change with each keystroke. */
export function useHasDraft(key: string): boolean {
  return useDrafts((drafts) => (drafts[key] ?? storedDraft(key)).text !== "");
}
