import type * as acp from "@agentclientprotocol/sdk";
import type { Model } from "#shared/agents.ts";
import type { TurnOptions } from "../agent.ts";
import type { Server } from "./server.ts";

type Select = acp.SessionConfigOption & { type: "select" };
type Choice = acp.SessionConfigSelectOption & { group?: string };

const choicesOf = (select?: Select): Choice[] =>
  (select?.options ?? []).flatMap((entry): Choice[] =>
    "group" in entry ? entry.options.map((choice) => ({ ...choice, group: entry.name })) : [entry],
  );

/** The model of an agent that offers no choice. */
const ownModel = { value: "default", name: "Default" };

/** A session's model, thinking level and mode. */
export class Choices {
  readonly #server: Server;
  readonly #sessionId: string;
  #options: acp.SessionConfigOption[];
  readonly #modes: acp.SessionModeState | undefined;
  readonly #workMode: string | undefined;
  /** The level that each model had before we chose one. */
  readonly #defaultEfforts = new Map<string | undefined, string | undefined>();

  constructor(server: Server, sessionId: string, offered: Omit<acp.NewSessionResponse, "sessionId">) {
    this.#server = server;
    this.#sessionId = sessionId;
    this.#options = offered.configOptions ?? [];
    this.#modes = offered.modes ?? undefined;
    // Where there is a mode called "default", it is the one that asks.
    const { current, all } = this.#modeState();
    this.#workMode = all.includes("default") ? "default" : [current, ...all].find((mode) => mode !== "plan");
  }

  hear(update: acp.SessionUpdate): void {
    if (update.sessionUpdate === "config_option_update") this.#options = update.configOptions;
    if (update.sessionUpdate === "current_mode_update" && this.#modes) this.#modes.currentModeId = update.currentModeId;
  }

  /** The protocol gives thinking levels only for the model in use. */
  models(images: boolean): Model[] {
    const [model, effort] = [this.#select("model"), this.#select("thought_level")];
    const choices: Choice[] = model ? choicesOf(model) : [ownModel];
    const models = choices.map(({ value, name, group }): Model => ({ id: value, name, group, images, efforts: [] }));
    const first = models.find(({ id }) => id === model?.currentValue) ?? models[0];
    if (!first) return [];
    const efforts = choicesOf(effort).map(({ value }) => value);
    return [{ ...first, efforts, defaultEffort: effort?.currentValue }, ...models.filter((other) => other !== first)];
  }

  async apply({ model, effort, planning }: TurnOptions): Promise<void> {
    await this.#set("model", model);
    const inUse = this.#select("model")?.currentValue;
    if (!this.#defaultEfforts.has(inUse)) this.#defaultEfforts.set(inUse, this.#select("thought_level")?.currentValue);
    await this.#set("thought_level", effort ?? this.#defaultEfforts.get(inUse));
    const { current, all } = this.#modeState();
    const modeId = planning && all.includes("plan") ? "plan" : this.#workMode;
    if (!modeId || modeId === current) return;
    if (this.#select("mode") || !this.#modes) return this.#set("mode", modeId);
    await this.#server.inTime(this.#server.agent.request("session/set_mode", { sessionId: this.#sessionId, modeId }));
    this.#modes.currentModeId = modeId;
  }

  #select(category: string): Select | undefined {
    return this.#options.find((option): option is Select => option.type === "select" && option.category === category);
  }

  #modeState(): { current?: string; all: string[] } {
    const select = this.#select("mode");
    if (select) return { current: select.currentValue, all: choicesOf(select).map(({ value }) => value) };
    return { current: this.#modes?.currentModeId, all: this.#modes?.availableModes.map(({ id }) => id) ?? [] };
  }

  async #set(category: string, value: string | null | undefined): Promise<void> {
    const select = this.#select(category);
    if (!select || !value || select.currentValue === value) return;
    const params: acp.SetSessionConfigOptionRequest = { sessionId: this.#sessionId, configId: select.id, value };
    const answer = this.#server.agent.request("session/set_config_option", params);
    this.#options = (await this.#server.inTime(answer)).configOptions;
  }
}
