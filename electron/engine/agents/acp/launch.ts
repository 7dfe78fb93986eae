import { readFile, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { writeFile } from "atomically";
import { z } from "zod";
import type { AgentProbe } from "#shared/agents.ts";
import type { AgentHost } from "../agent.ts";
import { findCommand, findProgram } from "../process/program.ts";
import { shellWords } from "../shell-words.ts";
import type { Preset } from "./presets.ts";

// Which program to start: a preset's, or the one that the user named.

export interface Launch {
  path: string;
  args: string[];
}

const command = z.object({ program: z.string(), args: z.array(z.string()) });
const commandFile = (host: AgentHost): string => join(host.folder, "command.json");

function readCommand(host: AgentHost): Promise<z.infer<typeof command> | undefined> {
  return readFile(commandFile(host), "utf8")
    .then((text) => command.parse(JSON.parse(text)))
    .catch(() => undefined);
}

async function locate(host: AgentHost, program: string): Promise<string> {
  const path = await findCommand(host.env, program);
  if (!path) throw new Error(`${program} was not found. Give a program on the PATH, or its full path.`);
  return path;
}

export async function findLaunch(host: AgentHost, { id, name, program }: Preset): Promise<Launch> {
  const variable = `SKEIN_${id.toUpperCase()}_PATH`;
  if (program) return { path: await findProgram(host.env, { ...program, name, variable }), args: program.args };
  const saved = await readCommand(host);
  if (!saved) throw new Error("No program has been named. Add its command under Agents in the settings.");
  return { path: await locate(host, saved.program), args: saved.args };
}

export async function saveCommand(host: AgentHost, values: Record<string, string>): Promise<void> {
  const [program, line] = [values.program?.trim() ?? "", values.args?.trim()];
  await locate(host, program);
  // On Windows a backslash is part of a path.
  const args = line ? shellWords(process.platform === "win32" ? line.replaceAll("\\", "\\\\") : line) : [];
  if (line && args.length === 0) throw new Error("The arguments have a quote that is not closed.");
  await writeFile(commandFile(host), JSON.stringify({ program, args }), { mode: 0o600 });
}

export function removeCommand(host: AgentHost): Promise<void> {
  return rm(commandFile(host), { force: true });
}

/** The arguments are left out, because they may hold a key. */
export async function listConnections(host: AgentHost): Promise<AgentProbe["connections"]> {
  const saved = await readCommand(host);
  return saved ? [{ id: "command", label: basename(saved.program), detail: saved.program }] : [];
}
