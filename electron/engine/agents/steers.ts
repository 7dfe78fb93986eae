/** Steering messages that the agent has accepted and not yet put before the model. */
export class PendingSteers {
  readonly #resolvers = new Map<string, (isDelivered: boolean) => void>();

  /** Resolves as `AgentSession.steer` does. */
  add(id: string): Promise<boolean> {
    return new Promise((resolve) => this.#resolvers.set(id, resolve));
  }

  get ids(): string[] {
    return [...this.#resolvers.keys()];
  }

  settle(id: string, isDelivered: boolean): void {
    this.#resolvers.get(id)?.(isDelivered);
    this.#resolvers.delete(id);
  }

  settleAll(isDelivered: boolean): void {
    for (const id of this.ids) this.settle(id, isDelivered);
  }
}
