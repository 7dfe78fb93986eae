import { setImmediate as messagesRead } from "node:timers/promises";
import type { CanUseTool, HookCallback, Options, PermissionResult } from "@anthropic-ai/claude-agent-sdk/core";
import type { Answer } from "#shared/timeline.ts";
import type { AgentHost, SessionOptions } from "../agent.ts";
import { approvalNote } from "../conversation.ts";
import type { Control } from "./launch.ts";
import type { ToolRows } from "./tool-rows.ts";
import { type Input, ownNote, previewCall, toCall, toQuestions } from "./tools.ts";

export interface Asker extends Pick<SessionOptions, "cwd" | "ask"> {
  host: AgentHost;
  control(): Control;
  tools(): ToolRows | undefined;
}

function deny(answer: Answer, message: string): PermissionResult {
  return {
    behavior: "deny",
    message: answer.kind === "deny" && answer.reason ? `${message} ${answer.reason}` : message,
  };
}

/** Routes all that Claude Code would ask, and all that its settings would let it change unasked, to the thread. */
export function permissionOptions({ cwd, ask, host, control, tools }: Asker): Pick<Options, "canUseTool" | "hooks"> {
  async function decide(name: string, input: Input, id: string, signal: AbortSignal): Promise<PermissionResult> {
    if (name === "AskUserQuestion") {
      const questions = toQuestions(input);
      const answer = await ask({ kind: "questions", questions }, signal);
      if (answer.kind !== "answers") return deny(answer, "The user chose not to answer.");
      const answers = questions.map(({ text }, index) => [text, answer.answers[index]?.join(", ") ?? ""]);
      return { behavior: "allow", updatedInput: { ...input, answers: Object.fromEntries(answers) } };
    }
    if (name === "ExitPlanMode") {
      const answer = await ask({ kind: "plan", markdown: String(input.plan ?? "") }, signal);
      if (answer.kind !== "allow") return deny(answer, "The user has not approved the plan. Keep planning.");
      // An approval has no message, but Claude Code gives the model the plan as it was approved.
      const updatedInput = answer.note
        ? { ...input, plan: `${String(input.plan ?? "")}\n\n${approvalNote(answer.note)}` }
        : input;
      const leave = { type: "setMode", mode: "default", destination: "session" } as const;
      return { behavior: "allow", updatedInput, updatedPermissions: [leave] };
    }
    const call = await previewCall(name, input, cwd);
    if (call.kind === "edit") tools()?.update(id, { call });
    signal.throwIfAborted();
    const answer = await ask({ kind: "approval", call }, signal);
    tools()?.restartClock(id);
    if (answer.kind === "allow") return { behavior: "allow", updatedInput: input };
    if (!signal.aborted) tools()?.update(id, { status: "denied" });
    return deny(answer, "The user did not allow this.");
  }

  const canUseTool: CanUseTool = async (name, input, { toolUseID, signal }) => {
    // The SDK delivers a request ahead of the messages that came before it.
    await messagesRead(undefined, { signal });
    host.log("in", { type: "can_use_tool", name, input, toolUseID });
    const result = await decide(name, input, toolUseID, signal);
    host.log("out", { ...result, toolUseID });
    return result;
  };

  let planning = false;
  let rulesApplied = Promise.resolve();

  /** Allow rules hold in Claude Code's plan mode too. An ask rule beats one, so each gets a twin while planning. */
  async function applyRules(): Promise<void> {
    if (!planning) return control().applyFlagSettings({ permissions: null, sandbox: null });
    const allowed = (await control().getSettings()).effective.permissions?.allow ?? [];
    await control().applyFlagSettings({
      permissions: { ask: allowed.filter((rule) => /^(Bash|PowerShell|Monitor|mcp__)/.test(rule)) },
      sandbox: { autoAllowBashIfSandboxed: false },
    });
  }

  const beforeTool: HookCallback = async (hook) => {
    if (hook.hook_event_name !== "PreToolUse") return {};
    if (!hook.agent_id && planning !== (hook.permission_mode === "plan")) {
      planning = !planning;
      rulesApplied = applyRules();
    }
    await rulesApplied;
    tools()?.restartClock(hook.tool_use_id);
    const call = toCall(hook.tool_name, hook.tool_input as Input, cwd);
    if (call.kind !== "edit" || ownNote(call, host.env)) return {};
    return { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "ask" } };
  };

  return { canUseTool, hooks: { PreToolUse: [{ hooks: [beforeTool] }] } };
}
