import { z } from "zod";
import type { PastSession } from "../../agents/history.ts";

const session = z.toZod<PastSession>()(
  z.object({
    id: z.string(),
    file: z.string(),
    folder: z.string(),
    title: z.string(),
    updatedAt: z.number(),
    archived: z.boolean(),
    stamp: z.string(),
  }),
);

export const importSchema = z.object({
  agent: z.string(),
  threadId: z.string(),
  /** As it was last listed. */
  session,
  /** The session's stamp when it was last read whole. */
  readStamp: z.string().nullable(),
  /** The thread's turns are missing or incomplete. */
  pending: z.boolean(),
});
