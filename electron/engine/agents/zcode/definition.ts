import type { AgentDefinition } from "../agent.ts";
import { plans } from "./plans.ts";

export const zcode: AgentDefinition = {
  id: "zcode",
  name: "ZCode",
  homepage: "https://zcode.z.ai",
  capabilities: { steer: true, rewind: true, compact: true, goals: true, tasks: true, history: true },
  connectionForms: plans.map(({ id, label, keyPage, address }) => ({
    id,
    label,
    help: `Create a key at ${keyPage}. Signing in to the ZCode app does not sign Skein in, and Start Plan cannot be used.`,
    fields: [
      { name: "key", label: "API key", secret: true },
      { name: "address", label: "Endpoint", optional: true, placeholder: address },
    ],
  })),
  trustFiles: ["zcode.json", ".zcode/config.json", ".agents/mcp.json", ".zcode/commands", ".agents/commands"],
  load: async (host) => (await import("./agent.ts")).createAgent(host),
  history: async (host) => (await import("./history.ts")).createHistory(host),
};
