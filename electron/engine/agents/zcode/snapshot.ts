import { z } from "zod";
import type { Model, SessionState, Todo } from "#shared/agents.ts";

// What ZCode says about a session when it is opened.

const modelRef = z.object({ providerId: z.string(), modelId: z.string() });
export type ModelRef = z.output<typeof modelRef>;
export type ZCodeModel = Model & { ref: ModelRef };

const modelId = (ref: ModelRef): string => `${ref.providerId}/${ref.modelId}`;

const model = z
  .object({
    ref: modelRef,
    label: z.string(),
    providerLabel: z.string().optional(),
    disabledReason: z.string().optional(),
    reasoning: z
      .object({ levels: z.array(z.object({ value: z.string() })), defaultLevel: z.string().optional() })
      .nullish(),
    supportsImages: z.boolean().optional(),
    properties: z.object({ inputFormat: z.object({ supportsImage: z.boolean() }) }).optional(),
  })
  .transform(({ ref, label, providerLabel, disabledReason, reasoning, supportsImages, properties }): ZCodeModel[] => {
    const efforts = reasoning?.levels.map(({ value }) => value) ?? [];
    const images = properties?.inputFormat.supportsImage ?? supportsImages ?? false;
    const defaultEffort = reasoning?.defaultLevel ?? efforts[0];
    const group = providerLabel ?? ref.providerId;
    return disabledReason ? [] : [{ id: modelId(ref), ref, name: label, group, images, efforts, defaultEffort }];
  });

/** The default comes first. */
export const models = z
  .object({ available: z.array(model), current: modelRef.nullish() })
  .transform(({ available, current }) => {
    const isDefault = ({ id }: Model): number => Number(!!current && id === modelId(current));
    return available.flat().toSorted((a, b) => isDefault(b) - isDefault(a));
  });

const todoStatuses: Record<string, Todo["status"]> = { in_progress: "active", completed: "done" };

export const todos = z.array(
  z
    .object({ content: z.string(), status: z.string() })
    .transform(({ content, status }): Todo => ({ text: content, status: todoStatuses[status] ?? "pending" })),
);

export const goal = z
  .object({ objective: z.string(), status: z.string() })
  .nullish()
  .transform((target): SessionState["goal"] => {
    if (!target) return null;
    const stopped = target.status.startsWith("complete") ? "done" : "paused";
    return { text: target.objective, status: target.status === "active" ? "active" : stopped };
  });

export const slashCommands = z.array(
  z.object({ name: z.string(), description: z.string(), source: z.string().optional() }),
);

export const snapshot = z.object({
  session: z.object({ sessionId: z.string() }),
  settings: z.object({ model: models, mode: z.object({ current: z.string() }) }),
  projection: z.object({ target: goal }),
  todos: todos.default([]),
});
export type Snapshot = z.output<typeof snapshot>;

export interface Choice {
  ref: ModelRef;
  effort: string | undefined;
}

export const noModels =
  "ZCode has no model to use. Give Skein a Coding Plan key, or add an API-key provider in ZCode. " +
  "Signing in to the ZCode app does not sign Skein in, and Start Plan cannot be used.";

export function choose(available: ZCodeModel[], id: string | null, effort: string | null): Choice {
  if (available.length === 0) throw new Error(noModels);
  const found = id === null ? available[0] : available.find((candidate) => candidate.id === id);
  if (!found) throw new Error(`ZCode has no model ${id}. Choose one of: ${available.map((one) => one.id).join(", ")}.`);
  return { ref: found.ref, effort: effort && found.efforts.includes(effort) ? effort : found.defaultEffort };
}

export function selection({ ref, effort }: Choice): object {
  return { ...ref, options: effort ? { reasoningLevel: effort } : undefined };
}
