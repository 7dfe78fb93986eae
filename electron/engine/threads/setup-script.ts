import { stripVTControlCharacters } from "node:util";
import { messageOf } from "#shared/errors.ts";
import type { CheckResult } from "#shared/races.ts";
import { readProjectFile } from "../projects/project-file.ts";
import type { LiveTurn } from "./live-turn.ts";
import { followScript, type ScriptState, startScript } from "./script.ts";
import { trackScriptOutputs } from "./script-outputs.ts";
import type { Thread } from "./thread.ts";

const storedOutputCharacters = 4000;

function recordSetupResult(thread: Thread, setupFailure: Thread["record"]["setupFailure"]): void {
  thread.update({ needsSetup: false, setupFailure });
  thread.announceState({ setupFailure: setupFailure ?? null });
}

/** Without one, an earlier failure no longer stands. */
export async function readSetupCommand(thread: Thread): Promise<string | undefined> {
  const { setup } = await readProjectFile(thread.project).catch((error) => {
    throw new Error(`The set-up script could not be read. ${messageOf(error)}`);
  });
  if (!setup && (thread.record.needsSetup || thread.record.setupFailure)) recordSetupResult(thread, undefined);
  return setup;
}

/** Runs `command`, and keeps a failure on the thread until a later run succeeds. */
export async function runSetup(
  thread: Thread,
  command: string,
  stopped: Promise<unknown>,
  show: (state: ScriptState) => void,
): Promise<CheckResult> {
  // A server that an earlier run left would hold its port.
  await thread.setupScript?.stop();
  const state = await trackScriptOutputs(thread, "setup", () => {
    thread.setupScript = startScript(thread, command);
    return followScript(thread.setupScript, stopped, show);
  });
  const output = thread.engine.secrets.remove(stripVTControlCharacters(state.output));
  const failure = { exitCode: state.exitCode, output: output.slice(-storedOutputCharacters) };
  if (state.status !== "stopped") recordSetupResult(thread, state.status === "failed" ? failure : undefined);
  return { command, ...state, output };
}

/** Runs the project's set-up script once in a new worktree, as the first row of a turn. A failure does not end the turn. */
export async function runSetupScript(thread: Thread, turn: LiveTurn): Promise<void> {
  if (thread.folderWarning) turn.rows.notice("warning", thread.folderWarning);
  thread.folderWarning = null;
  if (!thread.record.needsSetup || turn.delivered || turn.ending) return;
  const command = await readSetupCommand(thread);
  if (!command) return;
  if (!thread.project.trusted)
    return turn.rows.notice("warning", "The project's set-up script was not run, because the project is not trusted.");
  const call = { kind: "command", command, description: "Set-up script" } as const;
  const { status } = await runSetup(thread, command, turn.ended, (state) => {
    turn.noteActivity();
    turn.rows.apply({ type: "item", item: { id: "setup", kind: "tool", call, ...state } });
  });
  if (status === "failed") turn.rows.notice("warning", "The set-up script failed. The agent starts all the same.");
}
