import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const zcodePath = (version: string) =>
  join(import.meta.dirname, `../agents/node_modules/zcode-${version}/vendor/zcode.cjs`);

/** Configures ZCode in `home` for the scripted model, and returns the variables that go with that. */
export function zcodeEnv(modelUrl: string, home: string, version: string) {
  const save = (path: string, value: object) => {
    mkdirSync(dirname(join(home, ".zcode", path)), { recursive: true });
    writeFileSync(join(home, ".zcode", path), JSON.stringify(value));
  };
  const config = {
    group: "standard-personal",
    access: { type: "api-key", apiKey: "dummy-zcode-key" },
    api: { type: "anthropic-messages", baseUrl: modelUrl },
    personalModelIds: ["GLM-5.3", "GLM-5.3-Flash"],
  };
  save("v2/provider_config.json", {
    schemaVersion: 1,
    config: {
      providerConfigRules: { providerRules: [{ providerId: "mock", config }] },
      modelConfigRules: { providerModelRules: [], manualProviderModelRules: [] },
    },
  });
  // The same provider, where releases from before the provider catalogue keep it.
  const models = { "GLM-5.3": {}, "GLM-5.3-Flash": { modalities: { input: ["text", "image"] } } };
  const options = { baseURL: modelUrl, apiKey: config.access.apiKey };
  save("v2/config.json", { provider: { mock: { kind: "anthropic", options, models } } });
  for (const file of ["cli/config.json", "cli/setting.json"]) save(file, { plugins: { enabled: false } });
  return {
    SKEIN_ZCODE_PATH: zcodePath(version),
    // ZCode's calls to its own services, and anything else that it would fetch, end at the scripted model.
    ZCODE_BASE_URL: modelUrl,
    ZCODE_HTTP_PROXY: modelUrl,
    ZCODE_NO_PROXY: "127.0.0.1",
    ZCODE_MODEL_RETRY_MAX_RETRIES: "2",
    ZCODE_MODEL_RETRY_BASE_DELAY_MS: "10",
  };
}
