import { readObjects } from "../objects.ts";
import { gitList, terminated } from "../runner.ts";

const usualMarkerSize = 7;

/**
 * Files that have more conflict markers in `to` than in `from`. A line of `=` alone does not count: it may underline a
 * heading. A file that shows markers on purpose gets another `conflict-marker-size` in `.gitattributes`.
 */
export async function leftoverMarkers(root: string, from: string, to: string): Promise<string[]> {
  const search = ["--pickaxe-regex", "-S^(<{7,}|>{7,})", "--no-textconv"];
  const fields = (await gitList(root, ["diff-tree", "-r", "-z", "-M", ...search, from, to])).values();
  const files: { path: string; ids: string[] }[] = [];
  for (const field of fields) {
    const [, , before = "", after = "", letter = ""] = field.split(" ");
    if (letter.startsWith("R")) fields.next();
    const path = fields.next().value ?? "";
    if (letter !== "D") files.push({ path, ids: letter === "A" ? [after] : [after, before] });
  }
  if (files.length === 0) return [];
  const input = terminated(
    files.map(({ path }) => path),
    "\0",
  );
  const sizes = await gitList(root, ["check-attr", "-z", "--stdin", "conflict-marker-size"], { input });
  const marked: string[] = [];
  for (const [index, { path, ids }] of files.entries()) {
    const size = Number(sizes[index * 3 + 2]) || usualMarkerSize;
    const marker = new RegExp(`^(<{${size}}|>{${size}})( |$)`, "gm");
    const [after = 0, before = 0] = (await readObjects(root, ids)).map((blob) => String(blob).match(marker)?.length);
    if (after > before) marked.push(path);
  }
  return marked;
}
