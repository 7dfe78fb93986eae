import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { AgentHost } from "../agent.ts";
import { connectRpc, methodNotFound, type Rpc, RpcError } from "../process/json-rpc.ts";
import { unexpectedEnd } from "../process/program.ts";
import type { Supervised } from "../process/supervise.ts";
import { createFolders, type Folders } from "./folders.ts";
import type { Install } from "./locate.ts";
import { writePrivate } from "./plan-keys.ts";
import { runOnce, startRuntime } from "./runtime.ts";
import { type Snapshot, snapshot } from "./snapshot.ts";

/** What an open session hears from the process. */
export interface Listener {
  onEvent(type: string, payload: unknown): void;
  onFrame(frame: unknown): void;
  onRequest(method: string, params: unknown): unknown;
  onMcpStarted(count: McpCount): void;
  onGone(error: Error): void;
}

/** Long, because a request waits for those of every other thread. */
const requestTimeoutMs = 180_000;
const exitGraceMs = 1500;
const staleAttempts = 20;
const transientAttempts = 12;
const backOffMs = 200;

/** These need the desktop app's scheduler. */
const toolDenylist = ["CronCreate", "CronDelete", "CronList", "CronUpdate"];

const addressed = z.object({ sessionId: z.string() });
const sessionEvent = addressed.extend({ type: z.string(), payload: z.unknown().optional() });
const topicPrefix = "conversation/";
const framed = z.object({ topic: z.string(), frame: z.unknown().optional() });
const mcpStarted = addressed.extend({ configuredCount: z.number(), failedCount: z.number() });
export type McpCount = z.output<typeof mcpStarted>;
const acknowledgement = z.object({
  status: z.string(),
  reasonCode: z.string().optional(),
  message: z.string().optional(),
  revisionAtDecision: z.number().optional(),
  result: z.unknown().optional(),
});

export function workspace(cwd: string): { workspaceKey: string; workspacePath: string } {
  return { workspaceKey: cwd, workspacePath: cwd };
}

/** Another ZCode process, such as the desktop app's, was in the way. */
export function isTransient(error: unknown): boolean {
  return error instanceof RpcError && /sources changed|database is locked|lock timeout/i.test(error.message);
}

/** One `app-server` process, which serves any number of sessions. */
export class Server {
  readonly listeners = new Map<string, Listener>();
  readonly folders: Folders;
  readonly providerFile: string;
  readonly run: (args: string[]) => Promise<string>;
  /** Settles once the process has ended. */
  readonly gone: Promise<void>;
  readonly ready: Promise<void>;
  /** Null on releases from before the provider catalogue, which also take modes and models in another way. */
  capabilities: Record<string, unknown> | null = null;
  alive = true;
  readonly #process: Supervised;
  readonly #rpc: Rpc;
  /** MCP servers can be up before their session has a listener. */
  readonly #earlyMcpCounts = new Map<string, McpCount>();
  #knowsForegroundPreference = true;

