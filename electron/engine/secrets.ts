const secretName = /api_?key|auth_?token|access_?token|authorization|secret|password|_token$/i;
// Anything shorter is too likely to occur in ordinary text.
export const shortestSecret = 12;
export const mask = "[removed]";

/** The keys that the engine has seen, so that they can be kept out of the window, the database and the logs. */
export class Secrets {
  readonly #values = new Set<string>();

  constructor(env: Record<string, string>) {
    for (const [name, value] of Object.entries(env)) {
      if (secretName.test(name) && !/_(FILE|PATH|DIR)$/.test(name)) this.add(value);
    }
  }

  get values(): string[] {
    return [...this.#values];
  }

  add(value: string): void {
    if (value.length >= shortestSecret) this.#values.add(value);
  }

  /** A copy of plain data with every known key masked. */
  remove<T>(data: T): T {
    if (typeof data === "string") return this.#mask(data) as T;
    return JSON.parse(JSON.stringify(data, (_, value) => (typeof value === "string" ? this.#mask(value) : value)));
  }

  /** For raw traffic, which can also hold keys that nobody named. */
  toLogLine(data: unknown, maskFragments: (name: string, text: string) => string): string {
    return JSON.stringify(data, (name, value) => {
      if (secretName.test(name.replaceAll("-", "_"))) return mask;
      return typeof value === "string" ? maskFragments(name, this.#mask(value)) : value;
    });
  }

  /** Each case of `text` ending in the first `length` characters of a key, short of the whole key. */
  findTrailingPrefixes(text: string): { secret: string; length: number }[] {
    const prefixes = [];
    for (const secret of this.#values) {
      let index = Math.max(0, text.length - secret.length + 1);
      for (; (index = text.indexOf(secret[0]!, index)) >= 0; index++)
        if (secret.startsWith(text.slice(index))) prefixes.push({ secret, length: text.length - index });
    }
    return prefixes;
  }

  #mask(text: string): string {
    return this.#values.values().reduce((masked, secret) => masked.replaceAll(secret, mask), text);
  }
}
