import { create } from "zustand";
import type { ImportStatus } from "#shared/api/history.ts";
import { api, orpc, queryClient } from "../api/client.ts";

/** Each agent's latest import, whether the window or the command began it. */
export const useImports = create<Record<string, ImportStatus>>(() => ({}));

export const sourcesQuery = orpc.history.sources.queryOptions();

export function isRunning(status: ImportStatus | undefined): boolean {
  return status?.stage === "listing" || status?.stage === "reading";
}

/** Runs for as long as the page lives. */
export async function watchImports(): Promise<void> {
  for await (const statuses of await api.history.progress()) {
    useImports.setState(Object.fromEntries(statuses.map((status) => [status.agent, status])));
    if (!statuses.every(isRunning)) void queryClient.invalidateQueries({ queryKey: sourcesQuery.queryKey });
  }
}

/** How far it is, or how it ended. */
export function describeImport({ stage, done, total, imported, updated }: ImportStatus): string {
  const count = (value: number): string => value.toLocaleString("en");
  if (stage === "listing") return "Looking for sessions";
  if (stage === "reading") return `${count(done)} of ${count(total)}`;
  if (stage === "failed") return "The import failed.";
  const changes = `${count(imported)} imported${updated > 0 ? `, ${count(updated)} updated` : ""}.`;
  if (stage === "cancelled") return `Cancelled with ${changes}`;
  return imported + updated > 0 ? changes : "Nothing was new.";
}
