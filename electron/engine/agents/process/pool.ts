export interface Pooled {
  readonly alive: boolean;
  /** Settles once the process has ended. */
  readonly gone: Promise<unknown>;
  /** The handshake. */
  readonly ready: Promise<unknown>;
  stop(reason?: Error): Promise<void>;
}

export interface Lease<Server> {
  server: Server;
  /** Whether nothing else uses the process. */
  alone(): boolean;
  release(): void;
}

interface Entry<Server> {
  key: unknown;
  server: Server;
  users: number;
  idleTimer?: NodeJS.Timeout;
}

/** Starts an agent's process when it is needed, again after its death, and ends it when nothing uses it. */
export class ProcessPool<Server extends Pooled> {
  readonly #entries = new Set<Entry<Server>>();
  readonly #lingerMs: number;
  #disposed = false;

  /** A process outlives its last user by `lingerMs`. */
  constructor(lingerMs: number) {
    this.#lingerMs = lingerMs;
  }

  /** Users with the same key share a process. */
  async acquire(key: unknown, start: () => Server): Promise<Lease<Server>> {
    if (this.#disposed) throw new Error("Skein is quitting.");
    const entry =
      this.#entries.values().find((known) => known.key === key && known.server.alive) ?? this.#add(key, start());
    const { server } = entry;
    entry.users++;
    clearTimeout(entry.idleTimer);
    await server.ready.catch(async (error: Error) => {
      await server.stop(error);
      throw error;
    });
    const release = (): void => {
      if (--entry.users > 0 || !server.alive) return;
      entry.idleTimer = setTimeout(() => void server.stop(), this.#lingerMs);
    };
    return { server, release, alone: () => entry.users === 1 };
  }

  async dispose(): Promise<void> {
    this.#disposed = true;
    await Promise.all(this.#entries.values().map(({ server }) => server.stop()));
  }

  #add(key: unknown, server: Server): Entry<Server> {
    const entry: Entry<Server> = { key, server, users: 0 };
    this.#entries.add(entry);
    void server.gone.then(() => {
      clearTimeout(entry.idleTimer);
      this.#entries.delete(entry);
    });
    return entry;
  }
}
