import { acpAgents } from "./acp/presets.ts";
import type { AgentDefinition } from "./agent.ts";
import { claude } from "./claude/definition.ts";
import { codex } from "./codex/definition.ts";
import { zcode } from "./zcode/definition.ts";

export const definitions: AgentDefinition[] = [zcode, claude, codex, ...acpAgents];
