import type { Command } from "commander";
import { describeLosses } from "#shared/transcript.ts";
import { type JsonOption, turnOption } from "./arguments.ts";
import { withEngine } from "./client.ts";
import { toCheckResultJson } from "./json/landing.ts";
import { toLossesJson } from "./json/threads.ts";
import { report } from "./output.ts";

export function addRepairCommands(program: Command): void {
  program
    .command("setup <thread>")
    .description("run the project's set-up script again in the thread's worktree")
    .action((thread: string, options: JsonOption) =>
      withEngine(async (api) => {
        const result = await api.threads.setup({ thread });
        if (!result) throw new Error('The project has no set-up script. Add one to skein.json as "setup".');
        report(options, toCheckResultJson(result), result.output);
        if (result.status !== "done") throw new Error(`The set-up script ${result.status}.`);
      }),
    );

  program
    .command("recover <thread>")
    .description("put back the ignored files and stash entries that a turn destroyed")
    .addOption(turnOption("the turn").makeOptionMandatory())
    .action((thread: string, options: JsonOption & { turn: number }) =>
      withEngine(async (api) => {
        await api.checkpoints.recover({ thread, turn: options.turn });
        const [turn] = await api.threads.turns({ thread, before: options.turn + 1, limit: 1 });
        report(options, toLossesJson(turn!.losses!), describeLosses(turn!).join("\n"));
      }),
    );
}
