import { resolve } from "node:path";
import { InvalidArgumentError, Option } from "commander";
import type { Api } from "#shared/api/contract.ts";
import type { Project } from "#shared/threads.ts";

export interface JsonOption {
  json?: boolean;
}

export function turnOption(description: string): Option {
  return new Option("--turn <n>", description).argParser((value) => {
    if (!/^\d{1,9}$/.test(value)) throw new InvalidArgumentError("Give a turn's number.");
    return Number(value);
  });
}

/** The project that `--repo` names. Null for a repository in which Skein has done nothing yet. */
export async function knownProject(api: Api, folder: string): Promise<Project | null> {
  const path = resolve(folder);
  const project = await api.projects.find({ path });
  const kind = project ? "repository" : await api.projects.inspect({ path });
  if (kind === "missing") throw new Error(`There is no folder at ${path}.`);
  if (kind === "plain") throw new Error(`${path} is not in a git repository.`);
  return project;
}
