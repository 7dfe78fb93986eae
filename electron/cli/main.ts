import { statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { Command, CommanderError } from "commander";
import { messageOf } from "#shared/errors.ts";
import { version } from "#shared/version.ts";
import { addCheckpointCommands } from "./checkpoints.ts";
import { addContinueCommand } from "./continue.ts";
import { addEngineCommands } from "./engine.ts";
import { addHistoryCommands } from "./history.ts";
import { addLandCommand } from "./land.ts";
import { addLandingCommands } from "./landing.ts";
import { openWindow } from "./open-window.ts";
import { note } from "./output.ts";
import { addRaceCommands } from "./races.ts";
import { addRepairCommands } from "./repair.ts";
import { addRunCommand } from "./run.ts";
import { addThreadCommands } from "./threads.ts";

const program: Command = new Command("skein")
  .description("Run coding agents side by side, each in its own git worktree, with every turn checkpointed.")
  .version(version)
  .exitOverride()
  .showHelpAfterError("(add --help for usage)")
  .helpCommand(true)
  .argument("[dir]", "open the window on this project")
  .action(async (dir?: string) => {
    if (dir && !statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
      program.error(`error: "${dir}" is neither a command nor a folder`);
    }
    await openWindow(dir && resolve(dir));
  });

addRunCommand(program);
addContinueCommand(program);
addThreadCommands(program);
addCheckpointCommands(program);
addHistoryCommands(program);
addRaceCommands(program);
addLandCommand(program);
addLandingCommands(program);
addRepairCommands(program);
addEngineCommands(program);
for (const command of program.commands) command.option("--json", "print JSON");

// An unset variable in a script must not pass for an option that was left out.
program.hook("preAction", (_, command) => {
  const option = command.options.find((one) => [command.getOptionValue(one.attributeName())].flat().includes(""));
  const argument = command.registeredArguments.find((_, index) => [command.processedArgs[index]].flat().includes(""));
  if (option) command.error(`error: the value of ${option.long} is empty`);
  if (argument) command.error(`error: the value of <${argument.name()}> is empty`);
});

// The engine and the agents run in other folders. A bare name is a program on the PATH.
for (const [name, path = ""] of Object.entries(process.env)) {
  const isPath = basename(path) !== path || path.endsWith(".cjs");
  if (/^SKEIN_\w+_PATH$/.test(name) && isPath) process.env[name] = resolve(path);
}

// A reader such as `head` may leave early. That is no reason to abandon a turn.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
try {
  // Left to itself, commander takes the installed app's runtime for a window and misreads the arguments.
  await program.parseAsync(process.argv);
} catch (error) {
  const isUsage = error instanceof CommanderError;
  if (!isUsage) note(`skein: ${messageOf(error)}`);
  process.exitCode = isUsage ? error.exitCode && 2 : 1;
}
