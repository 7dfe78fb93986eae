// Ten batches a second still read as a stream, and each batch costs the window a layout and a paint.
const batchMs = 100;

/** Past this many events for a client that is not reading, they are dropped and it starts again from `first`. */
const maxBacklogEvents = 200;

/** How far behind a client is in reading what it was sent. */
export interface FlowControl {
  isCongested(): boolean;
  waitForDrain(): Promise<void>;
}

/** Sends events to each watcher in batches. */
export class Feed<Event> {
  readonly #listeners = new Set<(event: Event, canWait: boolean) => void>();

  /** An event goes out at once, unless it `canWait` for the pause between two batches to pass. */
  emit(event: Event, { canWait = false } = {}): void {
    for (const listener of this.#listeners) listener(event, canWait);
  }

  /** `first` runs in the same tick as the subscription, so nothing falls between the two or comes twice. */
  async *watch(first: () => Event[], signal?: AbortSignal, flow?: FlowControl): AsyncGenerator<Event[]> {
    /** Null once events have been dropped. */
    let pending: Event[] | null = first();
    let due = Promise.withResolvers<void>();
    let [timer, sentAt] = [undefined as NodeJS.Timeout | undefined, 0];
    const listener = (event: Event, canWait: boolean): void => {
      if (pending && pending.push(event) > maxBacklogEvents && flow?.isCongested()) pending = null;
      if (!canWait) due.resolve();
      else timer ??= setTimeout(due.resolve, Math.max(0, sentAt + batchMs - performance.now()));
    };
    const aborted = Promise.withResolvers<void>();
    this.#listeners.add(listener);
    signal?.addEventListener("abort", () => (due.resolve(), aborted.resolve()), { once: true });
    try {
      while (!signal?.aborted) {
        clearTimeout(timer);
        [due, timer, sentAt] = [Promise.withResolvers(), undefined, performance.now()];
        const batch: Event[] = pending ?? first();
        pending = [];
        yield batch;
        await due.promise;
        if (flow?.isCongested()) await Promise.race([flow.waitForDrain(), aborted.promise]);
      }
    } finally {
      clearTimeout(timer);
      this.#listeners.delete(listener);
    }
  }
}
