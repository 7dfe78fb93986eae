import type { SDKResultMessage } from "@anthropic-ai/claude-agent-sdk/core";
import { raceSignal } from "race-signal";
import type { AgentProbe } from "#shared/agents.ts";
import type { Agent, AgentHost } from "../agent.ts";
import { type Incoming, type Runtime, withoutSession } from "./launch.ts";
import { probe } from "./probe.ts";
import { type Choice, choose, readProfiles, removeProfile, saveProfile } from "./profiles.ts";
import { errorOf, refusal } from "./results.ts";
import { Session } from "./session.ts";
import { listCommands } from "./state.ts";
import { settingSources } from "./trust.ts";

export async function createAgent(host: AgentHost): Promise<Agent> {
  const runtime: Runtime = { host, running: new Set(), disposed: false };
  let profiles = await readProfiles(host);
  let defaultModel: string | undefined;
  let lastModel: string | null = null;

  async function probeNow(): Promise<AgentProbe> {
    const found = await probe(runtime, profiles);
    defaultModel = found.models[0]?.id;
    return found;
  }

  async function chooseModel(id: string | null): Promise<Choice> {
    const known = id ?? defaultModel;
    if (known) return choose(known, profiles);
    const { models, problem } = await probeNow();
    if (!models[0]) throw new Error(problem ?? "Claude Code offers no model.");
    return choose(models[0].id, profiles);
  }

  async function afterChange(): Promise<void> {
    profiles = await readProfiles(host);
    defaultModel = undefined;
    lastModel = null;
  }

  async function generateText(prompt: string, model: string | null, signal?: AbortSignal): Promise<string> {
    const { name, profile } = await chooseModel(model);
    signal?.throwIfAborted();
    const answer = Promise.withResolvers<SDKResultMessage | string>();
    function onMessage(message: Incoming): void {
      const refused = refusal(message);
      if (refused) answer.resolve(refused.message);
      else if (message.type === "result") answer.resolve(message);
    }
    const options = { model: name, profile, tools: [], verbatimPrompts: true, onMessage };
    return withoutSession(runtime, options, async ({ write, ended }) => {
      signal?.throwIfAborted();
      write({ type: "user", parent_tool_use_id: null, message: { role: "user", content: prompt } });
      const result = await raceSignal(Promise.race([answer.promise, ended]), signal);
      if (typeof result === "string") throw new Error(`Claude Code gave no answer. ${result}`);
      if (result.is_error || result.subtype !== "success") throw new Error(errorOf(result)?.message);
      return result.result;
    });
  }

  return {
    probe: probeNow,
    commands: (place) =>
      withoutSession(runtime, { cwd: place.cwd, settingSources: settingSources(place) }, async ({ init }) =>
        listCommands(init.commands, place.cwd, host.env),
      ),
    async open(options) {
      const session = new Session(runtime, options, (id) => chooseModel((lastModel = id)));
      // The model is only named with the first message. A good guess saves a restart then.
      const guess = session.lastModel ?? lastModel;
      await session.start(await (guess ? chooseModel(guess).catch(() => chooseModel(null)) : chooseModel(null)));
      return session;
    },
    generateText,
    connect: (form, values) => saveProfile(host, form, values).then(afterChange),
    disconnect: (id) => removeProfile(host, id).then(afterChange),
    async dispose() {
      runtime.disposed = true;
      await Promise.all([...runtime.running].map((process) => process.stop()));
    },
  };
}
