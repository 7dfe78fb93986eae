import { createHash } from "node:crypto";
import type { Uncovered } from "#shared/changes.ts";
import { emptyManifest, usualPermissions, type Manifest } from "../manifest.ts";
import { childPath, pacer } from "../paths.ts";
import type { Layout } from "./rules.ts";

/** A name in the picture that we keep of the folder. */
export interface Node {
  /** Git's mode and object id. Without an id, the tree lacks this name. */
  mode: string;
  id?: string;
  /** Why the tree does not hold what is on disk, if it does not. */
  gap?: "ignored" | "absent" | "pointers" | Uncovered["reason"];
  permissions: number;
  /** For a file whose content is not in the repository, its entry in the manifest's `private` without the path. */
  private?: [key: string | null, pointerId?: string];
  /** It is ignored, and held only because a restore is about to change it. */
  isForced?: boolean;
  /** The file's stamp when it was read. */
  stamp?: string;
  /** It was read so soon after a write that a second write could have left the same stamp. */
  racy?: boolean;
  /** The ignore rules were asked about it, so their answer stands until they change. */
  asked?: boolean;
  children?: Map<string, Node>;
  /** A folder's share of the manifest. Set once its `id` is final. */
  notes?: Manifest;
}

export const folderMode = "40000";
const noteLists = ["files", "folders", "ignored", "absent", "pointers", "uncovered"] as const;

export function findNode(root: Node | undefined, path: string): Node | undefined {
  return path.split("/").reduce((node, name) => node?.children?.get(name), root);
}

/** Besides the folders that we hold: an unreadable folder or a nested repository, which can stop being one. */
export function needsWatching(node: Node | undefined): boolean {
  return !!node?.children || (!!node?.gap && node.gap !== "ignored");
}

/** Gives each new folder its id and notes. Returns the tree objects that those ids stand for. */
export async function sealFolders(root: Node, { hash, umask }: Layout): Promise<Map<string, Buffer>> {
  const trees = new Map<string, Buffer>();
  const pace = pacer();

  async function seal(folder: Node, folderPath: string): Promise<void> {
    const notes = emptyManifest(umask);
    const entries: { key: string; bytes: string }[] = [];
    for (const [name, node] of folder.children ?? []) {
      const path = childPath(folderPath, name);
      if (node.children && !node.notes) await seal(node, path);
      addNotes(notes, node, path);
      if (!node.id) continue;
      // Git sorts by bytes, and a folder as if its name ended in a slash.
      const raw = Buffer.from(name).toString("latin1");
      const id = Buffer.from(node.id, "hex").toString("latin1");
      entries.push({ key: node.children ? `${raw}/` : raw, bytes: `${node.mode} ${raw}\0${id}` });
    }
    folder.notes = notes;
    if (entries.length === 0 && folder !== root) return;
    entries.sort((a, b) => (a.key < b.key ? -1 : 1));
    const tree = Buffer.from(entries.map(({ bytes }) => bytes).join(""), "latin1");
    folder.id = createHash(hash).update(`tree ${tree.length}\0`).update(tree).digest("hex");
    trees.set(folder.id, tree);
    await pace();
  }

  await seal(root, "");
  return trees;
}

function addNotes(notes: Manifest, node: Node, path: string): void {
  const { gap, mode, permissions } = node;
  if (gap === "ignored" || gap === "absent" || gap === "pointers") notes[gap].push(path);
  else if (gap) notes.uncovered.push({ path, reason: gap });
  if (gap) return;
  if (node.private) (notes.private ??= []).push([path, ...node.private]);

  const unusual = permissions !== usualPermissions(mode, notes.umask);
  if (mode.startsWith("100") && unusual) notes.files.push([path, permissions]);
  if (!node.notes) return;
  if (unusual || !node.id) notes.folders.push([path, permissions]);
  for (const entry of node.notes.private ?? []) (notes.private ??= []).push(entry);
  for (const list of noteLists) for (const note of node.notes[list]) (notes[list] as unknown[]).push(note);
}
