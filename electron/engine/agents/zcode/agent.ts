import { randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { raceSignal } from "race-signal";
import { z } from "zod";
import type { AgentProbe } from "#shared/agents.ts";
import type { Agent, AgentHost } from "../agent.ts";
import { followUp, readConfig } from "./config.ts";
import { removeLeftovers } from "./folders.ts";
import { type Install, locate } from "./locate.ts";
import { openSession } from "./open.ts";
import { connectedPlans, connectPlan, disconnectPlan } from "./plan-keys.ts";
import { Pool, type Timing } from "./pool.ts";
import { runOnce } from "./runtime.ts";
import { workspace } from "./server.ts";
import type { Session } from "./session.ts";
import { choose, noModels, selection } from "./snapshot.ts";
import { withAdvice } from "./state.ts";

const defaultTiming: Timing = { handshakeMs: 60_000, lingerMs: 30_000 };
const generateTimeoutMs = 120_000;
const maxOutputTokens = 4096;

export function createAgent(host: AgentHost, timing = defaultTiming): Agent {
  const pool = new Pool(host, timing);
  const versions = new Map<string, string>();
  removeLeftovers(host);

  /** The npm package records the app's version. Otherwise there is only the runtime's, which costs a start to learn. */
  async function versionOf(install: Install): Promise<string> {
    const { entry } = install;
    const packaged = z.object({ appVersion: z.string().optional() });
    const stamp = `${entry} ${statSync(entry).mtimeMs}`;
    const known = versions.get(stamp) ?? readConfig(join(dirname(entry), "extraction.json"), packaged).appVersion;
    if (known) return known;
    const number = /\d+\.\d+\.\d+/.exec(await runOnce(host, install, ["--version"], timing.handshakeMs))?.[0];
    if (!number) return "unknown";
    versions.set(stamp, `runtime ${number}`);
    return `runtime ${number}`;
  }

  async function probe(): Promise<AgentProbe> {
    const found: AgentProbe = { version: null, path: null, problem: null, models: [], connections: [] };
    try {
      found.connections = connectedPlans(host).map(({ id, label, address, customAddress }) => ({
        id,
        label,
        detail: new URL(customAddress ?? address).host,
      }));
      const install = locate(host.env);
      found.path = install.entry;
      const [version, models] = await Promise.allSettled([
        versionOf(install),
        pool.use(({ catalog }) => catalog.models()),
      ]);
      found.version = version.status === "fulfilled" ? version.value : "unknown";
      if (models.status === "rejected") throw models.reason;
      found.models = models.value.map(({ ref: _ref, ...model }) => model);
      return { ...found, followUp: followUp(host.env), problem: found.models.length > 0 ? null : noModels };
    } catch (error) {
      return { ...found, problem: (error as Error).message };
    }
  }

  return {
    probe,
    commands: (place) =>
      pool.use(async ({ server, catalog }) => {
        const visitor = { ...place };
        server.folders.enter(visitor);
        return catalog.commands(place.cwd).finally(() => server.folders.leave(visitor));
      }),
    open: async (options): Promise<Session> => openSession(await pool.acquire(), options),
    generateText: (prompt, model, signal) =>
      pool.use(async ({ server, catalog, alone }) => {
        const models = await catalog.models();
        const quickest = models.find(({ id }) => model === null || id === model)?.efforts[0] ?? null;
        const choice = choose(models, model, quickest);
        const chosen = server.legacy
          ? { modelRef: { ...choice.ref, variant: choice.effort } }
          : { selection: selection(choice), maxOutputTokens };
        signal?.throwIfAborted();
        const operationId = randomUUID();
        const params = { workspace: workspace(host.folder), prompt, querySource: "skein_text", operationId, ...chosen };
        const request = server.request("workspace/generateText", params, generateTimeoutMs).catch((error: Error) => {
          throw new Error(withAdvice(error.message));
        });
        const answer = await raceSignal(request, signal).catch((error: unknown) => {
          // A legacy release queues the cancellation behind the request, which only stopping the process ends.
          if (server.legacy && signal?.aborted && alone()) void server.stop(new Error("The request was cancelled."));
          else server.request("workspace/cancelGenerateText", { operationId }).catch(() => {});
          throw error;
        });
        return z.object({ text: z.string() }).parse(answer).text;
      }),
    connect: async (form, values) => connectPlan(host, form, values),
    disconnect: async (connection) => disconnectPlan(host, connection),
    dispose: () => pool.dispose(),
  };
}
