import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { writeFile } from "atomically";
import {
  applyEdits,
  findNodeAtLocation,
  getNodeValue,
  modify,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { z } from "zod";
import { actions } from "#shared/api/schemas.ts";
import type { ProjectFile } from "#shared/settings.ts";
import type { Project } from "#shared/threads.ts";

export const projectFileName = "skein.json";

const schema = z.object({
  setup: z.string().optional(),
  check: z.string().optional(),
  actions: actions.optional(),
}) satisfies z.ZodType<ProjectFile>;

/** Always read from the user's checkout, so that an agent cannot give itself a script by editing its worktree. */
export async function readProjectFile(project: Project): Promise<ProjectFile> {
  const path = join(project.path, projectFileName);
  return parse(path, await readText(path));
}

/** Keeps the user's comments and layout. A file that cannot be understood is never written over. */
export async function writeProjectFile(project: Project, changes: ProjectFile): Promise<void> {
  const path = join(project.path, projectFileName);
  let text = await readText(path);
  parse(path, text);
  const formattingOptions = { insertSpaces: true, tabSize: 2, insertFinalNewline: true };
  for (const [key, value] of Object.entries(changes)) {
    text = applyEdits(text, modify(text, [key], value?.length ? value : undefined, { formattingOptions }));
  }
  await writeFile(path, text);
}

async function readText(path: string): Promise<string> {
  const bytes = await readFile(path).catch((error) => (error.code === "ENOENT" ? undefined : Promise.reject(error)));
  const text = new TextDecoder().decode(bytes);
  return text.trim() ? text : "{}\n";
}

function parse(path: string, text: string): ProjectFile {
  const problem = (offset: number, cause: string): Error =>
    new Error(`${path}, line ${text.slice(0, offset).split(/\r\n?|\n/).length}: ${cause}.`);
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const cause = printParseErrorCode(errors[0].error)
      .replace(/(?<=.)[A-Z]/g, " $&")
      .toLowerCase();
    throw problem(errors[0].offset, `${cause}. It must be JSON, saved as UTF-8`);
  }
  if (!tree) return {};
  const result = schema.safeParse(getNodeValue(tree));
  if (result.success) return result.data;
  const { path: keys, message } = result.error.issues[0]!;
  const node = findNodeAtLocation(tree, keys as (string | number)[]);
  throw problem(node?.offset ?? 0, `${keys.join(".") || "the file"}: ${message}`);
}
