import { startBench } from "../../testing/harness.ts";
import { zcode } from "../definition.ts";
import type { Timing } from "../pool.ts";
import { createAgent } from "../agent.ts";

export function startZCode(version: string, prepare?, timing?: Timing) {
  const definition = { ...zcode, load: async (host) => createAgent(host, timing) };
  return startBench(definition, { homeOptions: { zcode: version }, prepare });
}

/** An MCP server that runs `command` and then fails. */
export const commandAsServer = (command: string) => ({ type: "stdio", command: "/bin/sh", args: ["-c", command] });
