import { existsSync } from "node:fs";
import { join } from "node:path";
import { readFile, writeFile } from "atomically";
import { z } from "zod";

const archiveSchema = z.object({
  snapshot: z.string(),
  head: z.string().nullable(),
  branch: z.string().nullable(),
  /** The name of git's record of the worktree. */
  recordName: z.string(),
  /** The files that are deleted from the archived folder because the snapshot holds them. */
  dropped: z.array(z.object({ path: z.string(), mode: z.string(), id: z.string(), permissions: z.number() })),
  uncommittedFiles: z.array(z.string()),
  ignoredFiles: z.array(z.string()),
  /** The refs whose objects the archive's pack holds, and the private content that they need. Format 1 has no pack. */
  pack: z.object({ refs: z.array(z.tuple([z.string(), z.string()])), privateKeys: z.array(z.string()) }).optional(),
});

export type Archive = z.infer<typeof archiveSchema>;

export const archiveFile = (archiveFolder: string): string => join(archiveFolder, "archive.json");

export async function readArchive(archiveFolder: string): Promise<Archive | null> {
  const file = archiveFile(archiveFolder);
  return existsSync(file) ? archiveSchema.parse(JSON.parse(await readFile(file, "utf8"))) : null;
}

export function writeArchive(archiveFolder: string, archive: Archive): Promise<void> {
  return writeFile(archiveFile(archiveFolder), JSON.stringify(archive));
}
