import type { AgentDefinition } from "../agent.ts";
import { connectionForms } from "./forms.ts";

export const claude: AgentDefinition = {
  id: "claude",
  name: "Claude Code",
  homepage: "https://claude.com/product/claude-code",
  capabilities: { steer: true, rewind: true, compact: true, goals: false, tasks: true, history: true },
  connectionForms,
  trustFiles: [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".claude/agents",
    ".claude/commands",
    ".claude/skills",
    ".claude/workflows",
    ".mcp.json",
  ],
  load: async (host) => (await import("./agent.ts")).createAgent(host),
  history: async (host) => (await import("./history.ts")).createHistory(host),
};
