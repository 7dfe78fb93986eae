export interface FilePlace {
  path: string;
  line?: number;
}

export const longestPath = 400;

/** Reads `src/cart.ts`, `cart.ts:12:5`, `cart.ts:12-20` or `cart.ts#L12`. Whether the file exists is not looked at. */
export function filePlace(text: string): FilePlace | undefined {
  if (text.length > longestPath) return undefined;
  const [, path = "", line] = /^(.+?)(?:(?::|#L)(\d{1,9})(?:[:-]L?\d+)?)?$/.exec(text) ?? [];
  const looksLikeFile = /\.[a-z]\w*$|\w[/\\]\w/i.test(path) && !/:\/\/|[*?<>|"]/.test(path);
  return looksLikeFile ? { path, line: line ? Number(line) : undefined } : undefined;
}
