import type { Item, Prompt } from "./timeline.ts";

/** A message, named by its turn's number and its row. A null row is the turn's prompt. */
export interface Spot {
  turn: number;
  item: string | null;
}

export interface Hit extends Spot {
  thread: string;
  /** A match in the title leads to the first prompt. */
  where: "title" | "prompt" | "answer";
  excerpt: string;
}

const leadLength = 40;
const excerptLength = 200;

/** The form in which text is compared. It keeps the length, so a place in it is the same place in the original. */
export function fold(text: string): string {
  const plain = text.toWellFormed().replace(/[\p{Cc}\u00a0\u3000]/gu, " ");
  return plain.replaceAll("İ", "i").toLowerCase().replaceAll("ς", "σ");
}

/** A text matches if it holds every one of these, anywhere. */
export function termsOf(query: string): string[] {
  return [...new Set(fold(query).split(" ").filter(Boolean))];
}

/** Where the folded terms occur in the text, in order and without overlaps. */
export function rangesOf(text: string, terms: string[]): [start: number, end: number][] {
  if (terms.length === 0) return [];
  const longestFirst = terms.toSorted((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map((term) => RegExp.escape(term)).join("|"), "g");
  return [...fold(text).matchAll(pattern)].map((match) => [match.index, match.index + match[0].length]);
}

/** One line around the match, or null if the text lacks a term. */
export function excerptOf(text: string, terms: string[]): string | null {
  const folded = fold(text);
  if (!terms.every((term) => folded.includes(term))) return null;
  const longest = terms.reduce((a, b) => (b.length > a.length ? b : a));
  const phrase = folded.indexOf(terms.join(" "));
  const start = Math.max(0, (phrase < 0 ? folded.indexOf(longest) : phrase) - leadLength);
  const end = start + excerptLength;
  const line = text
    .slice(start, end)
    .replace(/\p{Cs}/gu, "")
    .replace(/\s+/g, " ")
    .trim();
  return `${start > 0 ? "…" : ""}${line}${end < text.length ? "…" : ""}`;
}

/** What is searched of a turn: what the user and the agent said to each other. */
export function messagesOf(turn: { prompt: Prompt; items: Item[] }): { item: string | null; text: string }[] {
  const rows = turn.items.map((item) => ({ item: item.id, text: spokenText(item) }));
  return [{ item: null, text: turn.prompt.text }, ...rows].filter(({ text }) => text);
}

export function spokenText(item: Item): string {
  if (item.kind === "text") return item.parentId ? "" : item.text;
  if (item.kind === "steer") return item.prompt.text;
  return item.kind === "request" && item.request.kind === "plan" ? item.request.markdown : "";
}

/** A message once for each time that the phrase occurs in it. */
export function findInTurn(turn: { number: number; prompt: Prompt; items: Item[] }, phrase: string): Spot[] {
  return messagesOf(turn).flatMap(({ item, text }) =>
    rangesOf(text, [fold(phrase)]).map(() => ({ turn: turn.number, item })),
  );
}
