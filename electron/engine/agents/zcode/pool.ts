import type { AgentHost } from "../agent.ts";
import { type Lease as ProcessLease, ProcessPool } from "../process/pool.ts";
import { Catalog } from "./catalog.ts";
import { locate } from "./locate.ts";
import { Server } from "./server.ts";

export interface Lease extends ProcessLease<Server> {
  catalog: Catalog;
  /** Runs one piece of work at a time for each of ZCode's sessions. */
  exclusive<T>(sessionId: string, work: () => Promise<T>): Promise<T>;
}

export interface Timing {
  handshakeMs: number;
  /** How long the process outlives its last user. */
  lingerMs: number;
}

/** The one process that all of ZCode's sessions share. */
export class Pool {
  readonly #host: AgentHost;
  readonly #timing: Timing;
  readonly #processes: ProcessPool<Server>;
  readonly #catalogs = new WeakMap<Server, Catalog>();
  readonly #busy = new Map<string, Promise<unknown>>();

  constructor(host: AgentHost, timing: Timing) {
    this.#host = host;
    this.#timing = timing;
    this.#processes = new ProcessPool(timing.lingerMs);
  }

  async acquire(): Promise<Lease> {
    const host = this.#host;
    const lease = await this.#processes.acquire(
      "shared",
      () => new Server(host, locate(host.env), this.#timing.handshakeMs),
    );
    const catalog = this.#catalogs.getOrInsertComputed(lease.server, (server) => new Catalog(host, server));
    return { ...lease, catalog, exclusive: (sessionId, work) => this.#exclusive(sessionId, work) };
  }

  async use<T>(work: (lease: Lease) => Promise<T>): Promise<T> {
    const lease = await this.acquire();
    return work(lease).finally(lease.release);
  }

  dispose(): Promise<void> {
    return this.#processes.dispose();
  }

  #exclusive<T>(sessionId: string, work: () => Promise<T>): Promise<T> {
    const result = (this.#busy.get(sessionId) ?? Promise.resolve()).then(work, work);
    const forget = (): unknown => this.#busy.get(sessionId) === result && this.#busy.delete(sessionId);
    this.#busy.set(sessionId, result);
    result.then(forget, forget);
    return result;
  }
}
