import type { Command } from "commander";
import type { Api } from "#shared/api/contract.ts";
import { fileList } from "#shared/errors.ts";
import type { ThreadSummary } from "#shared/threads.ts";
import { checkpointWarnings, toMarkdown } from "#shared/transcript.ts";
import { type JsonOption, knownProject, turnOption } from "./arguments.ts";
import { withEngine } from "./client.ts";
import { toDeletePreviewJson, toThreadJson, toTranscriptJson } from "./json/threads.ts";
import { note, report, table } from "./output.ts";

/** A fork or a patch lacks what the checkpoint of that turn, by default the last, does not hold. */
export async function noteWhatIsLeftOut(api: Api, thread: string, turn?: number): Promise<void> {
  const turns = await api.threads.turns({ thread, before: turn && turn + 1, limit: 1 });
  turns.flatMap(checkpointWarnings).forEach(note);
}

function describeStatus({ status, lastOutcome }: ThreadSummary): string {
  return status === "idle" && lastOutcome && lastOutcome !== "completed" ? `idle (${lastOutcome})` : status;
}

async function show(api: Api, thread: ThreadSummary, options: JsonOption, text?: string): Promise<void> {
  const turns = await api.threads.turns({ thread: thread.id });
  report(options, toTranscriptJson(thread, turns), text ?? toMarkdown(thread, turns));
}

export function addThreadCommands(program: Command): void {
  program
    .command("list")
    .description("list threads, newest first")
    .option("--repo <dir>", "only this project's")
    .action((options: JsonOption & { repo?: string }) =>
      withEngine(async (api) => {
        const project = options.repo === undefined ? undefined : await knownProject(api, options.repo);
        const threads = project === null ? [] : await api.threads.list({ project: project?.id });
        const rows = threads.map((thread) => [
          thread.id,
          describeStatus(thread),
          thread.agent,
          thread.branch ?? "-",
          thread.title,
        ]);
        report(options, threads.map(toThreadJson), table(rows) || "No threads yet. Start one with: skein run PROMPT");
      }),
    );

  program
    .command("show <thread>")
    .description("print the transcript as Markdown")
    .action((thread: string, options: JsonOption) =>
      withEngine(async (api) => show(api, await api.threads.get({ thread }), options)),
    );

  program
    .command("fork <thread>")
    .description("start a new thread and worktree from the files and conversation at a turn")
    .addOption(turnOption("the last turn to take along").makeOptionMandatory())
    .option("--agent <id>", "hand the work to this agent")
    .action((thread: string, { turn, agent, ...options }: JsonOption & { turn: number; agent?: string }) =>
      withEngine(async (api) => {
        const fork = await api.threads.fork({ thread, turn, agent });
        await noteWhatIsLeftOut(api, fork.id);
        await show(api, fork, options, `Forked into thread ${fork.id}, in ${fork.cwd}`);
      }),
    );

  const actions = {
    stop: "stop the running turn",
    archive: "remove the thread's worktree, keeping all that it holds",
    unarchive: "bring the worktree back as it was",
    rebuild: "make a deleted worktree again from the last checkpoint",
  } as const;
  for (const action of Object.keys(actions) as (keyof typeof actions)[]) {
    program
      .command(`${action} <thread>`)
      .description(actions[action])
      .action((thread: string, options: JsonOption) =>
        withEngine(async (api) => {
          await api.threads[action]({ thread });
          const summary = await api.threads.get({ thread });
          report(options, toThreadJson(summary), `Thread ${summary.id} is ${summary.status}.`);
        }),
      );
  }

  program
    .command("delete <thread>")
    .description("delete a thread with its worktree, branch and checkpoints")
    .option("--force", "even if that loses work")
    .action((thread: string, options: JsonOption & { force?: boolean }) =>
      withEngine(async (api) => {
        const loss = await api.threads.previewDelete({ thread });
        const lost = [
          ...loss.uncommittedFiles,
          ...loss.ignoredFiles,
          ...loss.undoOnlyFiles.map((path) => `${path} (only in the undo history)`),
          ...loss.unmergedCommits.map((subject) => `commit: ${subject}`),
        ];
        if (lost.length > 0 && !options.force)
          throw new Error(`Add --force to delete the thread and lose:${fileList(lost)}`);
        await api.threads.delete({ thread });
        report(options, toDeletePreviewJson(loss), "Deleted.");
      }),
    );
}
