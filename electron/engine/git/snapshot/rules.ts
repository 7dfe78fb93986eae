import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { stampOf } from "../paths.ts";
import { commonDirOf, gitDirOf, resolveCommit } from "../repository.ts";
import { gitList, terminated } from "../runner.ts";

/** Where a work tree keeps its state, and the files outside it that decide what git ignores and converts. */
export interface Layout {
  gitDir: string;
  commonDir: string;
  hash: "sha1" | "sha256";
  umask: number;
  configFiles: string[];
  ruleFiles: string[];
  /** Changes when the ignore rules or attributes outside the work tree do. */
  rulesStamp: string;
  hasOuterAttributes: boolean;
  isSparse: boolean;
}

export type Conversion = "lfs" | "filter" | "other";

export async function readLayout(root: string): Promise<Layout> {
  // Without its own `.git`, git would answer for a repository further up.
  const dotGit = statSync(join(root, ".git"), { throwIfNoEntry: false });
  if (!dotGit) throw new Error(`${root} is missing or is no longer a git work tree.`);
  const [gitDir, commonDir, listing] = await Promise.all([
    gitDirOf(root),
    commonDirOf(root),
    gitList(root, ["config", "-z", "--list", "--show-origin"]),
  ]);
  const origins = listing.filter((item, index) => index % 2 === 0 && item.startsWith("file:"));
  const config = new Map(listing.map((item) => item.split("\n", 2) as [string, string | undefined]));
  const userFolder = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git");
  const configured = (key: string, fallback: string): string =>
    resolve(root, config.get(key)?.replace(/^~(?=\/)/, homedir) ?? join(userFolder, fallback));
  const attributeFiles = [join(commonDir, "info", "attributes"), configured("core.attributesfile", "attributes")];
  const ruleFiles = [...attributeFiles, join(commonDir, "info", "exclude"), configured("core.excludesfile", "ignore")];
  // `.git` was made under the same umask as the checkout. A class that may not read may not execute either.
  const denied = ~dotGit.mode & 0o066;
  return {
    gitDir,
    commonDir,
    hash: config.get("extensions.objectformat") === "sha256" ? "sha256" : "sha1",
    umask: denied | ((denied & 0o044) >> 2),
    hasOuterAttributes: stampFiles(attributeFiles).trim() !== "",
    isSparse: config.get("core.sparsecheckout") !== "false" && config.has("core.sparsecheckout"),
    ruleFiles,
    rulesStamp: [stampFiles(ruleFiles), config.get("core.ignorecase"), gitDir, dotGit.ino].join(),
    configFiles: [
      ...new Set(origins.map((origin) => resolve(root, origin.slice("file:".length)))),
      join(homedir(), ".gitconfig"),
      join(userFolder, "config"),
    ],
  };
}

export function stampFiles(files: string[]): string {
  return files.map((file) => stampOf(attempt(() => statSync(file, { throwIfNoEntry: false })))).join(" ");
}

/** Reads HEAD without starting git in the usual case, a loose ref. */
export async function readHead(root: string, { gitDir, commonDir }: Layout): Promise<string | null> {
  const read = (folder: string, name: string): string =>
    attempt(() => readFileSync(join(folder, name), "utf8").trim()) ?? "";
  const head = read(gitDir, "HEAD");
  const id = head.startsWith("ref: ") ? read(commonDir, head.slice("ref: ".length)) : head;
  return /^[0-9a-f]{40,}$/.test(id) ? id : resolveCommit(root, "HEAD");
}

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** The paths that the ignore rules match, tracked or not. */
export async function findIgnored(root: string, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  // `./` keeps a leading colon from being read as pathspec magic.
  const input = terminated(
    paths.map((path) => `./${path}`),
    "\0",
  );
  const matched = await gitList(root, ["check-ignore", "-z", "--stdin", "--no-index"], { input, exitCodes: [0, 1] });
  return new Set(matched.map((path) => path.slice(2)));
}

/** The paths whose content git rewrites when it stores them, line endings aside. */
export async function findConverted(root: string, paths: string[]): Promise<Map<string, Conversion>> {
  const converted = new Map<string, Conversion>();
  if (paths.length === 0) return converted;
  const fields = await gitList(root, ["check-attr", "-z", "--stdin", "--all"], { input: terminated(paths, "\0") });
  for (let index = 0; index < fields.length; index += 3) {
    const [path = "", name = "", value] = fields.slice(index, index + 3);
    if (value === "unset" || !["filter", "ident", "working-tree-encoding"].includes(name)) continue;
    if (name === "filter") converted.set(path, value === "lfs" ? "lfs" : "filter");
    else converted.getOrInsert(path, "other");
  }
  return converted;
}
