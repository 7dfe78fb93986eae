import type { Command } from "commander";
import type { JsonOption } from "./arguments.ts";
import { withEngine } from "./client.ts";
import { createInterruptSignal } from "./interrupt.ts";
import { followRuns } from "./run.ts";

export function addContinueCommand(program: Command): void {
  program
    .command("continue <thread>")
    .description("carry on from a turn that failed or was stopped, keeping its work")
    .action((name: string, options: JsonOption) =>
      withEngine(async (api) => {
        const interrupt = createInterruptSignal();
        const thread = await api.threads.get({ thread: name });
        const { turnId } = await api.threads.continue({ thread: thread.id });
        await followRuns(api, [{ thread, turnId }], options, interrupt);
      }),
    );
}
