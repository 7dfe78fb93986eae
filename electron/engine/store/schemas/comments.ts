import { z } from "zod";
import type { Comment } from "#shared/review.ts";

export const commentSchema = z.toZod<Comment>()(
  z.object({
    id: z.number(),
    path: z.string(),
    side: z.enum(["old", "new"]),
    start: z.number(),
    end: z.number(),
    code: z.string(),
    snapshot: z.string().optional(),
    text: z.string(),
    author: z.string().optional(),
    suggested: z.boolean().optional(),
  }),
);
