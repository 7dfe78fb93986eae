import { join } from "node:path";
import { z } from "zod";
import type { AgentHost } from "../agent.ts";
import { desktopFile, readConfig } from "./config.ts";
import { homeFolder } from "./locate.ts";
import { connectedPlans } from "./plan-keys.ts";

// The user's own providers together with the plan keys given to Skein, in the two forms that ZCode takes them in.

const headers = z.record(z.string(), z.string()).nullish();

function keepSecrets(host: AgentHost, key: string | null | undefined, sent: z.output<typeof headers>): void {
  if (key) host.keepSecret(key);
  for (const [name, value] of Object.entries(sent ?? {})) if (/auth|key|token/i.test(name)) host.keepSecret(value);
}

const providerRule = z.looseObject({
  config: z
    .looseObject({
      access: z.looseObject({ apiKey: z.string().nullish() }).nullish(),
      api: z.looseObject({ headers }).nullish(),
    })
    .nullish(),
});

const personalFile = z.looseObject({
  schemaVersion: z.number().default(1),
  config: z
    .looseObject({
      providerConfigRules: z.looseObject({ providerRules: z.array(providerRule).default([]) }).prefault({}),
      modelConfigRules: z.unknown().default(() => ({ providerModelRules: [], manualProviderModelRules: [] })),
    })
    .prefault({}),
});

/** The text of a personal provider file. ZCode reads only one, so it gets a copy of the user's with the plans added. */
export function providerFile(host: AgentHost): string {
  const path = host.env.ZCODE_PERSONAL_PROVIDER_CONFIG_FILE || desktopFile(host.env, "provider_config.json");
  const file = readConfig(path, personalFile);
  const rules = file.config.providerConfigRules.providerRules;
  for (const { config } of rules) keepSecrets(host, config?.access?.apiKey, config?.api?.headers);
  for (const { id, label, template, key, customAddress } of connectedPlans(host)) {
    // ZCode signs requests made with a plan key, and refuses to do that without HTTPS.
    const access = { type: customAddress?.startsWith("http:") ? "api-key" : "zhipu-coding-plan-api-key", apiKey: key };
    const api = customAddress ? { type: "anthropic-messages", baseUrl: customAddress } : undefined;
    const config = { group: "standard-personal", access, api };
    rules.push({ providerId: `skein-${id}`, providerName: label, templateId: template, config });
  }
  return JSON.stringify(file);
}

const legacyModel = z.object({
  name: z.string().optional(),
  limit: z.object({ context: z.number().optional(), output: z.number().optional() }).optional(),
  modalities: z.object({ input: z.array(z.string()).optional() }).optional(),
});

const legacyProvider = z.object({
  kind: z.string().default("openai-compatible"),
  name: z.string().optional(),
  enabled: z.boolean().default(true),
  options: z
    .object({ baseURL: z.string(), apiKey: z.string(), apiKeyRequired: z.boolean(), headers })
    .partial()
    .default({}),
  headers,
  models: z.record(z.string(), legacyModel).default({}),
});

const legacyFile = z.object({
  provider: z.record(z.string(), legacyProvider).default({}),
  model: z.union([z.string(), z.object({ main: z.string() }).transform(({ main }) => main)]).catch(""),
});

/** Releases without a catalogue cannot say what a plan offers. These are the plan's models of their time. */
const legacyPlanModels = { "GLM-5.3": {}, "GLM-5.3-Flash": { modalities: { input: ["text", "image"] } } };

export interface LegacyProviders {
  /** Parameters of `workspace/upsertModelProvider`. */
  providers: { providerId: string; models: { modelId: string }[] }[];
  /** The model to start with. */
  model: { providerId: string; modelId: string } | undefined;
}

export function legacyProviders(host: AgentHost): LegacyProviders {
  const cli = readConfig(join(homeFolder(host.env), ".zcode/cli/config.json"), legacyFile);
  const all = {
    ...cli.provider,
    ...readConfig(desktopFile(host.env, "config.json"), legacyFile).provider,
    ...cli.provider,
  };
  for (const { id, label, key, address, customAddress } of connectedPlans(host)) {
    const options = { baseURL: customAddress ?? address, apiKey: key };
    all[`skein-${id}`] = { kind: "anthropic", name: label, enabled: true, options, models: legacyPlanModels };
  }
  const providers = Object.entries(all).flatMap(([providerId, provider]) => {
    const { baseURL, apiKey, apiKeyRequired } = provider.options;
    const sent = { ...provider.headers, ...provider.options.headers };
    keepSecrets(host, apiKey, sent);
    const fromSignIn = /^builtin:.*-plan$/.test(providerId);
    if (!provider.enabled || fromSignIn || (!apiKey && apiKeyRequired !== false)) return [];
    const models = Object.entries(provider.models).map(([modelId, { name, limit, modalities }]) => ({
      modelId,
      label: name || undefined,
      contextWindow: limit?.context,
      maxOutputTokens: limit?.output,
      supportsImages: modalities?.input?.includes("image"),
    }));
    const key = apiKey ? { source: "inline", value: apiKey } : undefined;
    const label = provider.name || undefined;
    return [{ providerId, kind: provider.kind, label, baseURL, apiKey: key, apiKeyRequired, headers: sent, models }];
  });
  const refs = providers.flatMap(({ providerId, models }) => models.map(({ modelId }) => ({ providerId, modelId })));
  return { providers, model: refs.find((ref) => `${ref.providerId}/${ref.modelId}` === cli.model) ?? refs[0] };
}
