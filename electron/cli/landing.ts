import { type Command, Option } from "commander";
import type { Api } from "#shared/api/contract.ts";
import { fileList } from "#shared/errors.ts";
import type { OutcomeJson, PushResultJson } from "#shared/json/landing.ts";
import { describeOutcome, type Outcome, type PullRequest } from "#shared/landing.ts";
import type { JsonOption } from "./arguments.ts";
import { withEngine } from "./client.ts";
import { followTurn } from "./follow.ts";
import { createInterruptSignal, interruptedExitCode } from "./interrupt.ts";
import { toOutcomeJson, toPullRequestJson } from "./json/landing.ts";
import { note, printJson, report, table } from "./output.ts";

export interface CommitOptions extends JsonOption {
  message?: string;
}

export function createMessageOption(): Option {
  return new Option("-m, --message <text>", "the commit message; without it the thread's agent writes one");
}

export function addLandingCommands(program: Command): void {
  program
    .command("commit <thread>")
    .description("commit the thread's uncommitted work to its own branch")
    .addOption(createMessageOption())
    .action((thread: string, options: CommitOptions) =>
      withEngine(async (api) => {
        const outcome = await api.landing.commit({ thread, message: options.message });
        reportOutcome(options, thread, outcome, "Nothing to commit.");
      }),
    );

  program
    .command("update <thread>")
    .description("bring the base branch's new commits into the thread")
    .option("--resolve", "on conflict, have the thread's agent resolve it")
    .action((thread: string, options: JsonOption & { resolve?: boolean }) =>
      withEngine(async (api) => {
        const outcome = await api.landing.update({ thread });
        if (outcome.kind === "conflict" && options.resolve) return resolveConflicts(api, thread, options);
        reportOutcome(options, thread, outcome, `Already up to date with ${outcome.branch}.`);
      }),
    );

  program
    .command("push <thread>")
    .description("commit the thread's work and push its branch")
    .addOption(createMessageOption())
    .option("--force", "replace the thread's own earlier commits on the remote")
    .action((thread: string, { message, force, json }: CommitOptions & { force?: boolean }) =>
      withEngine(async (api) => {
        const { remote, branch } = await api.landing.push({ thread, message, force });
        report({ json }, { remote, branch } satisfies PushResultJson, `Pushed ${branch} to ${remote}.`);
      }),
    );

  program
    .command("pr <thread>")
    .description("commit, push and open a pull request with gh")
    .addOption(createMessageOption())
    .option("--draft", "open it as a draft")
    .addOption(new Option("--status", "only show its state and checks").conflicts(["message", "draft"]))
    .action((thread: string, { message, draft, status, json }: CommitOptions & { draft?: boolean; status?: boolean }) =>
      withEngine(async ({ landing }) => {
        const found = await (status
          ? landing.pullRequest({ thread })
          : landing.openPullRequest({ thread, message, draft }));
        report(
          { json },
          found && toPullRequestJson(found),
          found ? describePullRequest(found) : "This thread has no pull request.",
        );
      }),
    );
}

async function resolveConflicts(api: Api, id: string, { json }: JsonOption): Promise<void> {
  const interrupt = createInterruptSignal();
  const started = await api.landing.resolve({ thread: id });
  if (!started) return;
  const run = { thread: await api.threads.get({ thread: id }), ...started };
  const turn = await followTurn(api, run, json ? "json" : "stream", interrupt);
  if (turn?.status === "failed") throw new Error(`The agent failed. ${turn.error?.message ?? ""}`);
  if (turn?.status !== "completed") return void (process.exitCode = interruptedExitCode);
  const { base, conflicts } = await api.landing.preview({ thread: id });
  if (conflicts.length > 0) throw new Error(`Conflicts remain in:${fileList(conflicts)}`);
  const resolved: OutcomeJson = { thread: run.thread.id, kind: "resolved", branch: base! };
  report({ json }, resolved, `Resolved. To land it: skein land ${id}`);
}

/** Throws for an outcome that is a refusal. A script still gets its details as JSON. */
export function reportOutcome({ json }: JsonOption, thread: string, outcome: Outcome, ifNothing?: string): void {
  if (json) printJson(toOutcomeJson(thread, outcome));
  const text = describeOutcome(outcome);
  if (outcome.kind === "check-failed") throw new Error(`${text}\nTo land it anyway: skein land ${thread} --no-check`);
  if (outcome.kind === "conflict")
    throw new Error(`${text}\nTo have the agent resolve them: skein update ${thread} --resolve`);
  if (outcome.kind === "nothing") note(ifNothing ?? text);
  else if (!json) report({}, null, text);
}

function describePullRequest({ number, title, state, url, checks }: PullRequest): string {
  return `#${number} ${title} (${state})\n${url}\n${table(checks.map((check) => [check.state, check.name]))}`;
}
