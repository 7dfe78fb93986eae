import { existsSync } from "node:fs";
import { devNull } from "node:os";
import { simpleGit } from "simple-git";
import { supervisedMarker } from "../agents/process/supervise.ts";
import { type GitResult, runSupervisedGit } from "./supervised.ts";

export interface GitOptions {
  input?: string | Buffer;
  env?: Record<string, string>;
  /** `key=value` pairs that override the user's configuration. */
  config?: string[];
  /** The exit codes that are an answer. Any other throws. By default, 0 alone. */
  exitCodes?: number[];
  /** Runs the user's hooks, which are otherwise off. */
  hooks?: boolean;
  /** Stops git and throws `message` once it has printed more than this. */
  outputLimit?: { bytes: number; message: string };
  /** Ends git with its hooks and filters. */
  signal?: AbortSignal;
}

/** Inherited variables that would point git at another repository or change what its arguments mean. */
const redirecting =
  /^GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|COMMON_DIR|INDEX_FILE|(ALTERNATE_)?OBJECT_DIRECTOR(Y|IES)|NAMESPACE|PREFIX|(GRAFT|SHALLOW)_FILE|QUARANTINE_PATH|CONFIG(_PARAMETERS|_COUNT|_KEY_\d+|_VALUE_\d+)?|\w+_PATHSPECS|DIFF_OPTS|EXTERNAL_DIFF|ATTR_SOURCE)$/i;

/** These read or write files through the user's filters, which may hang. */
const filteringCommands = new Set(["add", "update-index", "read-tree", "checkout-index", "status", "diff-files"]);

export async function runGit(cwd: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  if (!existsSync(cwd)) throw new Error(`The folder ${cwd} does not exist.`);
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !redirecting.test(name))),
    GIT_TERMINAL_PROMPT: "0",
    GIT_OPTIONAL_LOCKS: "0",
    GIT_FLUSH: "0",
    // Hooks keep the user's language. Elsewhere we read git's messages.
    ...(options.hooks ? {} : { LANGUAGE: "en" }),
    ...options.env,
    [supervisedMarker]: "1",
  };
  const config = [
    "core.fsync=objects,reference",
    ...(options.hooks ? [] : [`core.hooksPath=${devNull}`, "core.fsmonitor=false"]),
    ...(options.config ?? []),
  ];
  const configArgs = config.flatMap((pair) => ["-c", pair]);
  const runsHooks = options.hooks && args[0] !== "rev-parse";
  const needsSupervision = runsHooks || (options.signal && filteringCommands.has(args[0]!));
  const result =
    needsSupervision && !options.outputLimit
      ? await runSupervisedGit(cwd, [...configArgs, ...args], env, options)
      : await runPlumbing(cwd, args, env, config, options);
  if (result && (options.exitCodes ?? [0]).includes(result.exitCode)) return result;
  if (result?.stderr.includes("spawn git ENOENT")) throw new Error("Git was not found. Install Git 2.39 or newer.");
  const silentCause =
    result && result.exitCode > 0
      ? `it or a hook exited with code ${result.exitCode}`
      : "it was stopped before it finished";
  const cause = result?.stderr.trim() || result?.stdout.toString().trim() || silentCause;
  throw new Error(`git ${args[0]} failed: ${cause}`);
}

/** A short command with no hook, which needs no watchdog of its own: the engine's covers it. */
async function runPlumbing(
  cwd: string,
  args: string[],
  env: Record<string, string | undefined>,
  config: string[],
  options: GitOptions,
): Promise<GitResult | undefined> {
  const overflow = new AbortController();
  let result: GitResult | undefined;
  const client = simpleGit({
    baseDir: cwd,
    config,
    allowConfig: config.map((pair) => pair.slice(0, pair.indexOf("="))),
    allowEnvironment: Object.keys(env),
    unsafe: { allowAbbreviatedOptions: true },
    abort: AbortSignal.any([overflow.signal, ...(options.signal ? [options.signal] : [])]),
    // The default gives up on output 50 ms after the exit.
    completion: { onClose: true, onExit: false },
    // An empty string would leave stdin open; an empty buffer closes it.
    input: () => Buffer.from(options.input ?? ""),
    errors(error, { exitCode, stdOut, stdErr }) {
      // Emptying the chunks saves simple-git from decoding output that nobody reads.
      result = { exitCode, stdout: Buffer.concat(stdOut.splice(0)), stderr: Buffer.concat(stdErr).toString() };
      return options.signal?.aborted ? error : undefined;
    },
  });
  client.env(env).outputHandler((_command, stdout, stderr) => {
    // simple-git waits 50 ms after a command that printed nothing, unless it has seen a chunk.
    queueMicrotask(() => stderr.emit("data", Buffer.alloc(0)));
    let bytes = 0;
    stdout.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > (options.outputLimit?.bytes ?? Infinity)) overflow.abort();
    });
  });
  await client.raw(args);
  if (overflow.signal.aborted) throw new Error(options.outputLimit?.message);
  return result;
}

/** Git's output as text, without the final newline. */
export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  return (await runGit(cwd, args, options)).stdout.toString().replace(/\n$/, "");
}

/** Git's output as a list: NUL-separated when `args` has `-z`, otherwise one item a line. */
export async function gitList(cwd: string, args: string[], options?: GitOptions): Promise<string[]> {
  const { stdout } = await runGit(cwd, args, options);
  return stdout
    .toString()
    .split(args.includes("-z") ? "\0" : "\n")
    .slice(0, -1);
}

/** Input for git's `--stdin` options. */
export function terminated(items: string[], terminator: "\n" | "\0" = "\n"): string {
  return items.map((item) => item + terminator).join("");
}
