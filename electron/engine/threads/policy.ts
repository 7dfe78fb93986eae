import { globSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import type { Answer, Mode, ToolCall } from "#shared/timeline.ts";

export interface Permissions {
  mode: Mode;
  /** The thread's folder. */
  folder: string;
  grants: string[];
  /** The settings through which an agent or Skein runs commands unasked, such as hooks. */
  guarded: {
    /** Relative paths with `/`. They are guarded in every directory, since any can be opened as a project. */
    names: string[];
    /** The directories from which this thread reads settings. What their settings link to is guarded too. */
    directories: string[];
  };
}

const maxLinkDepth = 40;
const readOnlyKinds = new Set<ToolCall["kind"]>(["read", "search", "fetch", "subagent"]);

/** The answer that the thread's mode and grants give, or null where the user has to. */
export function decide(call: ToolCall, permissions: Permissions): Answer | null {
  const { mode, folder, grants } = permissions;
  if (mode === "full") return { kind: "allow" };
  if (mode === "plan" && !readOnlyKinds.has(call.kind)) {
    return { kind: "deny", reason: "This thread is in plan mode, so nothing may be changed. Present a plan first." };
  }
  const passes =
    grants.includes(grantFor(call, permissions)) ||
    ((call.kind === "read" || call.kind === "search") && !!call.path && isInside(folder, call.path)) ||
    (mode === "edit" && editsOnly(call, permissions));
  return passes ? { kind: "allow" } : null;
}

/** What "always in this thread" allows. These words are also what is stored and matched, so it is never more. */
export function grantFor(call: ToolCall, permissions: Permissions): string {
  switch (call.kind) {
    case "command":
      return `Run ${call.command}`;
    case "edit":
      if (editsOnly(call, permissions)) return "Edit any file in this thread's folder";
      return `Edit ${call.files.map(({ path }) => realPath(path) ?? path).join(", ")}`;
    case "read":
      return `Read ${call.path}`;
    case "search":
      return `Search ${call.path ?? "this thread's folder"}`;
    case "fetch":
      return URL.canParse(call.target) ? `Fetch from ${new URL(call.target).host}` : "Search the web";
    case "mcp":
      return `Use ${call.tool} of ${call.server}`;
    case "subagent":
      return "Start subagents";
    case "other":
      return `Use ${call.name}`;
  }
}

function editsOnly(call: ToolCall, { folder, guarded }: Permissions): boolean {
  if (call.kind !== "edit" || call.files.length === 0) return false;
  if (!call.files.every(({ path }) => isInside(folder, path))) return false;
  const root = realPath(guarded.directories.at(-1) ?? folder) ?? folder;
  const toRoute = (path: string): string => toComparablePath(relative(root, path));
  const names = guarded.names.map(toComparablePath);
  const linkTargets = listSettingsTargets(guarded).map(toRoute);
  const isGuarded = (route: string): boolean =>
    names.some((name) => route.includes(name)) || linkTargets.some((target) => route.startsWith(target));
  return !call.files.some(({ path }) => [path, realPath(path) ?? path].map(toRoute).some(isGuarded));
}

/**
 * A relative path as `/a/b/`, without the differences that macOS or Windows ignore: case, trailing dots and spaces,
 * and a stream name.
 */
function toComparablePath(path: string): string {
  const parts = path.normalize("NFKC").toLowerCase().split(/[\\/]/);
  return `/${parts.map((part) => `${part.replace(/[. ]*(:.*)?$/s, "")}/`).join("")}`;
}

/** The real paths of the settings, and the targets of the links in the first two levels of a settings directory. */
function listSettingsTargets({ names, directories }: Permissions["guarded"]): string[] {
  const paths = directories.flatMap((directory) => names.map((name) => resolveLinks(join(directory, name))));
  const links = paths
    .filter((path) => realPath(path) && lstatSync(path, { throwIfNoEntry: false })?.isDirectory())
    .flatMap((cwd) => globSync(["*", "*/*"], { cwd, withFileTypes: true }))
    .filter((entry) => entry.isSymbolicLink());
  return [...paths, ...links.map(({ parentPath, name }) => resolveLinks(join(parentPath, name)))];
}

/** As `realPath`, but follows a dangling link to where its target would be created. */
function resolveLinks(path: string, depth = 0): string {
  const resolved = realPath(path);
  if (resolved || depth === maxLinkDepth || dirname(path) === path) return resolved ?? path;
  const parent = resolveLinks(dirname(path), depth + 1);
  const entry = join(parent, basename(path));
  try {
    return resolveLinks(resolve(parent, readlinkSync(entry)), depth + 1);
  } catch {
    return entry;
  }
}

/** Inside the folder and outside any `.git`, once links are followed. */
function isInside(folder: string, path: string): boolean {
  const [root, target] = [realPath(folder), realPath(path)];
  if (!root || !target) return false;
  const route = relative(root, target);
  // Windows ignores trailing dots and spaces, and knows `.git` as `GIT~1` too.
  return !isAbsolute(route) && !route.split(sep).some((part) => part === ".." || /^(\.git[. ]*|git~1)$/i.test(part));
}

/** Works for a file that does not exist yet. Null for a dangling link, through which a write could land anywhere. */
function realPath(path: string): string | null {
  try {
    if (lstatSync(path, { throwIfNoEntry: false })) return realpathSync.native(path);
    const parent = dirname(path) === path ? null : realPath(dirname(path));
    return parent && join(parent, basename(path));
  } catch {
    return null;
  }
}
