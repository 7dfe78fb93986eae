import { randomBytes } from "node:crypto";
import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { writeFile, writeFileSync } from "atomically";
import { parse } from "jsonc-parser";
import { z } from "zod";
import type { AgentHost } from "../../agent.ts";
import { untrustedInstructions } from "../../project.ts";
import type { Companion, Joining, Member } from "../dialect.ts";
import { Api } from "./api.ts";
import { busEvent } from "./events.ts";
import { Follower } from "./follower.ts";
import { pluginSource, type SessionFile } from "./plugin.ts";

/** A folder's language and MCP servers are kept this long after its last session. */
const folderLingerMs = 60_000;
const noTools = { permission: [{ permission: "*", pattern: "*", action: "deny" }] };

function environment(host: AgentHost, trusted: boolean, plugin: string, password: string): Record<string, string> {
  const own = z
    .looseObject({ plugin: z.array(z.unknown()).default([]), experimental: z.looseObject({}).optional() })
    .parse(parse(host.env.OPENCODE_CONFIG_CONTENT || "{}"));
  const config = {
    ...own,
    plugin: [...own.plugin, pathToFileURL(plugin).href],
    experimental: { ...own.experimental, continue_loop_on_deny: true },
    // Both would run programs from the project's own node_modules.
    ...(!trusted && { lsp: false, formatter: false }),
  };
  return {
    OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
    OPENCODE_SERVER_USERNAME: "opencode",
    OPENCODE_SERVER_PASSWORD: password,
    OPENCODE_ENABLE_QUESTION_TOOL: "1",
    OPENCODE_PURE: "0",
    // A skill that is called as a command runs the shell lines in it.
    ...(!trusted && { OPENCODE_DISABLE_PROJECT_CONFIG: "1", OPENCODE_DISABLE_EXTERNAL_SKILLS: "1" }),
  };
}

/** OpenCode always opens an HTTP port. Skein gives it a password, and uses it for what the protocol cannot say. */
export function createCompanion(host: AgentHost, trusted: boolean, port: number): Companion {
  const [plugin, sessionsFolder] = [join(host.folder, "plugin.mjs"), join(host.folder, "sessions")];
  const password = randomBytes(24).toString("hex");
  host.keepSecret(password);
  writeFileSync(plugin, pluginSource(sessionsFolder), { fsync: false });
  const env = environment(host, trusted, plugin, password);
  const api = new Api(port, password);
  const followers = new Set<Follower>();
  const idleFolders = new Map<string, NodeJS.Timeout>();

  function leaveFolder(cwd: string): void {
    const dispose = (): void => {
      idleFolders.delete(cwd);
      if (!followers.values().some((other) => other.cwd === cwd))
        api.call("POST", "/instance/dispose", cwd).catch(() => {});
    };
    clearTimeout(idleFolders.get(cwd));
    idleFolders.set(cwd, setTimeout(dispose, folderLingerMs).unref());
  }

  async function joinSession(session: Joining): Promise<Member> {
    const { id, options, throwaway } = session;
    const { cwd, emit } = options;
    const file = join(sessionsFolder, `${encodeURIComponent(id)}.json`);
    // Commands get the user's own values back, and so never the password.
    const restored = Object.fromEntries(Object.keys(env).map((name) => [name, host.env[name] ?? ""]));
    const instructions = await untrustedInstructions(options, ["AGENTS.md", "CLAUDE.md"]);
    const [commands, mcpServers] = await Promise.all([
      api.commands(cwd),
      api.mcpServers(cwd),
      api.requireAsking(cwd),
      // A session that has a title does not ask the model for one.
      !options.wantsTitle &&
        !options.resume &&
        api.call("PATCH", `/session/${id}`, cwd, { title: `Skein: ${basename(cwd)}`, ...(throwaway && noTools) }),
    ]);
    await writeFile(
      file,
      JSON.stringify({ env: { ...restored, ...options.env }, instructions } satisfies SessionFile),
      { fsync: false },
    );
    emit({ type: "state", state: { commands, mcpServers } });
    const follower = new Follower(
      api,
      session,
      mcpServers.map(({ name }) => name),
    );
    followers.add(follower);
    return Object.assign(follower, {
      async leave(): Promise<void> {
        followers.delete(follower);
        leaveFolder(cwd);
        await Promise.all([rm(file, { force: true }), throwaway && api.call("DELETE", `/session/${id}`, cwd)]);
      },
    });
  }

  return {
    // The user's own settings could put the port on the network.
    args: ["--hostname", "127.0.0.1", "--port", String(port), "--mdns=false"],
    env,
    hear(params) {
      const { data } = busEvent.safeParse(params);
      if (data) for (const follower of followers) follower.hear(data);
    },
    describe: (models) => api.describe(models, host.folder),
    commands: (cwd) => api.commands(cwd).finally(() => leaveFolder(cwd)),
    join: joinSession,
    dispose() {
      api.close();
      for (const timer of idleFolders.values()) clearTimeout(timer);
    },
  };
}
