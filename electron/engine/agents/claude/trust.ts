import type { SettingSource } from "@anthropic-ai/claude-agent-sdk/core";
import type { Place } from "../agent.ts";

/** Turning off hooks and MCP servers is not enough: a project's settings can also run a key helper or redirect. */
export function settingSources({ trusted }: Place): SettingSource[] {
  return trusted ? ["user", "project", "local"] : ["user"];
}
