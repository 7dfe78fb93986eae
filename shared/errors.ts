export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const namedFiles = 20;

/** A list of files for a message, one a line. */
export function fileList(paths: string[]): string {
  const rest = paths.length > namedFiles ? [`and ${paths.length - namedFiles} more`] : [];
  return [...paths.slice(0, namedFiles), ...rest].map((path) => `\n  ${path}`).join("");
}
