import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

// A cell is the unit of an edit: a whole file `NAME.txt`, or the line `line-N` of shared.txt. Its value is a token that
// only one edit ever writes, so the content of a tree says who wrote it.

export type Cells = Record<string, string>;

export const sharedFile = "shared.txt";
export const lineCount = 8;

export function createInitialFiles() {
  const lines = Array.from({ length: lineCount }, (_, index) => {
    const spacers = [1, 2, 3].map((spacer) => `spacer-${index}-${spacer}\n`).join("");
    return `line-${index} initial\n${spacers}`;
  });
  const files = Object.fromEntries([0, 1, 2].map((index) => [`start-${index}.txt`, `start-${index} initial\n`]));
  return { ...files, [sharedFile]: lines.join("") };
}

/** Every line that is not a spacer is `CELL TOKEN`. Anything else, such as a conflict marker, gets a cell of its own. */
export function parseCells(text: string): Cells {
  const lines = text.split("\n").filter((line) => line && !line.startsWith("spacer-"));
  return Object.fromEntries(lines.map((line) => [line.split(" ")[0], line.split(" ")[1] ?? "damaged"]));
}

export function readCells(root: string): Cells {
  const names = readdirSync(root).filter((name) => name.endsWith(".txt"));
  return parseCells(names.map((name) => readFileSync(join(root, name), "utf8")).join(""));
}

export const getCellPath = (cell: string) => (cell.startsWith("line-") ? sharedFile : `${cell}.txt`);

/** An undefined `token` deletes the file. */
export function writeCell(root: string, cell: string, token: string | undefined) {
  const path = join(root, getCellPath(cell));
  if (token === undefined) return rmSync(path, { force: true });
  const line = `${cell} ${token}`;
  if (!cell.startsWith("line-")) return writeFileSync(path, `${line}\n`);
  writeFileSync(path, readFileSync(path, "utf8").replace(new RegExp(`^${cell} .*$`, "m"), line));
}

export function listChangedCells(from: Cells, to: Cells) {
  return Object.keys({ ...from, ...to }).filter((cell) => from[cell] !== to[cell]);
}
