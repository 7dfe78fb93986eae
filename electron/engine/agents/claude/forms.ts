import type { ConnectionForm } from "#shared/agents.ts";

// Claude Code cannot list another endpoint's models, so a preset suggests some and the user may name others.
const glm = { models: "GLM-5.4, GLM-5.3, GLM-5.3-Flash", contextTokens: "500000" };

/** The values that a form starts from. */
export const presets: Record<string, Record<string, string>> = {
  zai: { ...glm, name: "Z.ai", url: "https://api.z.ai/api/anthropic" },
  bigmodel: { ...glm, name: "BigModel", url: "https://open.bigmodel.cn/api/anthropic" },
  custom: { contextTokens: "200000" },
};

const key = { name: "key", label: "API key", secret: true };
const context = { name: "contextTokens", label: "Context window in tokens", optional: true };
const glmFields = [
  key,
  { name: "models", label: "Models", optional: true, placeholder: glm.models },
  { ...context, placeholder: glm.contextTokens },
];
const promise = "Your Anthropic key and sign-in are never sent there.";

export const connectionForms: ConnectionForm[] = [
  {
    id: "zai",
    label: "GLM through Z.ai",
    help: `Runs Claude Code on GLM with a Z.ai key. ${promise}`,
    fields: glmFields,
  },
  {
    id: "bigmodel",
    label: "GLM through BigModel",
    help: `Runs Claude Code on GLM with a BigModel key. ${promise}`,
    fields: glmFields,
  },
  {
    id: "custom",
    label: "Another endpoint",
    help: `Runs Claude Code on any endpoint that speaks Anthropic's Messages API. ${promise}`,
    fields: [
      { name: "name", label: "Name" },
      { name: "url", label: "Base URL", placeholder: "https://example.com/anthropic" },
      key,
      { name: "models", label: "Models", placeholder: "first-model, second-model" },
      { ...context, placeholder: "200000" },
    ],
  },
];
