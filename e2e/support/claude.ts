import { join } from "node:path";

const platformPackage = `@anthropic-ai/claude-agent-sdk-${process.platform}-${process.arch}`;
const executable = process.platform === "win32" ? "claude.exe" : "claude";

export const claudePath = join(import.meta.dirname, "../../node_modules", platformPackage, executable);

export function claudeEnv(modelUrl: string) {
  return {
    SKEIN_CLAUDE_PATH: claudePath,
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: "dummy-anthropic-key",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
    CLAUDE_CODE_MAX_RETRIES: "2",
    CLAUDE_CODE_NO_MODEL_FALLBACK: "1",
    DISABLE_AUTOUPDATER: "1",
  };
}
