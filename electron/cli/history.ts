import { type Command, InvalidArgumentError } from "commander";
import type { Api } from "#shared/api/contract.ts";
import { type JsonOption, knownProject } from "./arguments.ts";
import { withEngine } from "./client.ts";
import { toImportResultJson, toSearchHitJson } from "./json/app.ts";
import { note, report, table } from "./output.ts";

const clearLine = "\r\u001b[K";

async function showProgress(api: Api, agent: string, signal: AbortSignal): Promise<void> {
  for await (const batch of await api.history.progress(undefined, { signal })) {
    const status = batch.findLast((one) => one.agent === agent && one.stage === "reading");
    if (status && !signal.aborted) process.stderr.write(`${clearLine}Importing ${status.done} of ${status.total}`);
  }
}

async function runImport(api: Api, agent: string, options: JsonOption): Promise<void> {
  // Once only, so that a second signal ends the command at once.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => api.history.cancel({ agent }).catch(() => {}));
  const watching = new AbortController();
  if (process.stderr.isTTY) showProgress(api, agent, watching.signal).catch(() => {});
  const status = await api.history.import({ agent }).finally(() => {
    watching.abort();
    if (process.stderr.isTTY) process.stderr.write(clearLine);
  });
  const { stage, problems, moreProblems, imported, updated, skipped } = status;
  const failure = stage === "failed" ? problems.pop() : undefined;
  problems.forEach(note);
  if (moreProblems > 0) note(`And ${moreProblems} more problems.`);
  if (failure) throw new Error(failure);
  if (stage === "cancelled") {
    note("The import was cancelled. What had arrived is kept, and the next import brings the rest.");
    process.exitCode = 130;
  }
  report(options, toImportResultJson(status), `Imported ${imported}, updated ${updated}, skipped ${skipped}.`);
}

function parseLimit(value: string): number {
  if (!/^\d+$/.test(value) || Number(value) < 1 || Number(value) > 10_000)
    throw new InvalidArgumentError("Give a number from 1 to 10000.");
  return Number(value);
}

export function addHistoryCommands(program: Command): void {
  program
    .command("import <agent>")
    .description("import what is new in the own history of zcode or claude")
    .action((agent: string, options: JsonOption) => withEngine((api) => runImport(api, agent, options)));

  program
    .command("search <text...>")
    .description("search every thread's titles and messages, newest first")
    .option("--repo <dir>", "only this project's")
    .option("--limit <n>", "at most this many hits", parseLimit, 200)
    .action((words: string[], options: JsonOption & { repo?: string; limit: number }, command: Command) => {
      const text = words.join(" ");
      if (!text.trim()) command.error("error: give some text to search for");
      return withEngine(async (api) => {
        const project = options.repo === undefined ? undefined : await knownProject(api, options.repo);
        const { hits, more } =
          project === null
            ? { hits: [], more: false }
            : await api.history.search({ text, project: project?.id, limit: options.limit });
        const rows = hits.map(({ thread, turn, where, excerpt }) => [
          thread,
          where === "title" ? "title" : `turn ${turn}`,
          excerpt,
        ]);
        report(options, hits.map(toSearchHitJson), table(rows) || "Nothing was found.");
        if (more) note("There are more hits. Add a word, or raise --limit.");
      });
    });
}
