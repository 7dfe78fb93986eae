import { join } from "node:path";
import { writeFileSync } from "atomically";
import { z } from "zod";
import type { AgentHost } from "../agent.ts";
import { readConfig } from "./config.ts";
import { plans } from "./plans.ts";

export type ConnectedPlan = (typeof plans)[number] & { key: string; customAddress?: string };

const stored = z.record(z.string(), z.object({ key: z.string(), customAddress: z.string().optional() }));
const keyFile = (host: AgentHost): string => join(host.folder, "plan-keys.json");

export function writePrivate(path: string, content: string): void {
  writeFileSync(path, content, { mode: 0o600, fsync: false });
}

export function connectedPlans(host: AgentHost): ConnectedPlan[] {
  const keys = readConfig(keyFile(host), stored);
  return plans.flatMap((plan) => {
    const saved = keys[plan.id];
    if (saved) host.keepSecret(saved.key);
    return saved ? [{ ...plan, ...saved }] : [];
  });
}

function save(host: AgentHost, id: string, value: z.output<typeof stored>[string] | undefined): void {
  writeFileSync(keyFile(host), JSON.stringify({ ...readConfig(keyFile(host), stored), [id]: value }), { mode: 0o600 });
}

export function connectPlan(host: AgentHost, id: string, values: Record<string, string>): void {
  const key = values.key?.trim() ?? "";
  const customAddress = values.address?.trim() || undefined;
  if (!plans.some((plan) => plan.id === id)) throw new Error(`ZCode has no connection called ${id}.`);
  if (!/^[!-~]+$/.test(key)) throw new Error("That is not an API key. Paste the key alone, without spaces.");
  host.keepSecret(key);
  if (customAddress && !z.url({ protocol: /^https?$/ }).safeParse(customAddress).success) {
    throw new Error("The endpoint must be an address that starts with https:// or http://.");
  }
  save(host, id, { key, customAddress });
}

export function disconnectPlan(host: AgentHost, id: string): void {
  save(host, id, undefined);
}
