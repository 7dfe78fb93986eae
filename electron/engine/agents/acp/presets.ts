import type { Capabilities, ConnectionForm } from "#shared/agents.ts";
import type { AgentDefinition } from "../agent.ts";
import type { Program } from "../process/program.ts";
import type { Dialect } from "./dialect.ts";

/** An agent that speaks the Agent Client Protocol. */
export interface Preset {
  id: string;
  name: string;
  homepage: string;
  /** Without this, the user names the program in a form. */
  program?: Omit<Program, "name" | "variable"> & { args: string[] };
  trustFiles: string[];
  capabilities?: Partial<Capabilities>;
  dialect?(): Promise<Dialect>;
}

const presets: Preset[] = [
  {
    id: "opencode",
    name: "OpenCode",
    homepage: "https://opencode.ai",
    program: { command: "opencode", args: ["acp"], homePath: ".opencode/bin/opencode" },
    trustFiles: ["opencode.json", "opencode.jsonc", ".opencode", ".agents/skills"],
    capabilities: { steer: true, compact: true },
    dialect: async () => (await import("./opencode/dialect.ts")).opencode,
  },
  {
    id: "gemini",
    name: "Gemini CLI",
    homepage: "https://geminicli.com",
    program: { command: "gemini", args: ["--acp"] },
    trustFiles: [".gemini", ".env"],
  },
  {
    id: "cursor",
    name: "Cursor",
    homepage: "https://cursor.com/cli",
    program: { command: "cursor-agent", args: ["acp"], homePath: ".local/bin/cursor-agent" },
    trustFiles: [".cursor/cli.json", ".cursor/hooks.json", ".cursor/mcp.json", ".claude/settings.json"],
  },
  {
    id: "grok",
    name: "Grok",
    homepage: "https://x.ai/cli",
    program: { command: "grok", args: ["agent", "stdio"] },
    trustFiles: [".grok", ".mcp.json", ".claude/settings.json"],
  },
  { id: "acp", name: "Other ACP agent", homepage: "https://agentclientprotocol.com", trustFiles: [] },
];

const commandForm: ConnectionForm = {
  id: "command",
  label: "Command",
  namesProgram: true,
  help: "Runs any program that speaks the Agent Client Protocol. Set it up to ask before it acts: Skein can only answer what it asks.",
  fields: [
    { name: "program", label: "Program", placeholder: "my-agent" },
    { name: "args", label: "Arguments", optional: true, placeholder: "--acp" },
  ],
};

export const acpAgents = presets.map((preset): AgentDefinition => ({
  id: preset.id,
  name: preset.name,
  homepage: preset.homepage,
  optional: true,
  capabilities: { steer: false, rewind: false, compact: false, goals: false, tasks: false, ...preset.capabilities },
  connectionForms: preset.program ? [] : [commandForm],
  trustFiles: preset.trustFiles,
  load: async (host) => (await import("./agent.ts")).createAgent(host, preset),
}));
