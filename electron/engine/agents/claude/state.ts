import { existsSync } from "node:fs";
import { join } from "node:path";
import type { SlashCommand as ClaudeCommand } from "@anthropic-ai/claude-agent-sdk/core";
import type { SessionState, SlashCommand } from "#shared/agents.ts";
import type { ClaudeProcess, Control } from "./launch.ts";
import { configFolder } from "./program.ts";

/** Built-in commands that need a terminal or a scheduler, or that would go behind the thread's own controls. */
const hiddenCommand =
  /^(__.*|agents|auto-mode-setup|color|config|doctor|effort|fast|focus|heapdump|list-agents|loop|model|reload-plugins|rename|workflow-launch-exec)$/;

/** Claude Code lists skills and commands alike, so a skill is told by its folder. */
export function listCommands(commands: ClaudeCommand[], cwd: string, env: Record<string, string>): SlashCommand[] {
  const folders = [join(cwd, ".claude"), configFolder(env)];
  const isSkill = (name: string): boolean => folders.some((folder) => existsSync(join(folder, "skills", name)));
  return commands
    .filter(({ name, builtin }) => !(builtin && hiddenCommand.test(name)))
    .map(({ name, description }) => ({ name, description, kind: isSkill(name) ? "skill" : "command" }));
}

/** Any detail beyond the summary would cost requests to the endpoint. */
export async function readContext(control: Control): Promise<Partial<SessionState>> {
  const { categories, totalTokens, maxTokens } = await control.getContextUsage({ detail: "summary" });
  const used = categories.filter(({ kind, tokens }) => kind === "used" && tokens > 0);
  const total = used.reduce((sum, { tokens }) => sum + tokens, 0);
  const sources = used.map(({ name, tokens }) => ({ name, share: tokens / total }));
  return { context: { usedTokens: totalTokens, maxTokens, sources } };
}

export function mcpServers(servers: { name: string; status: string }[]): Partial<SessionState> {
  return {
    mcpServers: servers
      .filter(({ status }) => status !== "disabled")
      .map(({ name, status }) => ({
        name,
        status: status === "connected" || status === "pending" ? status : "failed",
      })),
  };
}

/** Claude Code prices every turn, but only a key used with Anthropic's own endpoint is billed that way. */
export async function paysListPrice({ init, control }: ClaudeProcess, env: Record<string, string>): Promise<boolean> {
  const { apiKeySource = "none", subscriptionType, apiProvider } = init.account;
  if (apiKeySource === "none" || subscriptionType || apiProvider !== "firstParty") return false;
  const { effective } = await control.getSettings();
  return !(effective.env?.ANTHROPIC_BASE_URL ?? env.ANTHROPIC_BASE_URL);
}
