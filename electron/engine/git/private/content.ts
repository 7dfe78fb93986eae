import { hash } from "node:crypto";
import type { Manifest } from "../manifest.ts";
import { runGit } from "../runner.ts";
import { parsePlaceholder, readPrivateContent } from "./store.ts";

const lfsVersionLine = "version https://git-lfs.github.com/spec/v1\n";
/** The filter may have to download the file. */
const smudgeTimeoutMs = 60_000;

export const isLfsPointer = (blob: Buffer): boolean =>
  blob.length < 1024 && blob.toString("latin1").startsWith(lfsVersionLine);

/** The blob that Git LFS stores for `content`. */
export function toLfsPointer(content: Buffer): Buffer {
  if (content.length === 0) return content;
  return Buffer.from(`${lfsVersionLine}oid sha256:${hash("sha256", content)}\nsize ${content.length}\n`);
}

/** The bytes on disk that `blob`, with `id`, stands for at `path` in a checkpoint with `manifest`. */
export async function resolveContent(
  root: string,
  manifest: Pick<Manifest, "private">,
  { path, id, blob }: { path: string; id: string; blob: Buffer },
): Promise<Buffer> {
  const key = parsePlaceholder(blob);
  if (key) return readPrivateContent(key, path);
  const entry =
    isLfsPointer(blob) && manifest.private?.findLast(([other, , pointerId]) => other === path && pointerId === id);
  if (!entry) return blob;
  if (entry[1]) return readPrivateContent(entry[1], path);
  const signal = AbortSignal.timeout(smudgeTimeoutMs);
  const { stdout } = await runGit(root, ["lfs", "smudge", "--", path], { input: blob, signal });
  if (stdout.equals(blob)) throw new Error(`Git LFS does not have the content of ${path}. Run \`git lfs fetch\`.`);
  return stdout;
}
