import { z } from "zod";
import type { Model, SessionState, SlashCommand } from "#shared/agents.ts";

const timeoutMs = 60_000;

const providers = z.object({
  providers: z.array(
    z.object({
      id: z.string(),
      name: z.string(),
      models: z.record(
        z.string(),
        z.object({
          name: z.string(),
          capabilities: z.object({ input: z.object({ image: z.boolean() }) }),
          variants: z.record(z.string(), z.unknown()).default({}),
        }),
      ),
    }),
  ),
});
const commands = z.array(
  z.object({ name: z.string(), description: z.string().nullish(), source: z.string().nullish() }),
);
const mcpServers = z.record(z.string(), z.object({ status: z.string() }));
const tightened = z.object({ permission: z.object({ "bash*": z.string() }) });

/** The HTTP side of one OpenCode process. Its answers can hold keys, so none is logged. */
export class Api {
  readonly #origin: string;
  readonly #headers: Record<string, string>;
  readonly #aborter = new AbortController();

  constructor(port: number, password: string) {
    this.#origin = `http://127.0.0.1:${port}`;
    this.#headers = { authorization: `Basic ${btoa(`opencode:${password}`)}`, "content-type": "application/json" };
  }

  async call(method: string, path: string, directory: string, body?: object): Promise<unknown> {
    const response = await fetch(`${this.#origin}${path}?${new URLSearchParams({ directory })}`, {
      method,
      headers: this.#headers,
      signal: AbortSignal.any([this.#aborter.signal, AbortSignal.timeout(timeoutMs)]),
      ...(body && { body: JSON.stringify(body) }),
    });
    if (!response.ok) throw new Error(`OpenCode answered ${path} with HTTP ${response.status}.`);
    return response.json();
  }

  /** Once the process has gone, the port may be another program's. */
  close(): void {
    this.#aborter.abort();
  }

  async requireAsking(cwd: string): Promise<void> {
    if (tightened.safeParse(await this.call("GET", "/config", cwd)).success) return;
    throw new Error(
      "This release of OpenCode did not load Skein's plugin, so it would act without asking. Install 1.19.6.",
    );
  }

  async describe(models: Model[], cwd: string): Promise<Model[]> {
    const known = providers.parse(await this.call("GET", "/config/providers", cwd)).providers;
    return models.map((model) => {
      const provider = known.find(({ id }) => model.id.startsWith(`${id}/`));
      const found = provider?.models[model.id.slice(provider.id.length + 1)];
      if (!found) return model;
      const efforts = Object.keys(found.variants);
      return { ...model, name: found.name, group: provider.name, images: found.capabilities.input.image, efforts };
    });
  }

  async commands(cwd: string): Promise<SlashCommand[]> {
    const listed = commands.parse(await this.call("GET", "/command", cwd));
    return [
      { name: "compact", description: "Replace the conversation so far with a summary", source: "" },
      ...listed,
    ].map(({ name, description, source }) => ({
      name,
      description: description ?? "",
      kind: source === "skill" ? "skill" : "command",
    }));
  }

  async mcpServers(cwd: string): Promise<SessionState["mcpServers"]> {
    return Object.entries(mcpServers.parse(await this.call("GET", "/mcp", cwd)))
      .filter(([, { status }]) => status !== "disabled")
      .map(([name, { status }]) => ({ name, status: status === "connected" ? "connected" : "failed" }));
  }
}
