import { PassThrough } from "node:stream";
import {
  type Options,
  type Query,
  query,
  type SDKControlInitializeResponse,
  type SDKMessage,
  type SDKUserMessage,
  type Settings,
} from "@anthropic-ai/claude-agent-sdk/core";
import type { AgentHost } from "../agent.ts";
import { type Supervised, supervise } from "../process/supervise.ts";
import { type Profile, writeProfileSettings } from "./profiles.ts";
import { findClaude } from "./program.ts";

const handshakeTimeoutMs = 60_000;

/** The SDK has these methods but does not declare them. */
interface Undeclared {
  interrupt(options: { cancelQueued: boolean }): Promise<unknown>;
  getTaskOutput(taskId: string): Promise<{ output: string }>;
  generateSessionTitle(description: string, options: { persist: boolean }): Promise<string | null>;
  getSettings(): Promise<{ effective: Settings; applied?: { effort?: string | null } }>;
}

/** Follows a message of ours from the queue to its end. The SDK passes it on but does not declare it. */
interface Lifecycle {
  type: "command_lifecycle";
  command_uuid: string;
  state: string;
}

export type Incoming = SDKMessage | Lifecycle;
export type Control = Query & Undeclared;

/** What all of one adapter's processes share. */
export interface Runtime {
  host: AgentHost;
  running: Set<Pick<ClaudeProcess, "stop">>;
  disposed: boolean;
}

export interface ClaudeProcess {
  control: Control;
  init: SDKControlInitializeResponse;
  write(message: SDKUserMessage): void;
  /** Says why the process is gone, after its last message. */
  ended: Promise<string>;
  stop(): Promise<void>;
}

export interface Launch extends Options {
  cwd: string;
  profile?: Profile;
  settings?: Settings;
  onMessage?(message: Incoming): void;
}

/** Starts one `claude` and waits until it takes messages. Only options that every supported release knows are used. */
export async function launch(runtime: Runtime, { profile, onMessage, ...options }: Launch): Promise<ClaudeProcess> {
  const { host } = runtime;
  const path = await findClaude(host.env);
  const settings = profile ? await writeProfileSettings(host, profile, options.settings ?? {}) : options.settings;
  if (runtime.disposed) throw new Error("Skein is shutting down.");
  const input = new PassThrough({ objectMode: true });
  let supervised: Supervised | undefined;
  const control = query({
    prompt: input,
    options: {
      ...options,
      settings,
      settingsDelivery: "argv",
      permissionMode: "default",
      pathToClaudeCodeExecutable: path,
      env: { ...host.env, ...options.env, CLAUDE_CODE_NO_MODEL_FALLBACK: "1" },
      spawnClaudeCodeProcess: ({ command, args, env }) =>
        (supervised = supervise(command, args, { cwd: options.cwd, env })).child,
    },
  }) as Control;

  const handle = { stop };
  runtime.running.add(handle);
  async function stop(): Promise<void> {
    control.close();
    input.end();
    await supervised?.stop();
    runtime.running.delete(handle);
  }

  async function read(): Promise<string> {
    let failure = "";
    try {
      for await (const message of control) {
        host.log("in", message);
        onMessage?.(message);
      }
    } catch (error) {
      failure = (error as Error).message;
    }
    await stop();
    return (await supervised?.exited)?.detail || failure;
  }
  const ended = read();

  function write(message: SDKUserMessage): void {
    input.write(message);
    host.log("out", message);
  }

  let hung = false;
  const timer = setTimeout(() => ((hung = true), void stop()), handshakeTimeoutMs);
  try {
    return { control, init: await control.initializationResult(), write, ended, stop };
  } catch (error) {
    await stop();
    const reason = hung ? "it did not answer within a minute." : (await ended) || (error as Error).message;
    throw new Error(`Claude Code could not start: ${reason}`);
  } finally {
    clearTimeout(timer);
  }
}

/** For a question that needs no session: no hook or MCP server runs, and no transcript is kept. */
export async function withoutSession<Result>(
  runtime: Runtime,
  options: Partial<Launch>,
  ask: (process: ClaudeProcess) => Promise<Result>,
): Promise<Result> {
  const process = await launch(runtime, {
    cwd: runtime.host.folder,
    settingSources: ["user"],
    ...options,
    settings: { disableAllHooks: true },
    strictMcpConfig: true,
    persistSession: false,
  });
  try {
    return await ask(process);
  } finally {
    // The answer need not wait for the process to go.
    void process.stop();
  }
}