  constructor(host: AgentHost, install: Install, handshakeMs: number) {
    this.folders = createFolders(host, install);
    this.providerFile = join(this.folders.path, "providers.json");
    writePrivate(this.providerFile, "{}");
    const env = {
      ...this.folders.env,
      ZCODE_BUILTIN_PROVIDER_CONFIG_FILE: install.catalogue,
      ZCODE_PERSONAL_PROVIDER_CONFIG_FILE: this.providerFile,
    };
    this.#process = startRuntime(host, [...this.folders.nodeArgs, install.entry, "app-server", "--stdio"], env);
    this.run = (args) => runOnce(host, install, args);
    this.#rpc = connectRpc(this.#process.child.stdout, this.#process.child.stdin, {
      name: "ZCode",
      log: host.log,
      onRequest: (method, params) => this.#answer(method, params),
      onNotification: (method, params) => this.#hear(method, params),
      onBroken: (error) => void this.stop(error),
    });
    this.gone = this.#process.exited.then(async (exit) => {
      this.#fail(unexpectedEnd("ZCode", exit));
      // Its commands and plugins may have outlived it.
      await this.#process.stop();
      this.folders.remove();
    });
    this.ready = this.#handshake(handshakeMs);
  }

  get legacy(): boolean {
    return this.capabilities === null;
  }

  async #handshake(timeoutMs: number): Promise<void> {
    const found = await this.requestIfKnown("runtime/capabilities", {}, timeoutMs);
    this.capabilities = found === undefined ? null : z.record(z.string(), z.unknown()).parse(found);
    const needed = [
      "v4/command",
      "session/subscribe",
      this.legacy ? "workspace/upsertModelProvider" : "provider/refreshRegistry",
    ];
    // A method that exists complains about the missing parameters instead.
    const exists = async (method: string): Promise<boolean> =>
      (await this.requestIfKnown(method, {}, timeoutMs).catch((error: unknown) => error)) !== undefined;
    if ((await Promise.all(needed.map(exists))).includes(false)) {
      throw new Error(
        "This release of ZCode is not supported. Skein works with ZCode 3.11.2 to 4.2.4; install one of those.",
      );
    }
  }

  async request(method: string, params: object, timeoutMs = requestTimeoutMs): Promise<unknown> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#rpc.request(method, params, timeoutMs);
      } catch (error) {
        if (!isTransient(error) || attempt === transientAttempts) throw error;
      }
      // Two processes undo each other's plugin index for as long as both keep trying.
      await sleep(attempt * backOffMs * Math.random());
    }
  }

  /** Gives `undefined` where this release lacks the method. */
  async requestIfKnown(method: string, params: object, timeoutMs?: number): Promise<unknown> {
    try {
      return await this.request(method, params, timeoutMs);
    } catch (error) {
      if (error instanceof RpcError && error.code === methodNotFound) return undefined;
      throw error;
    }
  }

  async load(method: "session/create" | "session/resume", params: object): Promise<Snapshot> {
    const load = async (): Promise<Snapshot> => snapshot.parse(await this.request(method, { ...params, toolDenylist }));
    try {
      return await load();
    } catch (error) {
      // No capability announces this preference: releases that do not know it fail, and name it.
      if (!String(error).includes("agentAlwaysBackgroundEnabled")) throw error;
      this.#knowsForegroundPreference = false;
      return load();
    }
  }

  async listen(sessionId: string, listener: Listener): Promise<void> {
    await this.request("session/subscribe", { sessionId, deliveryKind: "desktop-continuous" });
    this.listeners.set(sessionId, listener);
    const frames = { topic: topicPrefix + sessionId, connectionId: "skein", clientMode: "desktop-continuous" };
    // Frames only make text come sooner.
    this.request("v4/conversation/subscribe", frames).catch(() => {});
    const count = this.#earlyMcpCounts.get(sessionId);
    if (count) listener.onMcpStarted(count);
  }

  /** A process that never answers this is hung for every session, and is ended. */
  async closeSession(sessionId: string): Promise<void> {
    await this.request("session/close", { sessionId }).catch((error: Error) =>
      error instanceof RpcError ? undefined : this.stop(error),
    );
    this.#earlyMcpCounts.delete(sessionId);
  }

  /** Sends a command, again if it needs the session's latest revision, and returns its result. */
  async command(
    sessionId: string,
    type: string,
    payload: object,
    {
      timeoutMs,
      ...envelope
    }: { commandId?: string; baseRevision?: number; baseLogEpoch?: string; timeoutMs?: number } = {},
  ): Promise<unknown> {
    for (let attempt = 1; ; attempt++) {
      const params = {
        commandId: randomUUID(),
        clientId: "skein",
        sessionId,
        type,
        payload,
        issuedAt: Date.now(),
        ...envelope,
      };
      const answer = acknowledgement.parse(await this.request("v4/command", params, timeoutMs));
      if (answer.status === "accepted" || answer.status === "noop") return answer.result;
      if (answer.status !== "stale" || attempt === staleAttempts) {
        throw new Error(`ZCode refused ${type}: ${answer.message ?? answer.reasonCode ?? answer.status}`);
      }
      envelope.baseRevision = answer.revisionAtDecision;
    }
  }

  /** With an error, the process is ended by force and its sessions are told why. */
  async stop(error?: Error): Promise<void> {
    this.#fail(error ?? new Error("ZCode was shut down."));
    this.#process.child.stdin.end();
    if (!error) await Promise.race([this.gone, sleep(exitGraceMs, undefined, { ref: false })]);
    await this.#process.stop();
    await this.gone;
  }

  #fail(error: Error): void {
    this.alive = false;
    this.#rpc.close(error);
    for (const listener of this.listeners.values()) listener.onGone(error);
    this.listeners.clear();
  }

  #hear(method: string, params: unknown): void {
    if (method === "session/event") {
      const { sessionId, type, payload } = sessionEvent.parse(params);
      this.listeners.get(sessionId)?.onEvent(type, payload);
    } else if (method === "v4/conversation/frame") {
      // A frame too large for one message comes in parts, without this field, and counts as lost.
      const { topic, frame } = framed.parse(params);
      if (frame) this.listeners.get(topic.slice(topicPrefix.length))?.onFrame(frame);
    } else if (method === "process/mcpTelemetry") {
      const { data } = mcpStarted.safeParse(params);
      if (!data) return;
      const listener = this.listeners.get(data.sessionId);
      if (listener) listener.onMcpStarted(data);
      else this.#earlyMcpCounts.set(data.sessionId, data);
    }
  }

  #answer(method: string, params: unknown): unknown {
    if (method === "session/requestRuntimePreferences") {
      return {
        nativeSearchEnhancementsEnabled: false,
        askUserQuestionAutoResolutionEnabled: false,
        // Otherwise subagents go on editing after the turn has ended and been checkpointed.
        agentAlwaysBackgroundEnabled: this.#knowsForegroundPreference ? false : undefined,
      };
    }
    if (method === "interaction/requestOfficialMcpAuthHeaders")
      return { ok: false, reason: "official_auth_unavailable" };
    return this.listeners.get(addressed.safeParse(params).data?.sessionId ?? "")?.onRequest(method, params);
  }
}
