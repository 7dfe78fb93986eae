import type { AccountInfo } from "@anthropic-ai/claude-agent-sdk/core";
import type { AgentProbe, Model } from "#shared/agents.ts";
import { type ClaudeProcess, type Runtime, withoutSession } from "./launch.ts";
import { type Profile, profileModels } from "./profiles.ts";
import { checkVersion, findClaude, readVersion } from "./program.ts";

const signedOut =
  'Claude Code is not signed in. Run "claude" in a terminal and sign in there, or add a key for another endpoint.';

function hasAccess({ email, subscriptionType, tokenSource, apiKeySource, apiProvider }: AccountInfo): boolean {
  const sources = [email, subscriptionType, tokenSource, apiKeySource];
  return sources.some((source) => source && source !== "none") || (apiProvider ?? "firstParty") !== "firstParty";
}

async function accountModels({ init, control }: ClaudeProcess, env: Record<string, string>): Promise<Model[]> {
  if (!hasAccess(init.account)) return [];
  const { effective, applied } = await control.getSettings();
  const models = init.models.map((model): Model => {
    return { id: model.value, name: model.displayName, images: true, efforts: model.supportedEffortLevels ?? [] };
  });
  // The alias "default" ignores the model that the user has set, so that one goes first.
  const id = effective.env?.ANTHROPIC_MODEL || env.ANTHROPIC_MODEL || effective.model || "default";
  const first = models.find((model) => model.id === id) ?? { id, name: id, images: true, efforts: [] };
  const defaultEffort = first.efforts.find((effort) => effort === applied?.effort);
  return [{ ...first, defaultEffort }, ...models.filter((model) => model !== first)];
}

export async function probe(runtime: Runtime, profiles: Profile[]): Promise<AgentProbe> {
  const { env } = runtime.host;
  const connections = profiles.map(({ id, name, url }) => ({ id, label: name, detail: new URL(url).host }));
  const found: AgentProbe = { version: null, path: null, problem: null, models: [], connections };
  try {
    found.path = await findClaude(env);
    found.version = await readVersion(found.path, env);
    checkVersion(found.version);
    const own = await withoutSession(runtime, {}, (process) => accountModels(process, env));
    found.models = [...own, ...profiles.flatMap(profileModels)];
    if (!found.models.length) found.problem = signedOut;
  } catch (error) {
    found.problem = (error as Error).message;
  }
  return found;
}
