import { z } from "zod";
import type { Model, SlashCommand } from "#shared/agents.ts";
import type { Server } from "./server.ts";

// What Codex offers: its settings, account, models and skills.

const settings = z.object({
  model: z.string().nullish(),
  model_reasoning_effort: z.string().nullish(),
  mcp_servers: z.record(z.string(), z.unknown()).nullish(),
});

export type Settings = z.infer<typeof settings>;

export async function readSettings(server: Server): Promise<Settings> {
  return z.object({ config: settings }).parse(await server.request("config/read", {})).config;
}

export async function isSignedIn(server: Server): Promise<boolean> {
  const answer = z.object({ account: z.unknown(), requiresOpenaiAuth: z.boolean() });
  const { account, requiresOpenaiAuth } = answer.parse(await server.request("account/read", {}));
  return Boolean(account) || !requiresOpenaiAuth;
}

const listedModel = z.object({
  model: z.string(),
  displayName: z.string(),
  isDefault: z.boolean(),
  inputModalities: z.array(z.string()),
  supportedReasoningEfforts: z.array(z.object({ reasoningEffort: z.string() })),
  defaultReasoningEffort: z.string(),
});

export async function listModels(server: Server): Promise<Model[]> {
  const [answer, chosen] = await Promise.all([server.request("model/list", { limit: 1000 }), readSettings(server)]);
  const { data } = z.object({ data: z.array(listedModel) }).parse(answer);
  const models = data.map((model): Model => ({
    id: model.model,
    name: model.displayName,
    images: model.inputModalities.includes("image"),
    efforts: model.supportedReasoningEfforts.map((level) => level.reasoningEffort),
    defaultEffort: model.defaultReasoningEffort,
  }));
  const id = chosen.model ?? data.find((model) => model.isDefault)?.model;
  if (!id) return models;
  // The list has only OpenAI's models, whichever provider is set.
  const first = models.find((model) => model.id === id) ?? { id, name: id, images: true, efforts: [] };
  const defaultEffort = first.efforts.find((effort) => effort === chosen.model_reasoning_effort) ?? first.defaultEffort;
  return [{ ...first, defaultEffort }, ...models.filter((model) => model !== first)];
}

const skill = z.object({ name: z.string(), description: z.string(), path: z.string(), enabled: z.boolean() });

export type Skill = z.infer<typeof skill>;

export async function listSkills(server: Server, cwd: string): Promise<Skill[]> {
  const answer = z.object({ data: z.array(z.object({ skills: z.array(skill) })) });
  const { data } = answer.parse(await server.request("skills/list", { cwds: [cwd] }));
  return data.flatMap(({ skills }) => skills).filter(({ enabled }) => enabled);
}

export function toCommands(skills: Skill[]): SlashCommand[] {
  return [
    { name: "compact", description: "Replace the conversation so far with a summary", kind: "command" },
    ...skills.map(({ name, description }): SlashCommand => ({ name, description, kind: "skill" })),
  ];
}
