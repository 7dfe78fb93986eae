import { z } from "zod";
import { imageTypes, limits } from "../limits.ts";
import { modes } from "../timeline.ts";

export const thread = z.object({ thread: z.string().min(1) });
export const project = z.object({ project: z.string().min(1) });
export const turnNumber = z.int().min(0);
export const commit = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/, "Not a commit id");

export const text = z
  .string()
  .refine((value) => new Blob([value]).size <= limits.promptBytes, "The message is longer than the limit of 1 MiB");

export const attachment = z.object({
  id: z.string().regex(/^[0-9a-f]{64}\.\w+$/, "Not an attachment"),
  name: z.string(),
  mime: z.string().pipe(z.enum(imageTypes, "Only PNG, JPEG, GIF and WebP images can be attached")),
});

export const prompt = z
  .object({ text, images: z.array(attachment).max(limits.imagesPerPrompt, "Too many images").default([]) })
  .refine((value) => value.text.trim() !== "" || value.images.length > 0, "The message is empty");

export const options = z
  .object({ model: z.string().nullable(), effort: z.string().nullable(), mode: z.enum(modes) })
  .partial();

export const actions = z
  .array(
    z.object({
      name: z.string().trim().min(1, "An action needs a name"),
      command: z.string().trim().min(1, "An action needs a command"),
    }),
  )
  .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, "Two actions have the same name");

export const answer = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("allow"), always: z.boolean().optional(), note: text.optional() }),
  z.object({ kind: z.literal("deny"), reason: text.optional() }),
  z.object({ kind: z.literal("answers"), answers: z.array(z.array(text)) }),
]);
