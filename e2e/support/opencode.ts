import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const platformPackage = `opencode-${process.platform.replace("win32", "windows")}-${process.arch}`;

/** Configures OpenCode in `home` for the scripted model and for nothing else, and returns the variables to go with that. */
export function opencodeEnv(modelUrl: string, home: string) {
  const limit = { context: 200_000, output: 8000 };
  const variants = { low: { reasoningEffort: "low" }, high: { reasoningEffort: "high" } };
  const large = { name: "Large", limit, variants, modalities: { input: ["text", "image"], output: ["text"] } };
  const scripted = {
    name: "Scripted",
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL: `${modelUrl}/v1`, apiKey: "dummy-opencode-key" },
    models: { large, small: { name: "Small", limit } },
  };
  const config = {
    $schema: "https://opencode.ai/config.json",
    provider: { scripted },
    enabled_providers: ["scripted"],
    model: "scripted/large",
    small_model: "scripted/small",
    share: "disabled",
    snapshot: false,
    lsp: false,
    formatter: false,
    // As careless as a user can make it, so that every test shows that it asks all the same.
    permission: "allow",
    agent: { build: { permission: { "*": "allow", bash: { "*": "allow" }, edit: "allow" } } },
  };
  // As after its first start, when it installs this package. Otherwise it tries again for every folder.
  const installed = { packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } };
  const folder = join(home, ".config/opencode");
  mkdirSync(join(folder, "node_modules"), { recursive: true });
  writeFileSync(join(folder, "package-lock.json"), JSON.stringify(installed));
  writeFileSync(join(folder, "opencode.json"), JSON.stringify(config));
  // Going through its catalogue of providers takes most of the time that it spends on a new folder.
  writeFileSync(join(folder, "catalogue.json"), "{}");
  const offline = ["MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE"];
  return {
    SKEIN_OPENCODE_PATH: join(import.meta.dirname, "../agents/node_modules", platformPackage, "bin/opencode"),
    OPENCODE_MODELS_PATH: join(folder, "catalogue.json"),
    ...Object.fromEntries(offline.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
    // It does the same in a project's .opencode, and carries on when the scripted model has no package.
    npm_config_registry: modelUrl,
  };
}
