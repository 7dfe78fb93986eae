import { oc, type } from "@orpc/contract";
import { z } from "zod";
import type { AgentStatus, SlashCommand } from "../agents.ts";
import { project } from "./schemas.ts";

const agent = z.object({ agent: z.string() });

export const agents = {
  /** The last known statuses, at once. On a first start it checks all, and with `refresh` all or those named. */
  list: oc
    .input(z.object({ refresh: z.boolean().or(z.array(z.string())).default(false) }))
    .output(type<AgentStatus[]>()),
  /** The commands and skills that a new thread of this project would have. */
  commands: oc.input(agent.extend(project.shape)).output(type<SlashCommand[]>()),
  /** Saves one of the agent's `connectionForms`. Secrets never come back. */
  connect: oc.input(agent.extend({ form: z.string(), values: z.record(z.string(), z.string().trim()) })),
  disconnect: oc.input(agent.extend({ connection: z.string() })),
};
