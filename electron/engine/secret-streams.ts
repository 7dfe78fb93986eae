import { mask, type Secrets, shortestSecret } from "./secrets.ts";

// A model streams a key in several deltas, none of which holds it whole. The cost of a delta here depends on its own
// length and on the keys, never on the length of the stream.

/** Ordinary text often ends in the first characters of some key, so this many of them are passed on at once. */
const visiblePrefixLength = 3;
const fragmentTimeoutMs = 60_000;

/** Masks the keys in one stream of text, by withholding what may be the start of one. */
export class StreamMasker {
  readonly #secrets: Secrets;
  /** The end of the text so far, where that is the start of a key. Its first `visiblePrefixLength` characters are out. */
  #keyPrefix = "";

  constructor(secrets: Secrets) {
    this.#secrets = secrets;
  }

  /** Returns the text that can be shown now. */
  push(delta: string): string {
    const text = this.#secrets.remove(this.#keyPrefix + delta);
    const shown = this.#keyPrefix.slice(0, visiblePrefixLength);
    let start = 0;
    // The two differ where a mask has replaced characters that were shown already.
    while (start < shown.length && text[start] === shown[start]) start++;
    const prefixLength = Math.max(0, ...this.#secrets.findTrailingPrefixes(text).map(({ length }) => length));
    this.#keyPrefix = text.slice(text.length - prefixLength);
    return text.slice(start, text.length - Math.max(0, prefixLength - visiblePrefixLength));
  }

  /** Ends the stream and returns what was withheld. A long part of a key, as when a turn stops midway, is masked. */
  flush(): string {
    const keyPrefix = this.#keyPrefix;
    this.#keyPrefix = "";
    return keyPrefix.length >= shortestSecret ? mask : keyPrefix.slice(visiblePrefixLength);
  }
}

/**
 * Masks the fragments of keys in a log of wire messages. Streams interleave there and their formats are unknown, so
 * any string may continue a key that an earlier string of the same property name began.
 */
export class FragmentMasker {
  readonly #secrets: Secrets;
  /** By property name and by the rest of the key. */
  readonly #partialMatches = new Map<string, Map<string, { matchedLength: number; expiresAt: number }>>();

  constructor(secrets: Secrets) {
    this.#secrets = secrets;
  }

  /** `text` has had its whole keys masked. */
  maskFragments(name: string, text: string): string {
    if (text === "") return text;
    const now = performance.now();
    const matches = this.#partialMatches.get(name);
    const advanced: [rest: string, matchedLength: number][] = [];
    let start = 0;
    let end = text.length;
    for (const [rest, { matchedLength, expiresAt }] of matches ?? []) {
      if (expiresAt < now) matches!.delete(rest);
      else if (text.startsWith(rest) || rest.startsWith(text)) {
        const length = Math.min(text.length, rest.length);
        if (matchedLength + length > visiblePrefixLength) start = Math.max(start, length);
        if (length < rest.length) advanced.push([rest.slice(length), matchedLength + length]);
      }
    }
    for (const { secret, length } of this.#secrets.findTrailingPrefixes(text)) {
      if (length > visiblePrefixLength) end = Math.min(end, text.length - length);
      advanced.push([secret.slice(length), length]);
    }
    for (const [rest, matchedLength] of advanced) {
      const match = { matchedLength, expiresAt: now + fragmentTimeoutMs };
      this.#partialMatches.getOrInsertComputed(name, () => new Map()).set(rest, match);
    }
    if (start >= end) return mask;
    return (start > 0 ? mask : "") + text.slice(start, end) + (end < text.length ? mask : "");
  }
}
