import { stripVTControlCharacters } from "node:util";

/** Agents and repositories must not be able to drive the user's terminal. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "");
}

export function print(text: string): void {
  process.stdout.write(plain(text));
}

/** For progress and problems, which stay out of what a script reads. */
export function note(text: string): void {
  process.stderr.write(`${plain(text)}\n`);
}

export function printJson(value: unknown): void {
  // JSON leaves these as they are, but terminals and line readers act on them.
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  process.stdout.write(`${JSON.stringify(value).replace(/[\p{Cc}\u2028\u2029]/gu, escape)}\n`);
}

/** Prints `value` for `--json`, and otherwise the text. */
export function report(options: { json?: boolean }, value: unknown, text: string): void {
  if (options.json) printJson(value);
  else print(text && `${text.replace(/\n$/, "")}\n`);
}

export function table(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_, column) => rows.reduce((most, row) => Math.max(most, row[column]!.length), 0));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column]!))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
