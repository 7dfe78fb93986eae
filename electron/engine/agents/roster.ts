import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { AgentProbe, AgentStatus } from "#shared/agents.ts";
import { messageOf } from "#shared/errors.ts";
import type { Log } from "../log.ts";
import type { Secrets } from "../secrets.ts";
import type { Database } from "../store/database.ts";
import { readAgentProbe, writeAgentProbe } from "../store/settings.ts";
import type { Agent, AgentDefinition } from "./agent.ts";

interface RosterOptions {
  definitions: AgentDefinition[];
  db: Database;
  folder: string;
  env: Record<string, string>;
  secrets: Secrets;
  protocolLog: Log;
}

/** The registered agents: loaded on first use, each with the result of its last status check. */
export class Roster {
  readonly definitions: AgentDefinition[];
  readonly #options: RosterOptions;
  readonly #loaded = new Map<string, Promise<Agent>>();
  readonly #checks = new Map<string, Promise<AgentStatus>>();
  /** Agents found ready since this engine started. A stored status may describe another environment. */
  readonly #confirmed = new Map<string, AgentStatus>();

  constructor(options: RosterOptions) {
    this.#options = options;
    this.definitions = options.definitions;
  }

  definition(id: string): AgentDefinition {
    const found = this.definitions.find((definition) => definition.id === id);
    if (found) return found;
    throw new Error(`There is no agent "${id}". Choose ${this.definitions.map((known) => known.id).join(", ")}.`);
  }

  load(id: string): Promise<Agent> {
    const definition = this.definition(id);
    const known = this.#loaded.get(id);
    if (known) return known;
    const { env, secrets, protocolLog } = this.#options;
    const folder = join(this.#options.folder, id);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const loading = definition.load({
      folder,
      env,
      log: (direction, message) => protocolLog({ agent: id, direction, message }),
      keepSecret: (value) => secrets.add(value),
    });
    this.#loaded.set(id, loading);
    return loading;
  }

  /** What the last check found, in this run or an earlier one. */
  lastStatus(id: string): AgentStatus | undefined {
    const probe = readAgentProbe(this.#options.db, id);
    return probe && this.#toStatus(id, probe);
  }

  /** Checks that overlap share one probe. */
  check(id: string): Promise<AgentStatus> {
    const check = this.#checks.get(id) ?? this.#probe(id).finally(() => this.#checks.delete(id));
    this.#checks.set(id, check);
    return check;
  }

  /** For after a change, which a check that is already under way may have missed. */
  async checkAnew(id: string): Promise<void> {
    await this.#checks.get(id);
    await this.check(id);
  }

  /** Throws the agent's problem, or that it does not offer the model, unless a fresh check finds otherwise. */
  async requireReady(id: string, model: string | null): Promise<AgentStatus> {
    const offers = (status: AgentStatus): boolean => !model || status.models.some((known) => known.id === model);
    const confirmed = this.#confirmed.get(id);
    const status = confirmed && offers(confirmed) ? confirmed : await this.check(id);
    if (status.problem) throw new Error(status.problem);
    return status;
  }

  async dispose(): Promise<void> {
    await Promise.allSettled(this.#loaded.values().map(async (agent) => (await agent).dispose()));
    await Promise.allSettled(this.#checks.values());
  }

  async #probe(id: string): Promise<AgentStatus> {
    const found = await this.load(id)
      .then((agent) => agent.probe())
      .catch((error) => ({ version: null, path: null, problem: messageOf(error), models: [], connections: [] }));
    const probe = this.#options.secrets.remove(found);
    writeAgentProbe(this.#options.db, id, probe);
    const status = this.#toStatus(id, probe);
    if (status.ready) this.#confirmed.set(id, status);
    else this.#confirmed.delete(id);
    return status;
  }

  #toStatus(id: string, probe: AgentProbe): AgentStatus {
    const { name, homepage, optional, capabilities, connectionForms } = this.definition(id);
    return { id, name, homepage, optional, capabilities, connectionForms, ...probe, ready: probe.problem === null };
  }
}
