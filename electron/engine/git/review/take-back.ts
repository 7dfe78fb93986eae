import type { Edit, Span } from "#shared/review.ts";
import { commitCheckpoint, mergePrivateLists, readManifest } from "../manifest.ts";
import { treeOf } from "../objects.ts";
import { storePrivateContent, toPlaceholder } from "../private/store.ts";
import { applySubmoduleChanges, listSubmoduleChanges } from "../private/submodule-changes.ts";
import { git, gitList } from "../runner.ts";
import { findConverted } from "../snapshot/rules.ts";
import { applyEntryChanges, type EntryChange } from "../tree-edit.ts";
import { type FilePaths, readFileAt } from "./files.ts";

interface Entry {
  mode: string;
  id: string;
}

async function entryAt(root: string, commit: string, path: string): Promise<Entry | undefined> {
  const [line = ""] = await gitList(root, ["ls-tree", "-z", "--full-tree", commit, "--", `:(literal)${path}`]);
  const [mode = "", type, id = ""] = line.split(/\s/);
  return type === "blob" ? { mode, id } : undefined;
}

/** Latin-1 keeps every byte, whatever the file's encoding. */
const linesOf = (bytes: Buffer): string[] => bytes.toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [];

function withoutEdit(before: Buffer, after: Buffer, edit: Edit): Buffer {
  const lines = linesOf(after);
  const [head, tail] = [lines.slice(0, edit.new.start - 1), lines.slice(edit.new.start - 1 + edit.new.count)];
  const old = linesOf(before).slice(edit.old.start - 1, edit.old.start - 1 + edit.old.count);
  // With whitespace hidden, a last line that lacks its line break can pass for unchanged.
  const parts = [head, old, tail].map((part) => part.join("")).filter(Boolean);
  const ended = parts.map((part, index) => (index < parts.length - 1 && !part.endsWith("\n") ? `${part}\n` : part));
  return Buffer.from(ended.join(""), "latin1");
}

/** The span's snapshot as it would be without one edit, or without all that happened to the file. */
export async function snapshotWithout(root: string, span: Span, file: FilePaths, edit?: Edit): Promise<string> {
  const { from, to, snapshot } = span;
  const { path, oldPath = path } = file;
  const [before, after, manifest, oldManifest, tree, rawTree] = await Promise.all([
    entryAt(root, from, oldPath),
    entryAt(root, snapshot, path),
    readManifest(root, snapshot),
    readManifest(root, from),
    treeOf(root, to),
    treeOf(root, snapshot),
  ]);
  // Where the diff shows files as git stores them, the old lines need the line endings of the disk.
  const isConverted = tree !== rawTree && before?.mode !== "120000";
  const readOld = (): Promise<Buffer> => readFileAt(root, from, oldPath, isConverted);
  const nested = listSubmoduleChanges(manifest, oldManifest).filter((change) => [path, oldPath].includes(change.path));
  if (nested.length > 0) {
    const [change] = nested;
    if (edit && nested.length === 1 && change?.from && change.to) {
      const [old, current] = await Promise.all([readFileAt(root, from, oldPath), readFileAt(root, snapshot, path)]);
      change.to = [storePrivateContent(withoutEdit(old, current, edit)), change.from[1]];
    }
    const { submodules } = applySubmoduleChanges(manifest, nested, [oldManifest]);
    return commitCheckpoint(root, rawTree, [snapshot], { ...manifest, submodules });
  }

  const privateList = mergePrivateLists(manifest, oldManifest);
  const isPrivate =
    privateList?.some(([other]) => other === path || other === oldPath) ||
    ["lfs", "filter"].includes((await findConverted(root, [oldPath])).get(oldPath) ?? "");
  const privateEntries = [...(privateList ?? [])];
  const store = (content: Buffer): Promise<string> => {
    const key = isPrivate && storePrivateContent(content);
    if (key) privateEntries.push([oldPath, key]);
    return git(root, ["hash-object", "-w", "--stdin"], { input: key ? toPlaceholder(key) : content });
  };

  const entries: [string, EntryChange][] = after ? [[path, { from: after }]] : [];
  const permissions = new Map(manifest.files);
  if (edit && before && after && ![before.mode, after.mode].includes("120000")) {
    const id = await store(withoutEdit(await readOld(), await readFileAt(root, snapshot, path), edit));
    entries.push([path, { to: { mode: after.mode, id } }]);
  } else {
    if (before)
      entries.push([oldPath, { to: { ...before, id: isConverted ? await store(await readOld()) : before.id } }]);
    // A branch does not tell of unusual permissions, so against one the file keeps those that it has.
    const kept = to !== snapshot && before?.mode === after?.mode ? permissions.get(path) : undefined;
    const old = new Map(oldManifest.files).get(oldPath) ?? kept;
    permissions.delete(path);
    if (before && old !== undefined) permissions.set(oldPath, old);
  }
  const changed = await applyEntryChanges(root, snapshot, entries);
  const privateFiles = privateEntries.length > 0 ? privateEntries : undefined;
  return commitCheckpoint(root, changed, [snapshot], { ...manifest, files: [...permissions], private: privateFiles });
}
