import { z } from "zod";
import type { AgentProbe } from "#shared/agents.ts";
import type { Settings } from "#shared/settings.ts";
import { modeSchema } from "./common.ts";

/** The row `settings`. An absent key has its default. */
export const settingsSchema = z
  .toZod<Settings>()(
    z.object({
      theme: z.enum(["system", "light", "dark"]),
      defaultAgent: z.string(),
      defaultMode: modeSchema,
      followUp: z.enum(["agent", "queue", "steer"]),
      maxFileMegabytes: z.number(),
      silenceSeconds: z.number(),
      notifications: z.boolean(),
      editor: z.string(),
      protocolLog: z.boolean(),
      checkForUpdates: z.boolean(),
    }),
  )
  .partial();

/** The rows `agent:<id>`: the result of each agent's last status check. */
export const agentProbeSchema = z.toZod<AgentProbe>()(
  z.object({
    version: z.string().nullable(),
    path: z.string().nullable(),
    problem: z.string().nullable(),
    models: z.array(
      z.object({
        id: z.string(),
        name: z.string(),
        group: z.string().optional(),
        images: z.boolean(),
        efforts: z.array(z.string()),
        defaultEffort: z.string().optional(),
      }),
    ),
    connections: z.array(z.object({ id: z.string(), label: z.string(), detail: z.string() })),
    followUp: z.enum(["queue", "steer"]).optional(),
  }),
);
