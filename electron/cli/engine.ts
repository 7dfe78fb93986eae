import type { Command } from "commander";
import { findHome } from "../engine/home.ts";
import { dial } from "../engine/host/dial.ts";
import { quitEngine } from "../engine/host/negotiate.ts";
import type { JsonOption } from "./arguments.ts";
import { withEngine } from "./client.ts";
import { toDiagnosticsJson } from "./json/app.ts";
import { note, report, table } from "./output.ts";

export function addEngineCommands(program: Command): void {
  program
    .command("doctor")
    .description("say what was found, and how to mend what was not")
    .action((options: JsonOption) =>
      withEngine(async (api) => {
        const [info, statuses] = await Promise.all([api.app.info(), api.agents.list({ refresh: true })]);
        const { git, ...engine } = info;
        const rows = [
          ["Skein", engine.version, `engine ${engine.pid}, data in ${engine.home}`],
          ["git", git ?? "-", git ? "ready" : "Not found. Install it from https://git-scm.com."],
          ...statuses.map(({ name, version, problem, path }) => [name, version ?? "-", problem ?? `ready, at ${path}`]),
        ];
        report(options, toDiagnosticsJson(info, statuses), table(rows));
      }),
    );

  program
    .command("quit")
    .description("stop the engine and its agents")
    .action(async () => {
      const port = await dial(findHome());
      if (!port) return note("No engine is running.");
      await quitEngine(port).finally(port.close);
    });
}
