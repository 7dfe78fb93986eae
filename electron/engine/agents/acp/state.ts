import type { SessionUpdate } from "@agentclientprotocol/sdk";
import type { SlashCommand, Todo } from "#shared/agents.ts";
import type { SessionOptions } from "../agent.ts";

const todoStatuses: Record<string, Todo["status"]> = { pending: "pending", in_progress: "active", completed: "done" };

export function toTodos(entries: { content: string; status: string }[]): Todo[] {
  return entries.flatMap(({ content, status }) =>
    todoStatuses[status] ? { text: content, status: todoStatuses[status] } : [],
  );
}

/** Passes on what an update says about the session as a whole. */
export function hearState(update: SessionUpdate, { emit, wantsTitle }: SessionOptions): void {
  if (update.sessionUpdate === "plan") {
    emit({ type: "state", state: { todos: toTodos(update.entries) } });
  } else if (update.sessionUpdate === "usage_update" && update.used > 0) {
    emit({ type: "state", state: { context: { usedTokens: update.used, maxTokens: update.size, sources: [] } } });
  } else if (update.sessionUpdate === "available_commands_update") {
    const commands = update.availableCommands.map(({ name, description }): SlashCommand => ({
      name,
      description,
      kind: "command",
    }));
    emit({ type: "state", state: { commands } });
  } else if (update.sessionUpdate === "session_info_update" && update.title && wantsTitle) {
    emit({ type: "title", title: update.title });
  }
}
