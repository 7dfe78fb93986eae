import { hash } from "node:crypto";
import { join } from "node:path";
import type { FileChange } from "#shared/changes.ts";
import type { ReviewFile } from "#shared/review.ts";
import { readManifest } from "../manifest.ts";
import { describeObjects, type ObjectInfo, resolveObjects } from "../objects.ts";
import { resolveContent } from "../private/content.ts";
import { revealPair } from "../private/reveal.ts";
import { readPrivateContent } from "../private/store.ts";
import { gitList, runGit, terminated } from "../runner.ts";

export type FilePaths = Pick<FileChange, "path" | "oldPath">;

const maxReadBytes = 32 * 1024 * 1024;
const generatedValues: Record<string, boolean> = { set: true, true: true, unset: false, false: false };

/** With `asOnDisk`, as a checkout would write it. */
export async function readFileAt(root: string, commit: string, path: string, asOnDisk = false): Promise<Buffer> {
  const outputLimit = { bytes: maxReadBytes, message: `${path} is larger than ${maxReadBytes / 2 ** 20} MB.` };
  const manifest = await readManifest(root, commit);
  const submodule = manifest.submodules?.find((other) => path.startsWith(`${other.path}/`));
  if (submodule) {
    const innerPath = path.slice(submodule.path.length + 1);
    const key = submodule.files.find((file) => file.path === innerPath)?.current?.[0];
    return key
      ? readPrivateContent(key, path)
      : readFileAt(join(root, submodule.path), submodule.commit, innerPath, true);
  }
  const isPrivate = manifest.private?.some(([other]) => other === path);
  const args = ["cat-file", asOnDisk && !isPrivate ? "--filters" : "blob", `${commit}:${path}`];
  const { stdout: blob } = await runGit(root, args, { outputLimit });
  if (!isPrivate) return blob;
  const [id] = await resolveObjects(root, [`${commit}:${path}`]);
  return resolveContent(root, manifest, { path, id: id ?? "", blob });
}

/** Adds what a review needs to know of each file before it reads any. Attributes are those of the folder `root`. */
export async function describeFiles(
  root: string,
  from: string,
  to: string,
  listing: Promise<FileChange[]>,
): Promise<ReviewFile[]> {
  const [files, { ids, sizes, generated }] = await Promise.all([listing, readFacts(root, from, to)]);
  return files.map((file) => {
    const [before = "", after = ""] = [ids.get(file.oldPath ?? file.path)?.[0], ids.get(file.path)?.[1]];
    return {
      ...file,
      version: hash("sha1", JSON.stringify([file.path, file.modes, before, after]), "base64"),
      generated: generated.get(file.path),
      bytes: { old: sizes.get(before)?.bytes, new: sizes.get(after)?.bytes },
    };
  });
}

interface Facts {
  /** Each path's blob before and after. */
  ids: Map<string, string[]>;
  sizes: Map<string, ObjectInfo>;
  generated: Map<string, boolean | undefined>;
}

async function readFacts(root: string, from: string, to: string): Promise<Facts> {
  const pair = await revealPair(root, from, to);
  const args = ["diff-tree", "-r", "-z", "--no-renames", "--end-of-options", pair.from, pair.to];
  const fields = await gitList(root, args, pair.options);
  const ids = new Map<string, string[]>();
  for (let index = 0; index < fields.length; index += 2)
    ids.set(fields[index + 1]!, fields[index]!.split(" ").slice(2, 4));
  const paths = [...ids.keys()];
  // Asking for the id of zeros would make git search its packs again each time.
  const blobs = [...ids.values()].flat().filter((id) => /[^0]/.test(id));
  const [sizes, attributes] = await Promise.all([
    describeObjects(root, blobs, pair.options.env),
    gitList(root, ["check-attr", "-z", "--stdin", "linguist-generated"], { input: terminated(paths, "\0") }),
  ]);
  const generated = new Map(paths.map((path, index) => [path, generatedValues[attributes[index * 3 + 2] ?? ""]]));
  return { ids, sizes, generated };
}
