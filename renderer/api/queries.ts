import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import type { AgentStatus } from "#shared/agents.ts";
import { defaultSettings, type Settings } from "#shared/settings.ts";
import { api, orpc, queryClient } from "./client.ts";

const agentsQuery = orpc.agents.list.queryOptions({ input: {}, staleTime: Infinity });
const settingsQuery = orpc.app.settings.queryOptions({ staleTime: Infinity });

export function useAgents(): UseQueryResult<AgentStatus[]> {
  return useQuery(agentsQuery);
}

export function useAgent(id: string | undefined): AgentStatus | undefined {
  return useAgents().data?.find((agent) => agent.id === id);
}

/** Checks the programs and configuration of these agents, or of all, again. */
export async function refreshAgents(only?: string[]): Promise<void> {
  // The answer waits for the slowest agent, and by then another may have gained a connection.
  await api.agents.list({ refresh: only ?? true });
  await reloadAgents();
}

/** Takes in what the engine found when it checked by itself. */
export function reloadAgents(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: agentsQuery.queryKey });
}

export function useSettings(): Settings {
  return useQuery(settingsQuery).data ?? defaultSettings;
}

export async function updateSettings(changes: Partial<Settings>): Promise<void> {
  queryClient.setQueryData(settingsQuery.queryKey, await api.app.updateSettings(changes));
}
