import { createHash } from "node:crypto";
import { readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { writeFile } from "atomically";
import { z } from "zod";
import type { Model } from "#shared/agents.ts";
import type { AgentHost } from "../agent.ts";
import { presets } from "./forms.ts";

const profileSchema = z.object({
  name: z.string("Give the profile a name."),
  url: z.url({ protocol: /^https?$/, error: "The base URL must start with https:// or http://." }),
  key: z.string("Enter the API key.").regex(/^[!-~]+$/, "The API key has a space or an unusual character in it."),
  models: z.string("Name at least one model.").regex(/[^\s,]/, "Name at least one model."),
  contextTokens: z.string().regex(/^[1-9]\d{3,8}$/, "The context window must be a number of tokens, such as 200000."),
});

/** Another endpoint for Claude Code to talk to. */
export type Profile = z.infer<typeof profileSchema> & { id: string };

const profileFile = (host: AgentHost, id: string): string => join(host.folder, `${id}.profile.json`);
const settingsFile = (host: AgentHost, id: string): string => join(host.folder, `${id}.settings.json`);
const modelNames = (profile: Profile): string[] => [...new Set(profile.models.match(/[^\s,]+/g))];

export async function readProfiles(host: AgentHost): Promise<Profile[]> {
  const ids = (await readdir(host.folder)).flatMap((name) => /^(\w+)\.profile\.json$/.exec(name)?.[1] ?? []);
  const read = async (id: string): Promise<Profile> => {
    const profile = profileSchema.parse(JSON.parse(await readFile(profileFile(host, id), "utf8")));
    host.keepSecret(profile.key);
    return { ...profile, id };
  };
  // A damaged file reads as a profile to fill in again; a parser's message could quote the key.
  const results = await Promise.allSettled(ids.map(read));
  return results.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
}

/** A profile's id follows from its name, so filling in a form again keeps its threads working. */
export async function saveProfile(host: AgentHost, form: string, values: Record<string, string>): Promise<void> {
  const given = Object.entries(values).flatMap(([name, value]) => (value.trim() ? [[name, value.trim()]] : []));
  const { data, error } = profileSchema.safeParse({ ...presets[form], ...Object.fromEntries(given) });
  if (error) throw new Error(error.issues[0]?.message);
  host.keepSecret(data.key);
  const id = form === "custom" ? createHash("sha256").update(data.name).digest("hex").slice(0, 8) : form;
  await writeFile(profileFile(host, id), JSON.stringify(data), { mode: 0o600 });
}

export async function removeProfile(host: AgentHost, id: string): Promise<void> {
  if (!(await readProfiles(host)).some((profile) => profile.id === id)) return;
  await Promise.all([profileFile(host, id), settingsFile(host, id)].map((path) => rm(path, { force: true })));
}

export function profileModels(profile: Profile): Model[] {
  return modelNames(profile).map((name) => {
    const isGlm = /^glm-/i.test(name);
    return {
      id: `@${profile.id}/${name}`,
      name,
      group: profile.name,
      images: !isGlm || /\dv\b|5\.3-flash/i.test(name),
      efforts: isGlm ? ["low", "high", "max"] : [],
    };
  });
}

/** A model by Claude Code's name for it, and the profile that serves it unless the user's own account does. */
export interface Choice {
  id: string;
  name: string;
  profile?: Profile;
}

export function choose(id: string, profiles: Profile[]): Choice {
  const [, profileId, name = id] = /^@(\w+)\/(.+)$/.exec(id) ?? [];
  const profile = profiles.find((candidate) => candidate.id === profileId);
  if (profileId && !profile) throw new Error(`The profile for ${name} is gone. Add it again, or choose another model.`);
  return { id, name, profile };
}

/** Every variable through which the user's own account would choose the endpoint, or be sent to it. */
const accountVariable = /^(ANTHROPIC_|CLAUDE_CODE_(OAUTH_|USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC_|GATEWAY)))/;
const blanked = [
  "ANTHROPIC_CUSTOM_HEADERS",
  "ANTHROPIC_MODEL",
  "ANTHROPIC_SMALL_FAST_MODEL",
  "CLAUDE_CODE_OAUTH_TOKEN",
  "CLAUDE_CODE_SUBAGENT_MODEL",
  ...["BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "ANTHROPIC_AWS"].map((provider) => `CLAUDE_CODE_USE_${provider}`),
];

/**
 * The user's and the project's settings files beat the environment, so a profile has to be a settings file too.
 * A file, because a command line is public.
 */
export async function writeProfileSettings(host: AgentHost, profile: Profile, settings: object): Promise<string> {
  const names = modelNames(profile);
  const inherited = Object.keys(host.env).filter((name) => accountVariable.test(name));
  const env = {
    ...Object.fromEntries([...inherited, ...blanked].map((name) => [name, ""])),
    ANTHROPIC_BASE_URL: profile.url,
    // Left empty, either header would be filled from the user's own sign-in.
    ANTHROPIC_AUTH_TOKEN: profile.key,
    ANTHROPIC_API_KEY: profile.key,
    ...Object.fromEntries(["OPUS", "FABLE", "SONNET"].map((alias) => [`ANTHROPIC_DEFAULT_${alias}_MODEL`, names[0]])),
    ANTHROPIC_DEFAULT_HAIKU_MODEL: names.at(-1),
    CLAUDE_CODE_MAX_CONTEXT_TOKENS: profile.contextTokens,
    CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: "1",
  };
  const path = settingsFile(host, profile.id);
  await writeFile(path, JSON.stringify({ ...settings, apiKeyHelper: "", env }), { mode: 0o600, fsync: false });
  return path;
}
