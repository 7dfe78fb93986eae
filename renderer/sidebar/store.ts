import { create } from "zustand";
import { persist } from "zustand/middleware";

export const filterId = "thread-filter";

/** The groups that the user opened or closed, by their row's key. */
export const useOpened = create<Record<string, boolean>>()(persist(() => ({}), { name: "sidebar" }));

export const useFilter = create(() => ({ text: "" }));

export function focusFilter(): void {
  document.getElementById(filterId)?.focus();
}
