import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { AgentHost, Place } from "../agent.ts";
import { guardSource } from "./guard.ts";
import type { Install } from "./locate.ts";
import { writePrivate } from "./plan-keys.ts";
import { projectFolders } from "../project.ts";

// One process serves every thread, but trust and variables belong to a thread's folder. ZCode has a parameter for
// neither, so the process gets small start-up files that look them up.

const quote = (text: string): string => `'${text.replaceAll("'", String.raw`'\''`)}'`;

export interface Visitor extends Place {
  env?: Record<string, string>;
  sessionId?: string;
}

export interface Folders {
  /** Holds the process's private files, and goes with it. */
  path: string;
  nodeArgs: string[];
  env: Record<string, string>;
  /** Makes the visitor's trust and variables count, or takes in a change to them. */
  enter(visitor: Visitor): void;
  leave(visitor: Visitor): void;
  remove(): void;
}

/** A crash leaves a process's files behind, and with them a copy of the user's keys. */
export function removeLeftovers(host: AgentHost): void {
  for (const name of readdirSync(host.folder)) {
    const isLeftover = name.startsWith("run-") && !name.startsWith(`run-${process.pid}-`);
    if (isLeftover) rmSync(join(host.folder, name), { recursive: true, force: true });
  }
}

export function createFolders(host: AgentHost, install: Install): Folders {
  const path = mkdtempSync(join(host.folder, `run-${process.pid}-`));
  const visitors = new Set<Visitor>();
  const variables = join(path, "variables.sh");
  let removed = false;

  /** Bash reads `BASH_ENV` and zsh `$ZDOTDIR/.zshenv` before each command. The user's own come back and still run. */
  function writeShellHook(file: string, name: string, usersFile: string): void {
    const restore = [name, "ZCODE_PERSONAL_PROVIDER_CONFIG_FILE"].map((ours) =>
      host.env[ours] === undefined ? `unset ${ours}` : `export ${ours}=${quote(host.env[ours])}`,
    );
    const lines = [...restore, `. ${quote(variables)}`, `if [ -f "${usersFile}" ]; then . "${usersFile}"; fi\n`];
    writePrivate(file, lines.join("\n"));
  }

  function publish(): void {
    if (removed) return;
    const all = [...visitors];
    const trusted = all.filter((visitor) => visitor.trusted).flatMap(({ cwd }) => projectFolders(cwd));
    writePrivate(join(path, "trusted.json"), JSON.stringify(trusted));

    // Subagents and old releases do not name the thread's session, so the deepest folder that matches comes next.
    const withEnv = all.filter(({ env }) => env).toSorted((a, b) => b.cwd.length - a.cwd.length);
    const branch = (pattern: string, { env = {} }: Visitor): string => {
      const exports = Object.entries(env).map(([name, value]) => `export ${quote(`${name}=${value}`)}; `);
      return `${pattern}) ${exports.join("")};;`;
    };
    const lines = [
      'case "${ZCODE_SESSION_ID-}:${ZCODE_PROJECT_DIR:-$PWD}/" in',
      ...withEnv.flatMap((one) => (one.sessionId ? [branch(`${quote(one.sessionId)}:*`, one)] : [])),
      ...withEnv.map((one) => branch(`*:${quote(`${one.cwd}/`)}*`, one)),
      "esac\n",
    ];
    writePrivate(variables, lines.join("\n"));
  }

  const bashHook = join(path, "bash-env.sh");
  writeShellHook(bashHook, "BASH_ENV", "${BASH_ENV-}");
  writeShellHook(join(path, ".zshenv"), "ZDOTDIR", "${ZDOTDIR:-$HOME}/.zshenv");
  writePrivate(join(path, "guard.cjs"), guardSource(!install.catalogue));
  publish();
  return {
    path,
    nodeArgs: ["--require", join(path, "guard.cjs")],
    env: { BASH_ENV: bashHook, ZDOTDIR: path },
    enter(visitor) {
      visitors.add(visitor);
      publish();
    },
    leave(visitor) {
      if (visitors.delete(visitor)) publish();
    },
    remove() {
      removed = true;
      rmSync(path, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
