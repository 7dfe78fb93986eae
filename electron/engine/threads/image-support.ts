import { chosenModel, requireVision } from "#shared/agents.ts";
import type { Prompt } from "#shared/timeline.ts";
import type { Thread } from "./thread.ts";

export function requireImageSupport({ engine, record }: Thread, prompt: Prompt): void {
  if (prompt.images.length > 0) requireVision(chosenModel(engine.agents.lastStatus(record.agent), record));
}
