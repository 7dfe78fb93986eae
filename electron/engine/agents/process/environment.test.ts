import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import which from "which";
import { writeFiles } from "../../../../e2e/support/home.ts";
import { until } from "../testing/harness.ts";
import { isAlive, readPid } from "../testing/processes.ts";
import { userEnvironment } from "./environment.ts";

let HOME: string;
beforeEach(() => void (HOME = mkdtempSync(join(tmpdir(), "skein-"))));
afterEach(() => rmSync(HOME, { recursive: true, force: true }));

function fromDock(profile: string, timeoutMs = 60_000) {
  writeFileSync(join(HOME, ".bash_profile"), profile);
  return userEnvironment({ HOME, SHELL: "/bin/bash", PATH: "/usr/bin:/bin", NODE_ENV: "production" }, timeoutMs);
}

test("from a terminal, keeps the user's variables and drops those of Electron, npm and git", async () => {
  const own = { TERM: "xterm", SHELL: "/missing", GIT_SSH_COMMAND: "ssh -4", NODE_OPTIONS: "--no-warnings" };
  const foreign = { ELECTRON_RUN_AS_NODE: "1", NODE_ENV: "production", GIT_DIR: "/x", GIT_INDEX_FILE: "/x/index" };
  const npm = { npm_lifecycle_event: "start", npm_config_prefix: "/x", PATH: "/x/node_modules/.bin:/usr/bin" };
  expect(await userEnvironment({ ...own, ...foreign, ...npm })).toEqual({ ...own, PATH: "/usr/bin" });
});

test("otherwise reads the login shell, past its banner, a prompt and what it leaves running", async () => {
  const env = await fromDock(`
    printf 'Welcome! FAKE=1'; read answer
    export PATH=/opt/tools:$PATH LINES_OF_TEXT='one=1
two=完成' ELECTRON_NO_ASAR=1
    (while [ -e "$HOME" ]; do sleep 0.1; done) &`);
  expect(env).toMatchObject({ HOME, PATH: expect.stringMatching(/^\/opt\/tools:/), LINES_OF_TEXT: "one=1\ntwo=完成" });
  expect(Object.keys(env).filter((name) => /FAKE|two|ELECTRON|NODE_ENV|PWD/.test(name))).toEqual([]);
});

const profiles = {
  fish: { ".config/fish/config.fish": "echo Welcome; set -gx PATH /opt/tools $PATH" },
  nu: { ".config/nushell/config.nu": "print Welcome; $env.PATH = ($env.PATH | prepend /opt/tools)" },
};
for (const [name, files] of Object.entries(profiles)) {
  const SHELL = which.sync(name, { nothrow: true });
  test.runIf(SHELL)(`reads ${name} as the login shell`, async () => {
    writeFiles(HOME, files);
    expect((await userEnvironment({ HOME, SHELL, PATH: "/usr/bin:/bin" }, 60_000)).PATH).toMatch(/^\/opt\/tools:/);
  });
}

test("a shell that hangs is ended, and the usual folders stand in for its PATH", async () => {
  const env = await fromDock('echo $$ > "$HOME/pid"; while [ -e "$HOME" ]; do sleep 0.1; done', 3000);
  expect(env.PATH.split(":")).toContain(join(HOME, ".local/bin"));
  const pid = await readPid(join(HOME, "pid"));
  await until(() => !isAlive(pid));
});

test("a shell that is missing or fails leaves the usual folders too", async () => {
  for (const SHELL of [join(HOME, "missing"), "/usr/bin/false"]) {
    expect((await userEnvironment({ HOME, SHELL, PATH: "/usr/bin" })).PATH).toMatch(/^\/usr\/bin:.*\.local\/bin/);
  }
});
