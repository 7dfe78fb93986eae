import { create } from "zustand";
import { persist } from "zustand/middleware";

interface Review {
  open: boolean;
  /** It covers the whole window. */
  maximized: boolean;
  targets: Record<string, ReviewTarget>;
  /** The comment that is being written. */
  editing: { id: number; oldText: string; shown?: boolean } | null;
}

/** What a thread's review shows (some turns, what is new, or else everything), and where it scrolls to. */
export interface ReviewTarget {
  turn?: number;
  lastTurn?: number;
  unreviewed?: boolean;
  path?: string;
  comment?: number;
}

export const useReview = create<Review>(() => ({ open: false, maximized: false, targets: {}, editing: null }));

export const useReviewLayout = create(
  persist(() => ({ split: false, hideWhitespace: false, tree: false, maximizedTree: true }), { name: "review" }),
);

export function openReview(threadId: string, target: ReviewTarget): void {
  useReview.setState(({ targets }) => ({ open: true, targets: { ...targets, [threadId]: target } }));
}

/** Scrolls to a file or a comment in the changes that are shown. */
export function reveal(threadId: string, path: string, comment?: number): void {
  openReview(threadId, { ...useReview.getState().targets[threadId], path, comment });
}

export function toggleReview(): void {
  useReview.setState(({ open }) => ({ open: !open, maximized: false }));
}
