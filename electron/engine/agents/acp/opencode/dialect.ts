import { readFileSync, statSync } from "node:fs";
import getPort from "get-port";
import { parse, type ParseError } from "jsonc-parser";
import { projectFiles } from "../../project.ts";
import type { Dialect } from "../dialect.ts";
import { createCompanion } from "./companion.ts";

/** The settings that OPENCODE_DISABLE_PROJECT_CONFIG does turn off. It loads a project's plugins all the same. */
const disabledSettings =
  /^(\$schema|model|small_model|provider|mcp|permission|tools|agent|default_agent|mode|command|instructions|formatter|lsp|theme|keybinds|share|autoupdate|watcher|compaction)$/;

function isHarmless(path: string): boolean {
  if (!statSync(path).isFile()) return false;
  const errors: ParseError[] = [];
  const settings: unknown = parse(new TextDecoder().decode(readFileSync(path)), errors, { allowTrailingComma: true });
  // `for…in` also finds what a `__proto__` key brings.
  for (const name in settings as object) if (!disabledSettings.test(name)) return false;
  return errors.length === 0;
}

export const opencode: Dialect = {
  blockers(cwd) {
    const configs = ["opencode.json", "opencode.jsonc"].flatMap((name) => [name, `.opencode/${name}`]);
    const plugins = projectFiles(cwd, ".opencode/plugin", ".opencode/plugins");
    return [...plugins, ...projectFiles(cwd, ...configs).filter((path) => !isHarmless(path))];
  },
  async prepare(host, trusted) {
    const port = await getPort({ host: "127.0.0.1" });
    return () => createCompanion(host, trusted, port);
  },
};
