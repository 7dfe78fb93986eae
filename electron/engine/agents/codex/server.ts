import { z } from "zod";
import { version } from "#shared/version.ts";
import type { AgentHost } from "../agent.ts";
import { connectRpc, type Rpc } from "../process/json-rpc.ts";
import type { Pooled } from "../process/pool.ts";
import { startProgram, unexpectedEnd } from "../process/program.ts";
import type { Supervised } from "../process/supervise.ts";

export interface Listener {
  onRequest(method: string, params: unknown): unknown;
  onNotification(method: string, params: unknown): void;
  onGone(reason: Error): void;
}

/** One `codex app-server`. Each session has its own, because it starts fast and only its end unloads a thread. */
export class Server implements Pooled {
  /** The adapter's own. */
  readonly folder: string;
  readonly request: Rpc["request"];
  /** Gives Codex's version. */
  readonly ready: Promise<string>;
  readonly gone: Promise<void>;
  listener: Listener | undefined;
  alive = true;
  readonly #process: Supervised;
  readonly #rpc: Rpc;

  constructor(host: AgentHost, path: string) {
    this.folder = host.folder;
    // Away from any project, whose settings it would read before it is told what is trusted.
    this.#process = startProgram(path, ["app-server"], { cwd: host.folder, env: host.env });
    this.#rpc = connectRpc(this.#process.child.stdout, this.#process.child.stdin, {
      name: "Codex",
      log: host.log,
      onRequest: (method, params) => this.listener?.onRequest(method, params),
      onNotification: (method, params) => this.listener?.onNotification(method, params),
      onBroken: (error) => void this.stop(error),
    });
    this.request = this.#rpc.request;
    this.gone = this.#process.exited.then((exit) => this.stop(unexpectedEnd("Codex", exit)));
    this.ready = this.#handshake();
  }

  stop(reason = new Error("Codex was shut down.")): Promise<void> {
    const { listener } = this;
    this.alive = false;
    this.listener = undefined;
    this.#rpc.close(reason);
    listener?.onGone(reason);
    return this.#process.stop();
  }

  async #handshake(): Promise<string> {
    const clientInfo = { name: "skein", title: "Skein", version };
    const answer = await this.request("initialize", { clientInfo, capabilities: { experimentalApi: true } });
    this.#rpc.notify("initialized");
    return /\/([\d.]+)/.exec(z.object({ userAgent: z.string() }).parse(answer).userAgent)?.[1] ?? "0";
  }
}
