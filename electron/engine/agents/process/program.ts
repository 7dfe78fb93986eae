import { basename, delimiter, dirname, join, relative } from "node:path";
import which from "which";
import { type Exit, type StartOptions, supervise, type Supervised } from "./supervise.ts";

type Env = Record<string, string>;

export interface Program {
  name: string;
  command: string;
  /** The variable that overrides the search. */
  variable: string;
  /** Where its installer puts it, below the user's home. */
  homePath?: string;
}

export async function findCommand(env: Env, command: string): Promise<string | null> {
  const path = env.PATH ?? env.Path ?? "";
  const matches = (await which(command, { path, pathExt: env.PATHEXT, all: true, nothrow: true })) ?? [];
  return (basename(command) === command ? excludeWorkingDirectory(matches, path) : matches)[0] ?? null;
}

/** On Windows `which` looks in the working directory first, which can be an untrusted repository that `path` lacks. */
export function excludeWorkingDirectory(matches: readonly string[], path: string): readonly string[] {
  const isWorkingDirectory = (directory: string): boolean => relative(process.cwd(), directory) === "";
  if (path.split(delimiter).some((entry) => entry !== "" && isWorkingDirectory(entry))) return matches;
  return matches.filter((match) => !isWorkingDirectory(dirname(match)));
}

export async function findProgram(env: Env, { name, command, variable, homePath }: Program): Promise<string> {
  const chosen = env[variable];
  const home = env.USERPROFILE ?? env.HOME;
  let path = await findCommand(env, chosen || command);
  if (!chosen && home && homePath) path ??= await findCommand(env, join(home, homePath));
  if (path) return path;
  if (chosen) throw new Error(`${variable} names ${chosen}, which is not a program. Correct or unset it.`);
  throw new Error(`${name} was not found. Install it, or set ${variable} to the ${command} program.`);
}

/** On Windows npm puts a script on the PATH, which only a shell can start. */
export function startProgram(path: string, args: string[], options: StartOptions): Supervised {
  if (!/\.(cmd|bat)$/i.test(path)) return supervise(path, args, options);
  return supervise([path, ...args].map((word) => `"${word}"`).join(" "), [], { ...options, shell: true });
}

export function unexpectedEnd(name: string, { code, detail }: Exit): Error {
  return new Error(`${name} ended unexpectedly${code === null ? "" : ` with code ${code}`}. ${detail}`.trim());
}
