import { Lexer, type Token } from "marked";
import remend from "remend";

/** The blocks of a text that no later delta can change, and the source that they came from. */
export interface Settled {
  source: string;
  blocks: Token[];
}

export const nothingSettled: Settled = { source: "", blocks: [] };

const linkDefinition = /^ {0,3}\[[^\]\n]+\]:/m;

/** Parses only what follows `before`, so that a delta costs the same however long the text already is. */
export function parseBlocks(input: string, streaming: boolean, before: Settled): { settled: Settled; open: Token[] } {
  const text = input.replaceAll("\r\n", "\n");
  // A link's definition reaches into other blocks, so a finished text that has one is parsed as a whole.
  if (!streaming && linkDefinition.test(text)) return { settled: nothingSettled, open: Lexer.lex(text) };

  let settled = text.startsWith(before.source) ? before : nothingSettled;
  const tail = text.slice(settled.source.length);
  let open: Token[] = Lexer.lex(tail);

  // Until its first line is whole, a block may yet turn out to continue the one before it.
  const firstOpen = open.findLastIndex((block) => block.type !== "space" && block.raw.includes("\n"));
  const lastTwo = open.flatMap((block, index) => (block.type === "space" ? [] : index)).at(-2) ?? 0;
  const done = open.slice(0, Math.max(firstOpen, lastTwo));
  const source = done.map((block) => block.raw).join("");
  if (source && tail.startsWith(source)) {
    settled = { source: text.slice(0, settled.source.length + source.length), blocks: [...settled.blocks, ...done] };
    open = open.slice(done.length);
  }

  const last = open.at(-1);
  if (streaming && last && last.type !== "code") {
    // Closes half-written emphasis and links, which would otherwise flash as punctuation.
    const mended = remend(last.raw, { linkMode: "text-only", katex: false, htmlTags: false });
    if (mended !== last.raw) open = [...open.slice(0, -1), ...Lexer.lex(mended)];
  }
  return { settled, open };
}
