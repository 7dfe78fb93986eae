import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "vite";
import { afterAll, describe, expect, test } from "vitest";
import { ensureElectron } from "../../../../scripts/setup/electron.ts";
import { until } from "../testing/harness.ts";
import { childrenOf, isAlive, readPid } from "../testing/processes.ts";
import { supervise } from "./supervise.ts";

const root = mkdtempSync(join(tmpdir(), "skein-"));
afterAll(() => rmSync(root, { recursive: true, force: true }));
const env = { PATH: "/usr/bin:/bin" };

// Each process of this family hides in another way. All leave by themselves once their folder is removed.
const family = `
  const { spawn } = require("node:child_process");
  const stay = (name) => \`echo $$ > \${name}; while [ -e \${name} ]; do sleep 0.2; done\`;
  const start = (line, options) => spawn("/bin/sh", ["-c", line], { stdio: "inherit", ...options });
  start("trap '' TERM; " + stay("stubborn"));
  start(stay("own-session"), { detached: true });
  start(\`sh -c '\${stay("orphan")}' &\`, { detached: true });
  start("trap '' TERM; " + stay("unmarked"), { env: {} });
  process.on("SIGTERM", () => process.argv.includes("--stubborn") || process.exit());
`;

function familyFolder() {
  const cwd = mkdtempSync(join(root, "family-"));
  writeFileSync(join(cwd, "family.cjs"), family);
  const pids = () =>
    Promise.all(["stubborn", "own-session", "orphan", "unmarked"].map((name) => readPid(join(cwd, name))));
  return { cwd, pids };
}

test("reports the exit code and the end of stderr, and leaves no watchdog behind", async () => {
  const line = "head -c 9000 /dev/zero | tr '\\0' x >&2; echo ' the reason' >&2; exit 3";
  const { code, detail } = await supervise(line, [], { cwd: root, env, shell: true }).exited;
  expect([code, detail.slice(-12), detail.length <= 2000]).toEqual([3, "x the reason", true]);
  await until(() => !childrenOf(process.pid).some((command) => command.includes("SKEIN_WATCHDOG")));
});

test("reports a program that cannot start", async () => {
  const missing = supervise(join(root, "missing"), [], { cwd: root, env });
  expect(await missing.exited).toEqual({ code: null, detail: expect.stringContaining("ENOENT") });
  await missing.stop();
});

describe.concurrent("stop", () => {
  test("ends a child that ignores it with all its descendants, and nothing else", async ({ expect }) => {
    const { cwd, pids } = familyFolder();
    const { child, stop } = supervise(process.execPath, ["family.cjs", "--stubborn"], { cwd, env });
    const neighbour = supervise("cat", [], { cwd, env });
    const all = [child.pid, ...(await pids())];
    await Promise.all([stop(), stop()]);
    expect(all.filter(isAlive)).toEqual([]);
    expect(isAlive(neighbour.child.pid)).toBe(true);
    await neighbour.stop();
  });

  test("ends what a child that has died left behind", async ({ expect }) => {
    const { cwd, pids } = familyFolder();
    const { child, exited, stop } = supervise(process.execPath, ["family.cjs"], { cwd, env });
    const all = await pids();
    child.kill("SIGKILL");
    await exited;
    expect(all.filter(isAlive)).toEqual(all);
    await stop();
    expect(all.filter(isAlive)).toEqual([]);
  });

  test("spares a stranger's process that was handed a copy of the environment", async ({ expect }) => {
    const { child, stop } = supervise("env | grep SKEIN_FAMILY; cat", [], { cwd: root, env, shell: true });
    const marker = String(await once(child.stdout, "data")).trim();
    const editor = spawn("/bin/sh", ["-c", `${marker} sh -c 'echo $$; exec cat'; true`], { env, detached: true });
    const window = Number(String(await once(editor.stdout, "data")));
    await stop();
    expect([editor.pid, window].map(isAlive)).toEqual([true, true]);
    editor.stdin.end();
  });
});

describe.concurrent("when the engine is killed, nothing that it started keeps running", () => {
  const source = join(import.meta.dirname, "supervise.ts");

  async function bundled() {
    const outDir = join(root, "bundle");
    const rollupOptions = { output: { entryFileNames: "supervise.mjs" } };
    await build({ configFile: false, logLevel: "silent", build: { ssr: source, outDir, minify: true, rollupOptions } });
    return join(outDir, "supervise.mjs");
  }

  test.for([
    ["from source under Node", async () => source, () => process.execPath],
    ["from a bundle under Electron", bundled, ensureElectron],
  ])("%s", async ([, module, runtime], { expect }) => {
    const { cwd, pids } = familyFolder();
    const code = `
      const { supervise } = await import(${JSON.stringify(await module())});
      const options = { cwd: ".", env: { ...process.env } };
      console.log(supervise(process.execPath, ["family.cjs", "--stubborn"], options).child.pid + "");`;
    const options = { cwd, env: { ...env, ELECTRON_RUN_AS_NODE: "1" }, detached: true };
    const engine = spawn(runtime(), ["--input-type=module", "-e", code], options);
    const all = [Number(String(await once(engine.stdout, "data"))), ...(await pids())];
    expect(all.filter(isAlive)).toEqual(all);
    process.kill(-engine.pid, "SIGKILL");
    await until(() => !all.some(isAlive));
  });
});
