import { setTimeout as sleep } from "node:timers/promises";
import { supervise } from "../agents/process/supervise.ts";

const pipeTimeoutMs = 1000;

export interface GitResult {
  exitCode: number;
  stdout: Buffer;
  stderr: string;
}

/**
 * Runs a git that may start hooks, filters or a network client, supervised like an agent: an abort, and the end of the
 * engine, end its whole process tree. After an abort this rejects only once nothing of it is left.
 */
export async function runSupervisedGit(
  cwd: string,
  args: string[],
  env: Record<string, string | undefined>,
  { input, signal }: { input?: string | Buffer; signal?: AbortSignal },
): Promise<GitResult> {
  signal?.throwIfAborted();
  const { child, exited, stop } = supervise("git", args, { cwd, env });
  const [stdout, stderr] = [child.stdout, child.stderr].map((stream) => {
    const chunks: Buffer[] = [];
    stream.on("data", (chunk: Buffer) => chunks.push(chunk));
    return chunks;
  });
  child.stdin.end(input);
  const onAbort = (): void => void stop();
  signal?.addEventListener("abort", onAbort);
  const closed = new Promise((resolve) => child.once("close", resolve));
  const { code, detail } = await exited;
  // A process that a hook left running may hold the pipes open for ever.
  await Promise.race([closed, sleep(pipeTimeoutMs, undefined, { ref: false })]);
  signal?.removeEventListener("abort", onAbort);
  if (signal?.aborted) await stop();
  signal?.throwIfAborted();
  return { exitCode: code ?? -1, stdout: Buffer.concat(stdout!), stderr: Buffer.concat(stderr!).toString() || detail };
}
