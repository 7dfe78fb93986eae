import { Worker } from "node:worker_threads";
import { type BirpcReturn, createBirpc } from "birpc";
import type { Home } from "../home.ts";

export interface Job {
  role: "search" | "reader";
  home: Home;
  env: Record<string, string>;
}

// The build puts the worker's program beside the folder that holds this code.
const program = new URL(import.meta.url.endsWith(".ts") ? "worker.ts" : "../history.js", import.meta.url);

/** A worker thread that starts on first use, and gives its memory back once it has been idle for a while. */
export class LazyWorker<Calls extends { close(): unknown }> {
  readonly #job: Job;
  readonly #idleMs: number;
  #running: { worker: Worker; calls: BirpcReturn<Calls> } | undefined;
  #users = 0;
  #idleTimer: NodeJS.Timeout | undefined;
  #stopped: Promise<unknown> = Promise.resolve();

  constructor(job: Job, idleMs: number) {
    this.#job = job;
    this.#idleMs = idleMs;
  }

  async use<Result>(work: (calls: BirpcReturn<Calls>) => Promise<Result>): Promise<Result> {
    clearTimeout(this.#idleTimer);
    this.#users++;
    try {
      await this.#stopped;
      return await work((this.#running ??= this.#start()).calls);
    } finally {
      if (--this.#users === 0) this.#idleTimer = setTimeout(() => void this.stop(), this.#idleMs).unref();
    }
  }

  /** Ending a thread in the middle of a call into SQLite can take the process with it, so it is asked first. */
  stop(): Promise<unknown> {
    clearTimeout(this.#idleTimer);
    const running = this.#running;
    if (!running) return this.#stopped;
    this.#running = undefined;
    const closed = (running.calls as BirpcReturn<{ close(): void }>).close().catch(() => {});
    return (this.#stopped = closed.then(() => running.worker.terminate()));
  }

  #start(): { worker: Worker; calls: BirpcReturn<Calls> } {
    // Nearly all that a worker allocates is short-lived. The lower its limits, the less of that V8 lets pile up.
    const resourceLimits = { maxYoungGenerationSizeMb: 6, maxOldGenerationSizeMb: 512 };
    const worker = new Worker(program, { workerData: this.#job, resourceLimits });
    const calls = createBirpc<Calls>(
      {},
      { post: (message) => worker.postMessage(message), on: (listener) => worker.on("message", listener), timeout: -1 },
    );
    worker.on("error", (error: Error) => calls.$close(error));
    worker.on("exit", () => {
      if (this.#running?.worker === worker) this.#running = undefined;
      calls.$close(new Error("Skein is quitting."));
    });
    return { worker, calls };
  }
}
