import type { AgentProbe, SlashCommand } from "#shared/agents.ts";
import { messageOf } from "#shared/errors.ts";
import type { Agent, AgentHost } from "../agent.ts";
import { findLaunch, listConnections, removeCommand, saveCommand } from "./launch.ts";
import type { Preset } from "./presets.ts";
import type { Runtime } from "./runtime.ts";

export function createAgent(host: AgentHost, preset: Preset): Agent {
  let loading: Promise<Runtime> | undefined;
  // The protocol's library is not loaded for an agent that is not installed.
  const runtime = (): Promise<Runtime> =>
    (loading ??= import("./runtime.ts").then(
      async ({ Runtime }) => new Runtime(host, preset, await preset.dialect?.()),
    ));

  async function probe(): Promise<AgentProbe> {
    const connections = await listConnections(host);
    const found: AgentProbe = { version: null, path: null, problem: null, models: [], connections };
    try {
      found.path = (await findLaunch(host, preset)).path;
      await (await runtime()).probe(found);
    } catch (error) {
      found.problem = messageOf(error);
    }
    return found;
  }

  return {
    probe,
    commands: async (place): Promise<SlashCommand[]> => (await runtime()).commands(place),
    open: async (options) => (await runtime()).open(options),
    generateText: async (prompt, model, signal) => (await runtime()).generateText(prompt, model, signal),
    connect: (_form, values) => saveCommand(host, values),
    disconnect: () => removeCommand(host),
    dispose: async () => (await loading)?.dispose(),
  };
}
