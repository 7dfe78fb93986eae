import { z } from "zod";
import type { AgentReview } from "#shared/review.ts";

const agentReview = z.toZod<AgentReview>()(
  z.object({ agent: z.string(), status: z.enum(["running", "done", "failed"]), text: z.string() }),
);

export const reviewSchema = z.object({
  /** The work as it was last reviewed, and the last turn in it. */
  reviewed: z
    .object({ commit: z.string(), turn: z.number(), baseline: z.string().optional(), sequence: z.number().optional() })
    .optional(),
  agentReview: agentReview.optional(),
});
