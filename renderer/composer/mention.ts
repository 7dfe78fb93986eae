/** The `@file` or `/command` being typed. `start` is the index of its sign. */
export interface Mention {
  sign: "@" | "/";
  query: string;
  start: number;
}

/** Longer than any path or command, so that a huge paste is not searched on each keystroke. */
const maxLength = 300;

export function mentionAt(text: string, caret: number): Mention | undefined {
  const word = text
    .slice(Math.max(0, caret - maxLength), caret)
    .split(/\s/)
    .at(-1)!;
  const start = caret - word.length;
  const [sign] = word;
  if (sign === "@" || (sign === "/" && start === 0)) return { sign, query: word.slice(1), start };
  return undefined;
}

/** The text with the mention completed, and where the caret goes. */
export function completeMention(
  text: string,
  { sign, query, start }: Mention,
  name: string,
): { text: string; caret: number } {
  const head = `${text.slice(0, start)}${sign}${/\s/.test(name) ? `"${name}"` : name} `;
  return { text: head + text.slice(start + 1 + query.length).replace(/^ /, ""), caret: head.length };
}
