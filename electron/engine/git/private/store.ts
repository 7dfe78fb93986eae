import { createHmac, randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { writeFileSync } from "atomically";

// Content that must not enter the repository, which `git push --mirror` publishes: ignored files, files with a clean
// filter, LFS files and edits inside submodules. It is kept in the data directory, and a checkpoint holds only its key.

let store: { directory: string; salt?: Buffer } | undefined;

/** A process has one engine, and so one store. */
export function openPrivateStore(directory: string): void {
  store = { directory };
}

export function getPrivateDirectory(): string {
  if (!store) throw new Error("openPrivateStore has not been called.");
  return store.directory;
}

export const getPrivatePath = (key: string): string => join(getPrivateDirectory(), "files", key);

function writeOwnerOnly(path: string, content: Buffer): void {
  mkdirSync(join(getPrivateDirectory(), "files"), { recursive: true, mode: 0o700 });
  writeFileSync(path, content, { mode: 0o600 });
}

/** Salted, so that a published key cannot confirm a guess at a short secret. */
export function computePrivateKey(content: Buffer): string {
  const saltPath = join(getPrivateDirectory(), "salt");
  if (!store!.salt && !existsSync(saltPath)) writeOwnerOnly(saltPath, randomBytes(32));
  store!.salt ??= readFileSync(saltPath);
  return createHmac("sha256", store!.salt).update(content).digest("hex").slice(0, 40);
}

/** Durably stores `content` and returns its key. */
export function storePrivateContent(content: Buffer): string {
  const key = computePrivateKey(content);
  const path = getPrivatePath(key);
  // The time tells a collection that is under way that the file is in use.
  if (existsSync(path)) utimesSync(path, new Date(), new Date());
  else writeOwnerOnly(path, content);
  return key;
}

export const hasPrivateContent = (key: string): boolean => existsSync(getPrivatePath(key));

export function readPrivateContent(key: string, path: string): Buffer {
  if (hasPrivateContent(key)) return readFileSync(getPrivatePath(key));
  throw new Error(`The data directory no longer has the content of ${path}, which this checkpoint needs.`);
}

export function listPrivateKeys(): string[] {
  const directory = join(getPrivateDirectory(), "files");
  return existsSync(directory) ? readdirSync(directory).filter((name) => /^[0-9a-f]{40}$/.test(name)) : [];
}

/** Deletes the content of `keys`, except what was stored or reused after `sinceMs`. */
export function deletePrivateContent(keys: Iterable<string>, sinceMs: number): void {
  for (const path of [...keys].map(getPrivatePath))
    if ((statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) < sinceMs) rmSync(path, { force: true });
}

/** The blob that stands for private content in a checkpoint's tree. */
export const toPlaceholder = (key: string): Buffer => Buffer.from(`skein-private ${key}\n`);

export function parsePlaceholder(blob: Buffer): string | undefined {
  return blob.length === 55 ? /^skein-private ([0-9a-f]{40})\n$/.exec(blob.toString("latin1"))?.[1] : undefined;
}
