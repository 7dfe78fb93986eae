import { z } from "zod";
import type { SessionState } from "#shared/agents.ts";
import { type Server, workspace } from "./server.ts";

type Servers = SessionState["mcpServers"];

const entry = z.object({ status: z.string(), transport: z.string(), workspaceTrust: z.unknown().optional() });
const configured = z.object({ statuses: z.record(z.string(), entry) });
const children = z.object({ processes: z.array(z.object({ serverName: z.string() })) }).optional();

/** How long a project's server gets to start before it counts as failed. */
const startMs = 3000;

/**
 * ZCode tells a session's host only how many servers failed, and asking it to connect would start each a second time.
 * So a local server counts as connected if it runs, and the rest as far as the count decides it.
 */
async function readServers(server: Server, cwd: string, failedCount: number, settled: boolean): Promise<Servers> {
  const [listed, running] = await Promise.all([
    server.request("mcp/list", { workspace: workspace(cwd), mode: "status" }).then(configured.parse),
    server.requestIfKnown("process/childProcesses", {}).then(children.parse),
  ]);

  function evidence(name: string, { transport, workspaceTrust }: z.output<typeof entry>): Servers[0]["status"] | null {
    const runs = running?.processes.some(({ serverName }) => serverName === name);
    if (runs) return "connected";
    // New releases start a project's servers after they have counted.
    if (workspaceTrust) return settled && transport === "stdio" ? "failed" : "pending";
    // That bundled plugin needs the desktop app's sign-in.
    return (running && transport === "stdio") || name.startsWith("plugin:image-search:") ? "failed" : null;
  }

  const servers = Object.entries(listed.statuses)
    .filter(([, { status }]) => status !== "disabled" && status !== "untrusted")
    .map(([name, found]) => ({ name, status: evidence(name, found) }));
  const count = (status: string | null): number => servers.filter((one) => one.status === status).length;
  const unexplained = failedCount - count("failed");
  const undecided = unexplained >= count(null) ? "failed" : "pending";
  return servers.map(({ name, status }) => ({ name, status: status ?? (unexplained <= 0 ? "connected" : undecided) }));
}

/** Reports one session's MCP servers. */
export class McpServers {
  readonly #look: (settled: boolean) => Promise<void>;
  #failedCount = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(server: Server, cwd: string, report: (servers: Servers) => void) {
    // A session works without this list.
    this.#look = (settled) => readServers(server, cwd, this.#failedCount, settled).then(report, () => {});
  }

  refresh(failedCount: number): void {
    this.#failedCount = failedCount;
    void this.#look(false);
  }

  refreshUntilSettled(): void {
    void this.#look(false);
    this.#timer = setTimeout(this.#look, startMs, true);
  }

  dispose(): void {
    clearTimeout(this.#timer);
  }
}
