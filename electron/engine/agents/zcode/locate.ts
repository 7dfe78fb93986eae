import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import which from "which";
import { excludeWorkingDirectory } from "../process/program.ts";

type Env = Record<string, string>;

export interface Install {
  /** The runtime, `zcode.cjs`. */
  entry: string;
  /** The provider catalogue, which older releases do not have. */
  catalogue: string | undefined;
}

/** Where the runtime lies below an install folder: the desktop app on each system, then the npm package. */
const layouts = [
  "zcode.cjs",
  "glm/zcode.cjs",
  "resources/glm/zcode.cjs",
  "Contents/Resources/glm/zcode.cjs",
  "vendor/zcode.cjs",
  "node_modules/zcode-app-cli/vendor/zcode.cjs",
];

export function homeFolder(env: Env): string {
  return (process.platform === "win32" ? env.USERPROFILE : env.HOME) ?? "";
}

function desktopPlaces(env: Env): string[] {
  if (process.platform === "darwin")
    return ["/Applications/ZCode.app", join(homeFolder(env), "Applications/ZCode.app")];
  if (process.platform !== "win32") return ["/opt/ZCode", "/usr/share/zcode"];
  const roots = [env.LOCALAPPDATA && join(env.LOCALAPPDATA, "Programs"), env.ProgramFiles];
  return roots.flatMap((root) => (root ? [join(root, "ZCode")] : []));
}

/** `place` is the runtime itself, an install folder, or a launcher in such a folder or its `bin`. */
function entryAt(place: string): string | undefined {
  if (!existsSync(place)) return undefined;
  const path = realpathSync(place);
  if (path.endsWith(".cjs")) return path;
  const folders = statSync(path).isDirectory() ? [path] : [dirname(path), dirname(dirname(path))];
  return folders.flatMap((folder) => layouts.map((layout) => join(folder, layout))).find(existsSync);
}

export function locate(env: Env, places = desktopPlaces(env)): Install {
  const chosen = env.SKEIN_ZCODE_PATH;
  const path = env.PATH ?? env.Path ?? "";
  const onPath = (): readonly string[] =>
    excludeWorkingDirectory(which.sync("zcode", { path, all: true, nothrow: true }) ?? [], path);
  const entry = (chosen ? [chosen] : [...places, ...onPath()]).map(entryAt).find(Boolean);
  if (!entry) {
    throw new Error(
      chosen
        ? `ZCode was not found at ${chosen}. Set SKEIN_ZCODE_PATH to its install folder or its zcode.cjs.`
        : "ZCode was not found. Install it from https://zcode.z.ai, or set SKEIN_ZCODE_PATH to its install folder.",
    );
  }
  const catalogues = ["../config/provider/zcode-builtin.json", "provider/zcode-builtin.json"];
  return { entry, catalogue: catalogues.map((path) => resolve(dirname(entry), path)).find(existsSync) };
}
