import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Place } from "../agent.ts";
import { readConfig } from "./config.ts";
import { projectFiles } from "../project.ts";
import { type Server, workspace } from "./server.ts";

// The guard hides an untrusted project's settings. ZCode also asks for its own consent to each of a project's MCP
// servers, plugins and hooks, which is given here once the user trusts the project.

const declared = z.object({ declarationDigest: z.string() });
const servers = z.object({
  statuses: z.record(z.string(), z.object({ workspaceTrust: declared.extend({ trusted: z.boolean() }).optional() })),
});
const plugins = z.object({
  plugins: z.array(
    z.object({ workspaceTrust: declared.extend({ state: z.string(), pluginRoot: z.string() }).optional() }),
  ),
});
const hooks = z.object({
  bundleDigest: z.string().nullish(),
  items: z.array(
    z.object({ hookDeclarationDigest: z.string(), configuredEnabled: z.boolean(), trustState: z.string() }),
  ),
});

async function decideOnServers(server: Server, { cwd, trusted }: Place): Promise<void> {
  const { statuses } = servers.parse(await server.request("mcp/list", { workspace: workspace(cwd), mode: "status" }));
  for (const [serverName, { workspaceTrust: trust }] of Object.entries(statuses)) {
    if (!trust || trust.trusted === trusted) continue;
    const { declarationDigest } = trust;
    await server.request("workspace/mcp/trust", { workspace: workspace(cwd), serverName, declarationDigest, trusted });
  }
}

async function allowPlugins(server: Server, cwd: string): Promise<void> {
  const listed = plugins.parse(await server.request("plugins/list", { workspace: workspace(cwd) }));
  for (const { workspaceTrust: trust } of listed.plugins) {
    if (trust?.state !== "pending") continue;
    const { pluginRoot, declarationDigest } = trust;
    await server.request("plugins/workspaceTrust", {
      workspace: workspace(cwd),
      pluginRoot,
      declarationDigest,
      trusted: true,
    });
  }
}

/** Only ZCode's command line lists a project's hooks before a session has begun without them. */
async function allowHooks(server: Server, cwd: string): Promise<void> {
  const { bundleDigest, items } = hooks.parse(
    JSON.parse(await server.run(["hooks", "trust", "status", "--workspace", cwd, "--json"])),
  );
  for (const { hookDeclarationDigest, configuredEnabled, trustState } of items) {
    if (!configuredEnabled || trustState === "trusted_persistent") continue;
    await server.request("workspace/hooks/trustGrant", {
      workspace: workspace(cwd),
      bundleDigest,
      hookDeclarationDigest,
    });
  }
}

/** Costs nothing in a project that has no settings for ZCode. */
export async function passOnTrust(server: Server, place: Place): Promise<void> {
  const { cwd, trusted } = place;
  const files = trusted ? projectFiles(cwd, "zcode.json", ".zcode/config.json") : [];
  const keys = files.flatMap((file) => Object.keys(readConfig(file, z.looseObject({}))));
  await Promise.all([
    // The guard does not hide `.agents/mcp.json`, so consent to it is taken back when the trust is.
    (keys.includes("mcp") || existsSync(join(cwd, ".agents/mcp.json"))) && decideOnServers(server, place),
    keys.includes("plugins") && allowPlugins(server, cwd),
    keys.includes("hooks") && allowHooks(server, cwd),
  ]);
}
