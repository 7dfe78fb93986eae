import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { cliPath, commandIn, makeRepository } from "./support/command.ts";
import { writeFiles } from "./support/home.ts";
import { processesIn } from "./support/processes.ts";
import { write } from "./support/script.ts";
import { builtApp, display, expect, test } from "./support/window.ts";

const checkout = join(import.meta.dirname, "..");
const npm = (cwd: string, ...args: string[]) => execa(process.execPath, [process.env.npm_execpath, ...args], { cwd });

test("on too old a Node, the command says so", async () => {
  const pretend = 'data:text/javascript,Object.defineProperty(process.versions, "node", { value: "24.9.0" })';
  expect(await execa(process.execPath, ["--import", pretend, cliPath, "list"], { reject: false })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("needs Node 26 or newer, and this is 24.9.0"),
  });
});

test("on Electron's own Node, as in a package, the command runs", async ({ home }) => {
  const env = { ...home.env, ELECTRON_RUN_AS_NODE: "1" };
  const { stdout } = await execa(builtApp()[0], [cliPath, "--help"], { env, extendEnv: false });
  expect(stdout).toContain("Usage: skein");
});

const sources = {
  async "a tarball"(folder: string) {
    await npm(checkout, "pack", "--pack-destination", folder);
    return join(
      folder,
      readdirSync(folder).find((name) => name.endsWith(".tgz")),
    );
  },
  async "a git URL"() {
    const { stdout: commit } = await execa("git", ["rev-parse", "HEAD"], { cwd: checkout });
    return `git+${pathToFileURL(checkout)}#${commit}`;
  },
};

for (const [name, source] of Object.entries(sources)) {
  test(`npm installs a working command from ${name} @slow`, async ({ home, model }) => {
    test.setTimeout(900_000);
    const folder = join(home.root, "installed");
    writeFiles(folder, { "package.json": "{}" });
    await npm(folder, "install", await source(home.root));
    expect(readdirSync(join(folder, "node_modules"))).not.toContain("@anthropic-ai");

    home.env.PATH = `${dirname(process.execPath)}:${home.env.PATH}`;
    const repo = makeRepository(home, "shop", { "a.txt": "a\n" });
    const cli = commandIn(home, repo, [join(folder, "node_modules/.bin/skein")]);
    try {
      const { thread } = await cli.json("run", model.on("Add notes", [write("notes", "N\n")]), "--agent", "claude");
      expect((await cli("diff", thread)).stdout).toContain("+N");
      expect((await cli("search", "notes")).stdout).toContain("turn 1");
      await cli("quit");

      const mirror = createServer((_, response) => response.writeHead(404).end());
      await once(mirror.listen(0, "127.0.0.1").unref(), "listening");
      const env = { ...home.env, ...display, ELECTRON_MIRROR: `http://127.0.0.1:${mirror.address().port}/` };
      expect(await cli.start([repo], { env })).toMatchObject({
        exitCode: 1,
        stderr: expect.stringContaining("The window needs Electron, which could not be downloaded"),
      });
      await cli.start([repo], { env: { ...env, ELECTRON_OVERRIDE_DIST_PATH: dirname(builtApp()[0]) } });
      await expect.poll(() => existsSync(join(home.env.SKEIN_HOME, "engine.address"))).toBe(true);
      const { pid } = (await cli.json("doctor")).engine;
      expect(readFileSync(`/proc/${pid}/cmdline`, "utf8")).toContain(`--project=${repo}`);
    } finally {
      await cli("quit");
    }
    await expect.poll(() => processesIn(home)).toEqual([]);
  });
}
