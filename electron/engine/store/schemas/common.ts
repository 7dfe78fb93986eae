import { z } from "zod";

// The files in this directory define what the database holds. A released format may only gain optional keys and enum
// values; anything else needs a migration. Where an internal type is stored unchanged, `z.toZod` makes the compiler
// fail when the type and its schema differ.

export const modeSchema = z.enum(["ask", "edit", "plan", "full"]);

export const outcomeSchema = z.enum(["completed", "failed", "interrupted"]);

export const usageSchema = z.object({
  inputTokens: z.number(),
  cachedTokens: z.number(),
  outputTokens: z.number(),
  costUsd: z.number().optional(),
});

export const promptSchema = z.object({
  text: z.string(),
  images: z.array(
    z.object({
      id: z.string(),
      name: z.string(),
      mime: z.enum(["image/png", "image/jpeg", "image/gif", "image/webp"]),
    }),
  ),
});
