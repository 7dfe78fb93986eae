import type { ThreadOptions } from "#shared/threads.ts";
import { setMode } from "./requests.ts";
import type { Thread } from "./thread.ts";

/** Checks the choices against what the agent last offered. A new model and level apply from the next turn. */
export function changeOptions(thread: Thread, changes: Partial<ThreadOptions>): void {
  const { model = thread.record.model, effort = thread.record.effort, mode } = changes;
  const status = thread.engine.agents.lastStatus(thread.record.agent);
  const models = status?.models ?? [];
  const chosen = model === null ? models[0] : models.find(({ id }) => id === model);
  if (changes.model && !chosen) {
    throw new Error(`${status?.name} has no model "${model}". It offers ${models.map(({ id }) => id).join(", ")}.`);
  }
  const offered = effort === null || !chosen || chosen.efforts.includes(effort);
  if (changes.effort && !offered) {
    throw new Error(
      `${chosen.name} has no thinking level "${effort}". It offers ${chosen.efforts.join(", ") || "none"}.`,
    );
  }
  thread.update({ model, effort: offered ? effort : null });
  if (mode) setMode(thread, mode);
}
