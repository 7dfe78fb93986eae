import type { AgentDefinition } from "../agent.ts";

export const codex: AgentDefinition = {
  id: "codex",
  name: "Codex",
  homepage: "https://developers.openai.com/codex/cli",
  optional: true,
  capabilities: { steer: true, rewind: true, compact: true, goals: false, tasks: true },
  connectionForms: [],
  trustFiles: [".codex/config.toml", ".codex/hooks.json", ".codex/rules", ".codex/agents"],
  load: async (host) => (await import("./agent.ts")).createAgent(host),
};
