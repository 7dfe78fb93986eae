import type { ToolItem } from "#shared/timeline.ts";
import { withCurrentDirectorySearch } from "../agents/process/search-path.ts";
import { toShellCommand } from "../agents/process/shell.ts";
import { type Supervised, supervise } from "../agents/process/supervise.ts";
import { capOutput } from "./rows.ts";
import type { Thread } from "./thread.ts";
import { threadEnv } from "./workspace.ts";

const showDelayMs = 100;

export type ScriptState = Pick<ToolItem, "status" | "output" | "exitCode" | "durationMs">;

export function startScript(thread: Thread, command: string): Supervised {
  const env = withCurrentDirectorySearch({ ...thread.engine.env, ...threadEnv(thread) });
  const { file, args, shell } = toShellCommand(command, env);
  const script = supervise(file, args, { cwd: thread.cwd, env, shell });
  script.child.stdin.end();
  return script;
}

/** Shows the script's output a few times a second, until it exits or `stopped` settles. Gives its last state. */
export async function followScript(
  script: Supervised,
  stopped: Promise<unknown>,
  show: (state: ScriptState) => void,
): Promise<ScriptState> {
  const startedAt = Date.now();
  let output = "";
  let timer: NodeJS.Timeout | undefined;
  const showRunning = (): void => {
    timer = undefined;
    show({ status: "running", output: (output = capOutput(output)) });
  };
  const onOutput = (text: string): void => {
    output += text;
    timer ??= setTimeout(showRunning, showDelayMs);
  };
  const streams = [script.child.stdout, script.child.stderr];
  for (const stream of streams) stream.setEncoding("utf8").on("data", onOutput);
  showRunning();

  const exit = await Promise.race([script.exited, stopped.then(() => null)]);
  if (!exit) await script.stop();
  for (const stream of streams) stream.off("data", onOutput).resume();
  clearTimeout(timer);
  const status = exit ? (exit.code === 0 ? "done" : "failed") : "stopped";
  const state: ScriptState = {
    status,
    output: capOutput(output),
    exitCode: exit?.code ?? undefined,
    durationMs: Date.now() - startedAt,
  };
  show(state);
  return state;
}
