import { readFile } from "node:fs/promises";
import type { Options, SDKUserMessage } from "@anthropic-ai/claude-agent-sdk/core";
import type { imageTypes } from "#shared/limits.ts";
import type { Message, SessionOptions } from "../agent.ts";
import { untrustedInstructions } from "../project.ts";
import type { Launch } from "./launch.ts";
import { settingSources } from "./trust.ts";

/** Worktrees are Skein's, and a thread has no place for schedules or for messages between sessions. */
const disallowedTools: Options["disallowedTools"] = [
  "EnterWorktree",
  "ExitWorktree",
  "CronCreate",
  "CronDelete",
  "CronList",
  "ScheduleWakeup",
  "SendMessage",
  "ListAgents",
];

export async function launchOptions(options: SessionOptions): Promise<Launch> {
  return {
    cwd: options.cwd,
    settingSources: settingSources(options),
    // Plan mode would otherwise let a check on Anthropic's server approve commands in the user's place.
    settings: { disableAutoMode: "disable" },
    systemPrompt: {
      type: "preset",
      preset: "claude_code",
      append: await untrustedInstructions(options, ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"]),
    },
    thinking: { type: "adaptive", display: "summarized" },
    includePartialMessages: true,
    forwardSubagentText: true,
    disallowedTools,
    env: {
      ...options.env,
      CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS: "1",
      // Together these give the todo tool that sends the whole list each time, which survives a resume or a fork.
      CLAUDE_CODE_ENABLE_TODO_TOOLS: "1",
      CLAUDE_CODE_ENABLE_TASKS: "0",
    },
  };
}

export async function toContent({ text, images }: Message): Promise<SDKUserMessage["message"]["content"]> {
  if (/^\/(model|effort)(\s|$)/.test(text)) {
    throw new Error("Choose the model and the thinking level in Skein, so that each turn shows what it ran on.");
  }
  if (!images.length) return text;
  const blocks = images.map(async ({ path, mime }) => {
    const media_type = mime as (typeof imageTypes)[number];
    return { type: "image", source: { type: "base64", media_type, data: await readFile(path, "base64") } } as const;
  });
  // The text goes last, which is where Claude Code looks for a slash command.
  return [...(await Promise.all(blocks)), ...(text ? [{ type: "text", text } as const] : [])];
}
