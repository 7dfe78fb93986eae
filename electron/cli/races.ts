import { realpath } from "node:fs/promises";
import type { Command } from "commander";
import type { Api } from "#shared/api/contract.ts";
import type { Project } from "#shared/threads.ts";
import { type JsonOption, knownProject } from "./arguments.ts";
import { withEngine } from "./client.ts";
import { toCheckResultJson, toConflictJson } from "./json/landing.ts";
import { report, table } from "./output.ts";

/** Threads may have been started only from the checkout's subfolders. Any of those projects gives all their conflicts. */
async function projectBelow(api: Api, root: string): Promise<Project | undefined> {
  for await (const [first] of await api.app.overview())
    return first?.type === "projects" ? first.projects.find((project) => project.root === root) : undefined;
}

export function addRaceCommands(program: Command): void {
  program
    .command("conflicts")
    .description("list the threads that would not merge with each other or with their base")
    .option("--repo <dir>", "the project (default: the current folder)")
    .action((options: JsonOption & { repo?: string }) =>
      withEngine(async (api) => {
        const folder = options.repo ?? ".";
        const project = (await knownProject(api, folder)) ?? (await projectBelow(api, await realpath(folder)));
        const conflicts = project ? await api.races.conflicts({ project: project.id, rescan: true }) : [];
        report(
          options,
          conflicts.map(toConflictJson),
          table(conflicts.map(({ a, b, files }) => [a, b, files.join(", ")])) || "No conflicts.",
        );
      }),
    );

  program
    .command("check <thread>")
    .description("run the project's check command in the thread's folder")
    .action((thread: string, options: JsonOption) =>
      withEngine(async (api) => {
        const result = await api.races.check({ thread });
        if (!result) throw new Error('The project has no check command. Add one to skein.json as "check".');
        report(options, toCheckResultJson(result), result.output);
        if (result.status !== "done") throw new Error(`The check ${result.status}.`);
      }),
    );

  program
    .command("keep <thread>")
    .description("keep this thread of a race and archive its rivals")
    .action((thread: string, options: JsonOption) =>
      withEngine(async (api) => {
        await api.races.keep({ thread });
        report(options, {}, "Its rivals are archived.");
      }),
    );
}
