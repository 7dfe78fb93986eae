import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { dirname, join, parse, resolve, sep } from "node:path";
import { findCommand } from "./agents/process/program.ts";
import type { Engine } from "./engine.ts";
import type { Thread } from "./threads/thread.ts";

/** In order of preference, with how each is told of a line. */
const editors: [names: string[], atLine: (path: string, line: number) => string[]][] = [
  [["code", "cursor", "windsurf", "trae", "codium", "code-insiders"], (path, line) => ["--goto", `${path}:${line}`]],
  [["zed", "zeditor", "subl"], (path, line) => [`${path}:${line}`]],
  [["idea", "webstorm", "pycharm", "goland", "kate"], (path, line) => ["--line", String(line), path]],
  [["gvim", "mvim", "gedit"], (path, line) => [`+${line}`, path]],
];

/** On Windows, VS Code and its kin put a batch file on PATH, which only a shell could run. The program lies above. */
function withoutShell(file: string | null): string | null {
  if (!file || !/\.(cmd|bat)$/i.test(file)) return file;
  const programs = ["..", "../../.."].map((up) => join(dirname(file), up, `${parse(file).name}.exe`));
  return programs.find((program) => existsSync(program)) ?? null;
}

export async function findEditor({ settings, env }: Engine): Promise<string | null> {
  for (const name of settings.editor ? [settings.editor] : editors.flatMap(([names]) => names)) {
    const file = withoutShell(await findCommand(env, name));
    if (file) return file;
  }
  return null;
}

/** The whole path, which no program can take for an option. Null unless it exists inside the thread's worktree. */
export function locate(thread: Thread, path: string): string | null {
  const whole = resolve(thread.cwd, path);
  return (whole + sep).startsWith(resolve(thread.record.root) + sep) && existsSync(whole) ? whole : null;
}

export async function openInEditor(thread: Thread, path: string, line?: number): Promise<void> {
  const { engine } = thread;
  const target = locate(thread, path);
  if (!target) throw new Error(`${resolve(thread.cwd, path)} is not in the thread's folder.`);
  const file = await findEditor(engine);
  if (!file) {
    const missing = engine.settings.editor ? `The editor "${engine.settings.editor}" was not` : "No editor was";
    throw new Error(`${missing} found. Enter your editor's program in Settings, under General.`);
  }
  const atLine = editors.find(([names]) => names.includes(parse(file).name.toLowerCase()))?.[1];
  const args = line && atLine ? atLine(target, line) : [target];
  // The editor is the user's, and outlives Skein.
  const editor = spawn(file, args, { cwd: engine.home.root, env: engine.env, detached: true, stdio: "ignore" });
  editor.unref();
  await once(editor, "spawn");
}
