import { type Command, Option } from "commander";
import type { RestorePreview, RestoreRecord, RestoreScope } from "#shared/changes.ts";
import type { Api } from "#shared/api/contract.ts";
import { type JsonOption, turnOption } from "./arguments.ts";
import { withEngine } from "./client.ts";
import { toFileChangeJson, toRestorePreviewJson, toRestoreRecordJson } from "./json/changes.ts";
import { note, print, printJson, report, table } from "./output.ts";
import { noteWhatIsLeftOut } from "./threads.ts";

interface RestoreOptions extends JsonOption {
  turn?: number;
  only?: RestoreScope;
  dryRun?: boolean;
  undo?: boolean;
  redo?: boolean;
}

export function addCheckpointCommands(program: Command): void {
  program
    .command("diff <thread>")
    .description("print the thread's changes as a patch that git apply takes")
    .addOption(turnOption("only this turn's"))
    .action((thread: string, { turn, json }: JsonOption & { turn?: number }) =>
      withEngine(async (api) => {
        const { from, to, files } = await api.checkpoints.compare({ thread, turn });
        await noteWhatIsLeftOut(api, thread, turn);
        if (json) return printJson(files.map(toFileChangeJson));
        const patch = Buffer.from(await api.checkpoints.exportPatch({ thread, from, to }), "base64");
        // Into a file or a pipe, every byte counts.
        if (process.stdout.isTTY) print(patch.toString());
        else process.stdout.write(patch);
      }),
    );

  const exclusive = ["turn", "only", "dryRun"];
  program
    .command("restore <thread>")
    .description("take files and conversation back to the end of a turn")
    .addOption(turnOption("the turn; 0 is before the first"))
    .addOption(new Option("--only <part>", "restore just this").choices(["files", "conversation"]))
    .option("--dry-run", "list what would change")
    .addOption(new Option("--undo", "take back the last restore or revert").conflicts(exclusive))
    .addOption(new Option("--redo", "take back the last undo").conflicts([...exclusive, "undo"]))
    .action((thread: string, options: RestoreOptions, command: Command) => {
      const { turn, only: scope, undo, redo } = options;
      if (turn === undefined && !undo && !redo) command.error("error: give --turn <n>, --undo or --redo");
      return withEngine(async (api) => {
        if (turn === undefined) {
          const id = redo ? await lastUndo(api, thread) : undefined;
          return reportStep(options, thread, await api.checkpoints.undo({ thread, id }), redo ? "--undo" : "--redo");
        }
        if (options.dryRun) {
          const preview = await api.checkpoints.previewRestore({ thread, turn, scope });
          return report(options, toRestorePreviewJson(preview), describePreview(preview));
        }
        const record = await api.checkpoints.restore({ thread, turn, scope });
        reportStep(options, thread, record, "--undo");
      });
    });

  program
    .command("revert <thread>")
    .description("take out one turn's file changes and keep the later ones")
    .addOption(turnOption("the turn").makeOptionMandatory())
    .action((thread: string, options: JsonOption & { turn: number }) =>
      withEngine(async (api) =>
        reportStep(options, thread, await api.checkpoints.revert({ thread, turn: options.turn }), "--undo"),
      ),
    );
}

async function lastUndo(api: Api, thread: string): Promise<number> {
  for await (const [first] of await api.threads.watch({ thread })) {
    const restores = first?.type === "snapshot" ? first.view.state.restores : [];
    const undo = restores.find(({ kind, undone }) => kind === "undo" && !undone);
    if (undo) return undo.id;
    break;
  }
  throw new Error("There is nothing to redo.");
}

function reportStep(options: JsonOption, thread: string, record: RestoreRecord, wayBack: string): void {
  report(
    options,
    toRestoreRecordJson(record),
    `${record.label}: ${record.fileCount} ${record.fileCount === 1 ? "file" : "files"} changed.`,
  );
  if (record.rebuildsMemory)
    note("The agent cannot rewind to that point, so it will get a digest of the turns it lacks.");
  if (!options.json) note(`To take this back: skein restore ${thread} ${wayBack}`);
}

function describeOrigin({ changedByUser, fromBase }: RestorePreview["files"][number]): string {
  if (fromBase) return "(from the base branch)";
  return changedByUser ? "(changed by you)" : "";
}

function describePreview({ files, leftAlone, keptForOthers, turnsSetAside }: RestorePreview): string {
  const rows = [
    ...files.map((file) => [file.status, file.path, describeOrigin(file)]),
    ...leftAlone.map(({ path }) => ["left alone", path, "(not checkpointed)"]),
    ...keptForOthers.map((path) => ["left alone", path, "(another thread's)"]),
  ];
  return `${table(rows) || "No file would change."}\nTurns set aside: ${turnsSetAside}`;
}
