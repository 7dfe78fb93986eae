import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { claudeEnv } from "./claude.ts";
import { codexEnv } from "./codex.ts";
import { opencodeEnv } from "./opencode.ts";
import { zcodeEnv } from "./zcode.ts";

export function writeFiles(folder: string, files: Record<string, string | Uint8Array>) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** A file's text, or null if there is none. */
export const textAt = (...path: string[]) => (existsSync(join(...path)) ? readFileSync(join(...path), "utf8") : null);

/** Not there unless a test asks for them, whatever the machine has on its PATH. */
const absent = ["CODEX", "OPENCODE", "GEMINI", "CURSOR", "GROK"];

export type Home = ReturnType<typeof createHome>;

/**
 * A throw-away home with an environment built from nothing, in which the project's own copies of the agents talk to
 * the scripted model. Nothing of the machine's agents, settings or keys is visible from it.
 */
export function createHome(modelUrl: string, { zcode = "4.2.4", codex = false, opencode = false } = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "skein-")));
  const path = join(root, "home");
  const temp = join(root, "tmp");
  mkdirSync(temp);
  writeFiles(path, { ".gitconfig": "[user]\nname = Test\nemail = test@example.com\n" });
  const env: Record<string, string> = {
    PATH: "/usr/bin:/bin",
    HOME: path,
    USERPROFILE: path,
    TMPDIR: temp,
    LANG: "C.UTF-8",
    // Marks the environment as a terminal's, so Skein does not ask the machine's login shell for one.
    TERM: "dumb",
    SHELL: "/bin/bash",
    GIT_CONFIG_NOSYSTEM: "1",
    SKEIN_HOME: join(root, "data"),
    ...claudeEnv(modelUrl),
    ...zcodeEnv(modelUrl, path, zcode),
    ...Object.fromEntries(absent.map((id) => [`SKEIN_${id}_PATH`, join(root, "not-installed")])),
    ...(codex && codexEnv(modelUrl, path)),
    ...(opencode && opencodeEnv(modelUrl, path)),
  };
  return { root, path, env, remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 10 }) };
}
