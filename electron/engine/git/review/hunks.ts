import pLimit from "p-limit";
import { limits } from "#shared/limits.ts";
import type { Edit, HunkPage } from "#shared/review.ts";
import { revealPair } from "../private/reveal.ts";
import { git, type GitOptions } from "../runner.ts";
import type { FilePaths } from "./files.ts";

const pageLines = 20_000;
const pathsPerCall = 100;
const hunkHeader = /(?<=^|\n)@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g;

/** Git writes such a file's header in only one way, so its part of a patch of many files can be found. */
function hasPlainHeader({ path, oldPath }: FilePaths): boolean {
  return !oldPath && /^[\w./@+[\]()-]+$/.test(path);
}

/** The hunks of these paths by the header of their file. A file whose type changed has two sections under one. */
async function hunksByHeader(
  root: string,
  args: string[],
  paths: string[],
  options: GitOptions,
): Promise<Map<string, string>> {
  const flags = ["-r", "-p", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/"];
  const patch = await git(root, ["diff-tree", ...flags, ...args, "--", ...paths.map((path) => `:(literal)${path}`)], {
    ...options,
    config: ["diff.suppressBlankEmpty=false"],
    outputLimit: { bytes: limits.patchBytes, message: `This diff is larger than ${limits.patchBytes / 2 ** 20} MB.` },
  });
  const found = new Map<string, string>();
  for (const section of `\n${patch}`.split("\ndiff --git ").slice(1)) {
    const header = section.split("\n", 1)[0]!;
    const start = section.indexOf("\n@@ ");
    found.set(header, (found.get(header) ?? "") + (start < 0 ? "" : `${section.slice(start + 1)}\n`));
  }
  return found;
}

/** Each file's hunks, in order. Plain names share a call; any other file gets its own and needs no matching. */
export async function readHunks(
  root: string,
  span: { from: string; to: string },
  files: FilePaths[],
  flags: string[] = [],
): Promise<string[]> {
  const { from, to, options } = await revealPair(root, span.from, span.to);
  const plain = files.filter(hasPlainHeader).map(({ path }) => path);
  const shared = new Map<string, string>();
  while (plain.length > 0) {
    const found = await hunksByHeader(
      root,
      [...flags, "--no-renames", from, to],
      plain.splice(0, pathsPerCall),
      options,
    );
    for (const [header, hunks] of found) shared.set(header, hunks);
  }
  return pLimit(4).map(files, async (file) => {
    const { path, oldPath } = file;
    if (hasPlainHeader(file)) return shared.get(`a/${path} b/${path}`) ?? "";
    const [own = ""] = (
      await hunksByHeader(root, [...flags, "-M", from, to], [path, oldPath ?? path], options)
    ).values();
    return own;
  });
}

/** What each hunk's header says. */
export function editsOf(hunks: string): Edit[] {
  const run = (start = "", count = "1"): Edit["old"] => ({ start: +start + (count === "0" ? 1 : 0), count: +count });
  return Array.from(hunks.matchAll(hunkHeader), (m) => ({ old: run(m[1], m[2]), new: run(m[3], m[4]) }));
}

/** Each line of the hunks with its sign, and the numbers that the next line of either side has at that point. */
export function* numberedLines(hunks: string): Generator<{ text: string; old: number; new: number }> {
  let [before, after] = [0, 0];
  for (let start = 0; start < hunks.length;) {
    const text = hunks.slice(start, hunks.indexOf("\n", start) + 1);
    start += text.length;
    const [edit] = text[0] === "@" ? editsOf(text) : [];
    if (edit) [before, after] = [edit.old.start, edit.new.start];
    yield { text, old: before, new: after };
    if (text[0] === " " || text[0] === "-") before++;
    if (text[0] === " " || text[0] === "+") after++;
  }
}

/** A hunk that crosses the edge of a page is cut there, and each part gets a header of its own. */
export function pageOf(hunks: string, page: number, size = pageLines): HunkPage {
  const lines = [
    ...numberedLines(hunks)
      .drop(page * size)
      .take(size + 1),
  ];
  const hasMore = lines.length > size;
  if (page === 0 && !hasMore) return { hunks, page, hasMore };
  const parts: (typeof lines)[] = [[]];
  for (const line of lines.slice(0, size)) {
    if (line.text[0] === "@") parts.push([]);
    else if (line.text[0] !== "\\") parts.at(-1)!.push(line);
  }
  const written = parts.map((part) => {
    if (!part[0]) return "";
    const range = (start: number, otherSign: string): string => {
      const count = part.filter(({ text }) => text[0] !== otherSign).length;
      return `${count === 0 ? start - 1 : start},${count}`;
    };
    return `@@ -${range(part[0].old, "+")} +${range(part[0].new, "-")} @@\n${part.map(({ text }) => text).join("")}`;
  });
  return { hunks: written.join(""), page, hasMore };
}
