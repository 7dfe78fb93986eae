import { randomBytes } from "node:crypto";
import { glob, readFile, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { writeFile } from "atomically";
import type { Attachment, Prompt } from "#shared/timeline.ts";
import type { Message } from "./agents/agent.ts";
import type { Home } from "./home.ts";
import { readAttachmentIds } from "./store/attachments.ts";
import type { Database } from "./store/database.ts";

/** Drafts are kept by the clients. An unsent image that none has shown for this long is taken to be in no draft. */
const draftLifetimeMs = 30 * 24 * 60 * 60 * 1000;

export async function addImage(home: Home, image: Omit<Attachment, "id"> & { base64: string }): Promise<Attachment> {
  const bytes = Buffer.from(image.base64, "base64");
  const { validateImage } = await import("./image-validation.ts");
  const mime = validateImage(image.name, bytes);
  // Not a hash of the content: a draft must not share its file with a thread that can be deleted.
  const id = `${randomBytes(32).toString("hex")}.${mime.replace("image/", "")}`;
  await writeFile(join(home.attachments, id), bytes);
  return { id, name: image.name, mime };
}

export async function readImage(home: Home, id: string): Promise<string> {
  await markAsUsed(home, id);
  return readFile(join(home.attachments, id), "base64");
}

export function toMessage(home: Home, { text, images }: Prompt): Message {
  return { text, images: images.map(({ id, name, mime }) => ({ path: join(home.attachments, id), name, mime })) };
}

/** Removes those of a deleted thread's images, `releasedIds`, and of abandoned drafts' images that no thread uses. */
export async function removeUnusedImages(home: Home, db: Database, releasedIds: Set<string>): Promise<void> {
  const candidates = new Set(releasedIds);
  for await (const id of glob("*.{png,jpeg,gif,webp}", { cwd: home.attachments })) {
    const stats = await stat(join(home.attachments, id)).catch(() => undefined);
    if (stats && stats.mtimeMs < Date.now() - draftLifetimeMs) candidates.add(id);
  }
  if (candidates.size === 0) return;
  const usedIds = readAttachmentIds(db);
  // Marking a used image keeps it from causing this scan of the database at every deletion.
  await Promise.all(
    candidates
      .values()
      .map((id) => (usedIds.has(id) ? markAsUsed(home, id) : rm(join(home.attachments, id), { force: true }))),
  );
}

function markAsUsed(home: Home, id: string): Promise<void> {
  const now = new Date();
  return utimes(join(home.attachments, id), now, now).catch(() => {});
}
