import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Configures Codex in `home` for the scripted model and for nothing else, and returns the variables to go with that. */
export function codexEnv(modelUrl: string, home: string) {
  const config = `model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false

[model_providers.scripted]
name = "Scripted"
base_url = "${modelUrl}/v1"
wire_api = "responses"
env_key = "SCRIPTED_API_KEY"
request_max_retries = 0
stream_max_retries = 2
`;
  mkdirSync(join(home, ".codex"), { recursive: true });
  writeFileSync(join(home, ".codex/config.toml"), config);
  const vendor = join(
    import.meta.dirname,
    `../agents/node_modules/@openai/codex-${process.platform}-${process.arch}/vendor`,
  );
  return { SKEIN_CODEX_PATH: join(vendor, readdirSync(vendor)[0], "bin/codex"), SCRIPTED_API_KEY: "dummy-codex-key" };
}
