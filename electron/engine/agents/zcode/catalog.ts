import pLimit from "p-limit";
import { z } from "zod";
import type { SlashCommand } from "#shared/agents.ts";
import type { AgentHost } from "../agent.ts";
import { writePrivate } from "./plan-keys.ts";
import { legacyProviders, providerFile } from "./providers.ts";
import { type Server, workspace } from "./server.ts";
import { models, noModels, slashCommands, type Snapshot, type ZCodeModel } from "./snapshot.ts";

const presentation = z.object({ slashCommands: slashCommands.default([]) });
const legacyState = z.object({ settings: z.object({ model: z.looseObject({}) }) });
const skillList = z.object({ skills: z.array(z.object({ name: z.string(), description: z.string() })) }).optional();

/** What one process has on offer. It keeps the process's providers in step with the user's configuration. */
export class Catalog {
  readonly #host: AgentHost;
  readonly #server: Server;
  readonly #inOrder = pLimit(1);
  #configuration = "";
  #models: ZCodeModel[] | undefined;
  /** Old releases keep providers for each folder. */
  readonly #suppliedFolders = new Set<string>();

  constructor(host: AgentHost, server: Server) {
    this.#host = host;
    this.#server = server;
  }

  /** Asks nothing of the process unless the configuration has changed. */
  supply(cwd: string): Promise<void> {
    return this.#inOrder(() => this.#supply(cwd));
  }

  models(): Promise<ZCodeModel[]> {
    return this.#inOrder(async () => {
      await this.#supply(this.#host.folder);
      return (this.#models ??= await (this.#server.legacy ? this.#listLegacyModels() : this.#listModels()));
    });
  }

  async createSession(cwd: string, wantsTitle: boolean, importedHistory?: object): Promise<Snapshot> {
    const configuration = this.#configuration;
    const created = await this.#create(cwd, { titleGenerationEnabled: wantsTitle, importedHistory });
    if (!this.#server.legacy && configuration === this.#configuration) this.#models ??= created.settings.model;
    return created;
  }

  async commands(cwd: string): Promise<SlashCommand[]> {
    const params = { workspace: workspace(cwd) };
    const [listed, skills] = await Promise.all([
      this.#server.request(this.#server.legacy ? "workspace/readState" : "workspace/readPresentation", params),
      this.#server.requestIfKnown("skills/referenceCatalog", params),
    ]);
    const all = [
      ...presentation.parse(listed).slashCommands.map((command) => ({ ...command, kind: "command" as const })),
      ...(skillList.parse(skills)?.skills ?? []).map((skill) => ({ ...skill, kind: "skill" as const })),
    ];
    const byName = new Map<string, SlashCommand>();
    for (const { name, description, kind } of all) if (!byName.has(name)) byName.set(name, { name, description, kind });
    // Plan mode is one of the thread's modes.
    if (this.#server.legacy) byName.delete("plan");
    return [...byName.values()];
  }

  /** Only a session lists models. One that never gets input is not stored. */
  async #listModels(): Promise<ZCodeModel[]> {
    const { session, settings } = await this.#create(this.#host.folder);
    void this.#server.closeSession(session.sessionId);
    return settings.model;
  }

  async #listLegacyModels(): Promise<ZCodeModel[]> {
    const { providers, model: current } = legacyProviders(this.#host);
    if (!current) return [];
    const state = await this.#server.request("workspace/readState", { workspace: workspace(this.#host.folder) });
    const listed = models.parse({ ...legacyState.parse(state).settings.model, current });
    // The process remembers providers that the user has since removed.
    return listed.filter(({ ref }) => providers.some(({ providerId }) => providerId === ref.providerId));
  }

  #create(cwd: string, options: object = {}): Promise<Snapshot> {
    const model = this.#server.legacy ? legacyProviders(this.#host).model : undefined;
    if (this.#server.legacy && !model) throw new Error(noModels);
    const params = { workspace: workspace(cwd), persistence: "deferred", mode: "build", model, ...options };
    return this.#server.load("session/create", params);
  }

  async #supply(cwd: string): Promise<void> {
    const legacy = this.#server.legacy ? legacyProviders(this.#host) : undefined;
    const configuration = legacy ? JSON.stringify(legacy) : providerFile(this.#host);
    if (configuration !== this.#configuration) {
      this.#models = undefined;
      this.#suppliedFolders.clear();
      if (!legacy) {
        writePrivate(this.#server.providerFile, configuration);
        await this.#server.request("provider/refreshRegistry", { reason: "configuration-changed" });
      }
      this.#configuration = configuration;
    }
    if (!legacy || this.#suppliedFolders.has(cwd)) return;
    for (const provider of legacy.providers) {
      await this.#server.request("workspace/upsertModelProvider", { workspace: workspace(cwd), provider });
    }
    this.#suppliedFolders.add(cwd);
  }
}
