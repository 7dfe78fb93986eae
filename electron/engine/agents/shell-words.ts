const piece = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\]+)|\s+/gs;

/** Splits a line as a POSIX shell would, without expanding anything. Nothing if a quote is left open. */
export function shellWords(line: string): string[] {
  const words = [""];
  let length = 0;
  for (const [whole, single, double, escaped, plain] of line.trim().matchAll(piece)) {
    const text = single ?? double?.replace(/\\([$`"\\])/g, "$1") ?? escaped ?? plain;
    words.push(text === undefined ? "" : words.pop() + text);
    length += whole.length;
  }
  return length === line.trim().length ? words : [];
}
