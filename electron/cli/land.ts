import { type Command, Option } from "commander";
import type { Api } from "#shared/api/contract.ts";
import { fileList, messageOf } from "#shared/errors.ts";
import { describeUndoConflict, describeUndoMethod } from "#shared/landing-undo.ts";
import { describeOutcome, type LandingPreview, type Outcome, strategies, type Strategy } from "#shared/landing.ts";
import { withEngine } from "./client.ts";
import { createInterruptSignal, interruptedExitCode } from "./interrupt.ts";
import { toLandingPreviewJson, toOutcomeJson } from "./json/landing.ts";
import { type CommitOptions, createMessageOption, reportOutcome } from "./landing.ts";
import { note, printJson, report, table } from "./output.ts";

interface LandOptions extends CommitOptions {
  strategy: Strategy;
  onto?: string;
  check?: boolean;
  dryRun?: boolean;
  trust?: boolean;
  undo?: boolean;
}

export function addLandCommand(program: Command): void {
  const landingOptionNames = ["message", "strategy", "onto", "check", "trust", "dryRun"];
  program
    .command("land <threads...>")
    .description("check each thread's work and commit it onto its base branch, in order, until one fails")
    .addOption(createMessageOption())
    .addOption(new Option("--strategy <how>", "what the base gets").choices(strategies).default("squash"))
    .addOption(new Option("--onto <branch>", "make this the thread's base first").conflicts("dryRun"))
    .option("--check", "run the project's check on the merged result first (the default)")
    .option("--no-check", "land without the check, even if it has failed")
    .addOption(new Option("--trust", "trust the project, so that its check can run").conflicts("dryRun"))
    .option("--dry-run", "list what would land")
    .addOption(new Option("--undo", "take the thread's last landing off its base").conflicts(landingOptionNames))
    .action((names: string[], options: LandOptions, command: Command) => {
      if (names.length > 1 && options.message !== undefined) command.error("error: --message is for a single thread");
      if (names.length > 1 && options.undo) command.error("error: --undo is for a single thread");
      return withEngine(async (api) => {
        // A mistyped name is found before anything lands.
        const threads = await Promise.all(names.map(async (thread) => (await api.threads.get({ thread })).id));
        if (options.dryRun) return printPreviews(api, threads, options);
        const interrupt = createInterruptSignal();
        try {
          if (options.undo) await undoLanding(api, threads[0]!, options, interrupt);
          else await landInOrder(api, threads, options, interrupt);
        } catch (error) {
          if (!interrupt.aborted) throw error;
          note(`Stopped. To see what the base has: skein land ${threads.join(" ")} --dry-run`);
          process.exitCode = interruptedExitCode;
        }
      });
    });
}

async function landInOrder(api: Api, threads: string[], options: LandOptions, signal: AbortSignal): Promise<void> {
  let landedCount = 0;
  for (const [index, thread] of threads.entries()) {
    try {
      const outcome = await landThread(api, thread, options, signal);
      reportOutcome(options, thread, outcome);
      if (outcome.kind !== "landed") continue;
      landedCount++;
      if (threads.length === 1 && !options.json) note(`To take this back: skein land ${thread} --undo`);
    } catch (error) {
      if (threads.length === 1) throw error;
      throw new Error(`${thread}: ${messageOf(error)}\nNot landed: ${threads.slice(index).join(" ")}`);
    }
  }
  if (landedCount === 0) process.exitCode = 1;
}

async function landThread(api: Api, thread: string, options: LandOptions, signal: AbortSignal): Promise<Outcome> {
  const { message, strategy, onto, check = true } = options;
  if (onto !== undefined) await api.landing.setBase({ thread, branch: onto }, { signal });
  if (options.trust) {
    const { projectId } = await api.threads.get({ thread });
    await api.projects.trust({ project: projectId, trusted: true });
  }
  const watchController = new AbortController();
  // Progress only: the landing reports its own errors.
  if (check && !options.json) printCheckStart(api, thread, watchController.signal).catch(() => {});
  try {
    return await api.landing.land({ thread, message, strategy, check }, { signal });
  } finally {
    watchController.abort();
  }
}

/** A check can take minutes, during which the command would otherwise print nothing. */
async function printCheckStart(api: Api, thread: string, signal: AbortSignal): Promise<void> {
  for await (const events of await api.threads.watch({ thread }, { signal })) {
    const isChecking = events.some(
      (event) =>
        (event.type === "thread" && event.thread.checking) || (event.type === "snapshot" && event.view.thread.checking),
    );
    if (isChecking && !signal.aborted) return note(`Running the project's check on ${thread}. Ctrl+C stops it.`);
  }
}

async function undoLanding(api: Api, thread: string, options: LandOptions, signal: AbortSignal): Promise<void> {
  const outcome = await api.landing.undo({ thread }, { signal });
  if (outcome.kind !== "conflict") return reportOutcome(options, thread, outcome);
  if (options.json) printJson(toOutcomeJson(thread, outcome));
  throw new Error(describeUndoConflict(outcome));
}

async function printPreviews(api: Api, threads: string[], options: LandOptions): Promise<void> {
  for (const thread of threads) {
    const preview = await api.landing.preview({ thread });
    report(options, toLandingPreviewJson(thread, preview), describePreview(thread, preview, options));
  }
}

function describeCheck(
  { command, trusted, result }: NonNullable<LandingPreview["check"]>,
  options: LandOptions,
): string {
  if (options.check === false) return `The check would be skipped: ${command}`;
  if (!trusted) return `The check cannot run until you trust the project with --trust: ${command}`;
  if (result?.status === "done") return `The check passed on these files, and would not run again: ${command}`;
  if (result?.status === "failed") return `The check failed on these files, and would run again: ${command}`;
  return `The check would run on the merged result: ${command}`;
}

function describePreview(thread: string, preview: LandingPreview, options: LandOptions): string {
  const { base, problem, files, conflicts, inTheWay, check, lastLanding, excludedPaths, squashOnly } = preview;
  const hasWork = files.length > 0;
  return [
    `${thread} onto ${base ?? "no branch"}:`,
    table(files.map(({ status, path }) => [status, path])) || "Nothing to land.",
    excludedPaths.length > 0 && `Left by the set-up or check script, so not landed:${fileList(excludedPaths)}`,
    hasWork && squashOnly && "The thread's commits cannot be kept, so every strategy gives one commit.",
    hasWork && check && describeCheck(check, options),
    conflicts.length > 0 && `Conflicts in:${fileList(conflicts)}`,
    inTheWay.length > 0 && `Your uncommitted work is in the way:${fileList(inTheWay)}`,
    problem,
    lastLanding &&
      `Last landing: ${describeOutcome({ kind: "landed", ...lastLanding })} ${describeUndoMethod(lastLanding)}`,
  ]
    .filter(Boolean)
    .join("\n");
}
