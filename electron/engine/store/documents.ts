import { z } from "zod";

/** A row whose JSON is malformed or does not match its schema. The message never quotes the row's content. */
export class DamagedRowError extends Error {
  readonly rowKey: string;

  constructor(table: string, rowKey: string, cause: string) {
    super(`Row ${rowKey} of the database table "${table}" is damaged and was left unchanged: ${cause}.`);
    this.rowKey = rowKey;
  }
}

/** A query result: `rowKey` identifies the row in errors, and the other columns are laid over the JSON in `data`. */
export interface DocumentRow {
  rowKey: string | number;
  data: string;
}

/** The format of a table's `data` column. */
export class DocumentFormat<Document> {
  readonly #table: string;
  readonly #schema: z.ZodType<Document, Document>;
  #compiledSchema: z.ZodType<Document, Document> | undefined;

  /** `schema` only validates, which is what keeps unknown keys: its defaults and transforms would not be applied. */
  constructor(table: string, schema: z.ZodType<Document, Document>) {
    this.#table = table;
    this.#schema = schema;
  }

  parse({ rowKey, data, ...columns }: DocumentRow): Document | DamagedRowError {
    let document: unknown;
    try {
      document = JSON.parse(data);
    } catch {
      // The parser's message quotes the row.
    }
    if (typeof document !== "object" || document === null || Array.isArray(document))
      return new DamagedRowError(this.#table, String(rowKey), `"data" is not a JSON object`);
    Object.assign(document, columns);
    if (z.validate((this.#compiledSchema ??= z.compile(this.#schema)), document)) return document;

    const [issue] = repairNulls(this.#schema, document);
    if (!issue) return document as Document;
    return new DamagedRowError(this.#table, String(rowKey), `key "${z.core.toDotPath(issue.path)}": ${issue.message}`);
  }
}

/**
 * JSON stores NaN as null, and agents send null for absent values. Deletes such a key where it is optional, and sets
 * a required number to 0. Returns the issues that remain.
 */
function repairNulls(schema: z.ZodType, document: object): z.core.$ZodIssue[] {
  const listIssues = (): z.core.$ZodIssue[] => schema.safeParse(document, { reportInput: true }).error?.issues ?? [];
  const getParent = (path: PropertyKey[]): object =>
    path.slice(0, -1).reduce<object>((value, key) => Reflect.get(value, key), document);
  const nullPaths = listIssues().flatMap(({ input, path }) => (input === null ? [path] : []));
  for (const path of nullPaths) Reflect.deleteProperty(getParent(path), path.at(-1)!);
  const nullKeys = new Set(nullPaths.map(z.core.toDotPath));
  for (const issue of listIssues()) {
    if (issue.code === "invalid_type" && issue.expected === "number" && nullKeys.has(z.core.toDotPath(issue.path)))
      Reflect.set(getParent(issue.path), issue.path.at(-1)!, 0);
  }
  return listIssues();
}
