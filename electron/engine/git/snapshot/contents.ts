import { closeSync, openSync, readFileSync, readlinkSync } from "node:fs";
import { describeObjects, hashFiles, writeObjects } from "../objects.ts";
import { clockTickMs, hasCode, pacer } from "../paths.ts";
import { isLfsPointer, toLfsPointer } from "../private/content.ts";
import { storePrivateContent, toPlaceholder } from "../private/store.ts";
import { findConverted } from "./rules.ts";
import { matchesIndex } from "./tracked.ts";
import { standIn, type Scan, type Unread } from "./walk.ts";

export interface Storage {
  scratchFolder: string;
  maxFileBytes: number;
  /** When the scan began. */
  startedAtMs: number;
}

/** Gives each file the id of its raw bytes or of a stand-in for private ones, or else the reason why it has none. */
export async function storeContents(scan: Scan, unread: Unread[], storage: Storage): Promise<void> {
  const { root, tracked, forced } = scan;
  const indexed = new Map<Unread, string>();
  for (const file of unread) {
    const entry = tracked.files.get(file.path);
    if (entry && matchesIndex(entry, file.stats)) indexed.set(file, entry.id);
  }
  const [converted, blobs] = await Promise.all([
    findConverted(root, pathsOf(unread.filter((file) => file.hasAttributes && file.stats.isFile()))),
    describeObjects(root, [...indexed.values()]),
  ]);

  const links: Unread[] = [];
  const small: Unread[] = [];
  const large: Unread[] = [];
  const standIns = new Map<Unread, Buffer>();
  const pace = pacer();
  for (const file of unread) {
    const { path, node, stats } = file;
    const id = indexed.get(file);
    // Converting line endings always changes the size, so an equal size means that the blob has the raw bytes.
    const isRaw = id && !converted.has(path) && blobs.get(id)?.bytes === stats.size;
    const conversion = converted.get(path);
    const isPrivate = stats.isFile() && (node.isForced || conversion === "lfs" || conversion === "filter");
    const fits = stats.size <= storage.maxFileBytes;
    if (conversion === "lfs" && !fits) standIn(node, path, tracked, id ? "pointers" : "lfs");
    // A file as small as its blob is the pointer itself, which LFS leaves where it has not fetched the content.
    else if (conversion === "lfs" && id && stats.ctimeMs < tracked.writtenAtMs && blobs.get(id)?.bytes !== stats.size)
      Object.assign(node, { id, private: [null, id] });
    else if (isRaw && stats.ctimeMs < tracked.writtenAtMs) node.id = id;
    else {
      node.racy = stats.ctimeMs > storage.startedAtMs - clockTickMs(stats);
      if (stats.isSymbolicLink()) links.push(file);
      else if (!isReadable(`${root}/${path}`)) standIn(node, path, tracked, "unreadable");
      else if (isPrivate && fits) {
        const content = readFileSync(`${root}/${path}`);
        const key = storePrivateContent(content);
        const hasPointer = conversion === "lfs" && !node.isForced && !isLfsPointer(content);
        standIns.set(file, hasPointer ? toLfsPointer(content) : toPlaceholder(key));
        node.private = hasPointer ? [key, ""] : [key];
      } else if (fits) small.push(file);
      else if (conversion === "filter") standIn(node, path, tracked, id ? "pointers" : "too-large");
      else if (tracked.files.get(path)?.bytes === stats.size || forced.paths.has(path)) large.push(file);
      else standIn(node, path, tracked, "too-large");
      await pace();
    }
  }

  const targets = links.map(({ path }) => readlinkSync(`${root}/${path}`, "buffer"));
  assign(links, await writeObjects(root, storage.scratchFolder, "blob", targets));
  assign([...standIns.keys()], await writeObjects(root, storage.scratchFolder, "blob", [...standIns.values()]));
  for (const { node } of standIns.keys()) if (node.private?.length === 2) node.private[1] = node.id;
  assign(small, await hashFiles(root, pathsOf(small), ["-w"]));

  // A file over the cap costs nothing to hold if the repository has its bytes already.
  const largeIds = await hashFiles(root, pathsOf(large), []);
  const stored = await describeObjects(root, largeIds);
  assign(large, largeIds);
  for (const { path, node } of large) if (!stored.has(node.id ?? "")) standIn(node, path, tracked, "too-large");
}

function pathsOf(files: Unread[]): string[] {
  return files.map(({ path }) => path);
}

function assign(files: Unread[], ids: string[]): void {
  for (const [index, { node }] of files.entries()) node.id = ids[index];
}

function isReadable(file: string): boolean {
  try {
    closeSync(openSync(file, "r"));
    return true;
  } catch (error) {
    if (hasCode(error, "EACCES", "EPERM", "EBUSY")) return false;
    throw error;
  }
}
