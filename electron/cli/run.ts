import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { type Command, Option } from "commander";
import type { Api } from "#shared/api/contract.ts";
import { limits } from "#shared/limits.ts";
import type { ThreadSummary } from "#shared/threads.ts";
import { type Mode, modes, type Prompt, type Turn } from "#shared/timeline.ts";
import { checkpointWarnings, describeError } from "#shared/transcript.ts";
import type { JsonOption } from "./arguments.ts";
import { withEngine } from "./client.ts";
import { followTurn, type Run } from "./follow.ts";
import { createInterruptSignal, interruptedExitCode } from "./interrupt.ts";
import { toTurnResultJson } from "./json/threads.ts";
import { note, printJson, table } from "./output.ts";

interface RunOptions extends JsonOption {
  agent?: string[];
  model?: string;
  effort?: string;
  mode?: Mode;
  thread?: string;
  repo?: string;
  base?: string;
  inPlace?: boolean;
  trust?: boolean;
}

export function addRunCommand(program: Command): void {
  program
    .command("run <prompt>")
    .description("run one turn and stream it; - reads the prompt from stdin")
    .option("--agent <id>", "the agent; repeat it for a race", (id, ids: string[] = []) => [...ids, id])
    .option("--model <id>", "one of the models that `skein doctor --json` lists")
    .option("--effort <level>", "the model's thinking level")
    .addOption(new Option("--mode <mode>", "what passes without asking (default: edit)").choices(modes))
    .addOption(new Option("--thread <id>", "continue this thread").conflicts(["inPlace", "base"]))
    .option("--repo <dir>", "the project (default: the current folder)")
    .addOption(
      new Option("--base <branch>", "where the worktree starts (default: what is checked out)").conflicts("inPlace"),
    )
    .option("--in-place", "work in the checkout itself")
    .option("--trust", "let this project's own scripts and agent settings run")
    .action(async (argument: string, options: RunOptions, command: Command) => {
      const isRace = (options.agent?.length ?? 0) > 1;
      if (isRace && (options.thread || options.inPlace)) command.error("error: a race needs new worktrees");
      const text = argument === "-" ? await readStdin() : argument;
      if (!text.trim()) command.error("error: the prompt is empty");
      await withEngine((api) => run(api, { text, images: [] }, options));
    });
}

async function readStdin(): Promise<string> {
  let bytes = 0;
  const capped = process.stdin.map((chunk: Buffer) => {
    if ((bytes += chunk.length) > limits.promptBytes) throw new Error("The prompt is longer than the limit of 1 MiB.");
    return chunk;
  });
  return new TextDecoder()
    .decode(await buffer(capped))
    .replace(/\r\n?/g, "\n")
    .trimEnd();
}

async function run(api: Api, prompt: Prompt, options: RunOptions): Promise<void> {
  const interrupt = createInterruptSignal();
  const runs = options.thread
    ? [await continueThread(api, options.thread, prompt, options)]
    : await startThreads(api, prompt, options);
  await followRuns(api, runs, options, interrupt);
}

/** Streams each run's turn, prints its result and sets the exit code. */
export async function followRuns(api: Api, runs: Run[], options: JsonOption, interrupt: AbortSignal): Promise<void> {
  const style = options.json ? "json" : runs.length > 1 ? "whole" : "stream";
  const turns = await Promise.all(runs.map((one) => followTurn(api, one, style, interrupt)));
  for (const [index, turn] of turns.entries()) {
    if (turn)
      reportResult(
        await api.threads.get({ thread: runs[index]!.thread.id }).catch(() => runs[index]!.thread),
        turn,
        options,
      );
  }
  const failed = turns.some((turn) => turn?.status === "failed" || turn?.checkpointError);
  process.exitCode = turns.some((turn) => !turn || turn.status === "interrupted")
    ? interruptedExitCode
    : failed
      ? 1
      : 0;
}

async function continueThread(api: Api, id: string, prompt: Prompt, options: RunOptions): Promise<Run> {
  const thread = await api.threads.get({ thread: id });
  const { model, effort, mode, agent: [agent = thread.agent] = [] } = options;
  if (agent !== thread.agent) {
    throw new Error(
      `Thread ${thread.id} runs on ${thread.agent}. To hand it over: skein fork ${thread.id} --turn N --agent ${agent}`,
    );
  }
  if (model || effort || mode) await api.threads.update({ thread: thread.id, model, effort, mode });
  if (options.trust) await api.projects.trust({ project: thread.projectId, trusted: true });
  return { thread, ...(await api.threads.send({ thread: thread.id, prompt, followUp: "queue" })) };
}

async function startThreads(api: Api, prompt: Prompt, options: RunOptions): Promise<Run[]> {
  const { repo, base, inPlace, model, effort, mode = "edit" } = options;
  const path = resolve(repo ?? ".");
  const known = repo === undefined ? await api.projects.find({ path }) : null;
  const { id: project, root } = known ?? (await api.projects.add({ path }));
  if ((await api.projects.inspect({ path })) === "home-repository") {
    note(
      `Warning: the repository's root is your home folder, ${root}. Checkpoints cover all of it that git does not ignore.`,
    );
  }
  const agents = options.agent ?? [await firstReadyAgent(api)];
  if (options.trust) await api.projects.trust({ project, trusted: true });
  const [start, chosen] = [
    { project, base, prompt },
    { model, effort, mode },
  ];
  const threads =
    agents.length > 1
      ? await api.races.create({ ...start, entrants: agents.map((agent) => ({ agent, ...chosen })) })
      : [await api.threads.create({ ...start, agent: agents[0]!, inPlace, options: chosen })];
  return threads.map((thread) => ({ thread }));
}

async function firstReadyAgent(api: Api): Promise<string> {
  let statuses = await api.agents.list({});
  // One by one, because a check can start a program that takes seconds.
  for (const [index, { id }] of statuses.entries()) {
    statuses = await api.agents.list({ refresh: [id] });
    if (statuses[index]?.ready) return id;
  }
  throw new Error(`No agent is ready.\n${table(statuses.map(({ name, problem }) => [name, problem ?? ""]))}`);
}

function reportResult(thread: ThreadSummary, turn: Turn, options: JsonOption): void {
  if (turn.error) note(`skein: ${describeError(turn.error)}`);
  for (const warning of checkpointWarnings(turn)) note(warning);
  if (turn.losses) note(`To put these back: skein recover ${thread.id} --turn ${turn.number}`);
  if (options.json) return printJson(toTurnResultJson(thread, turn));
  const files = table(turn.files.map(({ status, path }) => ["", status, path]));
  note(`Turn ${turn.number} of thread ${thread.id} ${turn.status}, in ${thread.cwd}${files && `\n${files}`}`);
  if (turn.status !== "completed") note(`To carry on from there: skein continue ${thread.id}`);
}
