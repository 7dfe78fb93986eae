import { z } from "zod";

export const projectSchema = z.object({
  id: z.string(),
  name: z.string(),
  /** The directory that the user added. It can lie below `root`. */
  path: z.string(),
  root: z.string(),
  /** The repository's `.git` directory, which its worktrees share. */
  commonDir: z.string(),
  trusted: z.boolean(),
});
