import { text } from "node:stream/consumers";
import type { AgentHost } from "../agent.ts";
import { type Supervised, supervise } from "../process/supervise.ts";
import type { Install } from "./locate.ts";

/** Runs ZCode on Skein's own Node. ZCode loads a `.env` from where it starts, so that is never a project. */
export function startRuntime(
  host: AgentHost,
  args: string[],
  env: Record<string, string | undefined> = {},
): Supervised {
  return supervise(process.execPath, args, {
    cwd: host.folder,
    env: { ...host.env, ...env, ELECTRON_RUN_AS_NODE: "1" },
  });
}

/** What one of ZCode's own commands prints. */
export async function runOnce(host: AgentHost, install: Install, args: string[], timeoutMs = 60_000): Promise<string> {
  const { child, stop } = startRuntime(host, [install.entry, ...args]);
  const timer = setTimeout(stop, timeoutMs);
  child.stdin.end();
  try {
    return await text(child.stdout);
  } finally {
    clearTimeout(timer);
    await stop();
  }
}
