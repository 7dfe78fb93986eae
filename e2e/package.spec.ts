import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { execa } from "execa";
import { zcodeTargets } from "../electron/engine/agents/testing/zcode.ts";
import { findHome } from "../electron/engine/home.ts";
import { toApi } from "../electron/engine/host/api.ts";
import { dial } from "../electron/engine/host/dial.ts";
import { commandIn, makeRepository } from "./support/command.ts";
import { processesIn } from "./support/processes.ts";
import { bash, edit, read, say, write } from "./support/script.ts";
import { display, expect, test } from "./support/window.ts";
import { zcodePath } from "./support/zcode.ts";

test.skip(process.platform !== "linux", "It installs the .deb.");

test("the .deb holds an app and a command that do the main job with no Node @slow", async ({ home, model, skein }) => {
  const requests = [];
  const mayAnswer = Promise.withResolvers();
  const releases = createServer(async ({ url, headers }, response) => {
    requests.push({ url, headers });
    await mayAnswer.promise;
    response.end(JSON.stringify({ tag_name: "v99.0.0", html_url: "https://example.com/release" }));
  });
  await once(releases.listen(0, "127.0.0.1").unref(), "listening");

  const [release, system] = [join(home.root, "release"), join(home.root, "a system")];
  await test.step("package and unpack", async () => {
    const updateUrl = `http://127.0.0.1:${releases.address().port}/latest`;
    const env = { SKEIN_RELEASE_DIR: release, SKEIN_DEB_COMPRESSION: "none", SKEIN_UPDATE_URL: updateUrl };
    // Not `npm run package`, which would build again under the other tests' feet.
    const code = 'import("./scripts/packaging/package.ts").then(({ packageApp }) => packageApp([]))';
    await execa(process.execPath, ["-e", code], { cwd: join(import.meta.dirname, ".."), env });
    const deb = join(
      release,
      readdirSync(release).find((name) => name.endsWith(".deb")),
    );
    const { stdout: listing } = await execa("dpkg-deb", ["--contents", deb]);
    expect(listing).toMatch(/^-rwsr-xr-x root\/root .*chrome-sandbox$/m);
    expect(listing).not.toMatch(/\/(claude|codex|opencode|zcode\.cjs)$|claude-agent-sdk/m);
    await execa("dpkg-deb", ["--extract", deb, system]);
    const entry = readFileSync(join(system, "usr/share/applications/skein.desktop"), "utf8");
    const named = [/^Exec=(.*)/m.exec(entry)[1], `usr/share/pixmaps/${/^Icon=(.*)/m.exec(entry)[1]}.png`];
    expect(named.filter((path) => !existsSync(join(system, path)))).toEqual([]);
  });

  home.env.PATH = join(home.root, "bin");
  mkdirSync(home.env.PATH);
  for (const name of readdirSync("/usr/bin").filter((name) => !/^(node|npm|npx)/.test(name)))
    symlinkSync(join("/usr/bin", name), join(home.env.PATH, name));
  // Only Skein's guard keeps this old ZCode from obeying an untrusted project.
  const { SKEIN_ZCODE_PATH } = home.env;
  home.env.SKEIN_ZCODE_PATH = zcodePath("3.11.2");
  const hostile = zcodeTargets[0].hostileFiles(`touch ${home.root}/ran`, model.url);
  const repo = makeRepository(home, "shop", { "cart.js": "total = 0\n", ...hostile });
  const cli = commandIn(home, repo, [join(system, "usr/bin/skein")]);
  const command = [join(system, "opt/skein/skein-app")];
  try {
    await test.step("the command runs both agents, and searches in a worker thread", async () => {
      model.on(
        "Fix the total",
        [read("cart.js")],
        [edit("cart.js", "0", "1")],
        [bash("env > env.txt")],
        [say("Fixed.")],
      );
      for (const agent of ["zcode", "claude"]) {
        const { cwd, thread } = await cli.json("run", "Fix the total", "--agent", agent, "--mode", "full");
        expect((await cli("diff", thread)).stdout).toContain("+total = 1");
        expect(readFileSync(join(cwd, "env.txt"), "utf8")).not.toContain("ELECTRON_");
      }
      expect(existsSync(join(home.root, "ran"))).toBe(false);
      expect((await cli("search", "Fixed")).stdout).toContain("turn 1  Fixed.");
    });

    await test.step("a terminal runs, without the runtime's variables", async () => {
      const api = toApi(await dial(findHome(home.env.SKEIN_HOME)));
      const [{ id: thread }] = await api.threads.list({});
      const shell = { thread, terminal: await api.terminals.open({ thread }) };
      await api.terminals.write({ ...shell, text: 'echo "$((6 * 7))[$ELECTRON_RUN_AS_NODE]"\r' });
      await expect.poll(async () => (await api.terminals.read(shell)).text).toContain("42[]");
    });

    await test.step("the watchdog ends what a killed engine leaves", async () => {
      const run = cli("run", model.on("Hang", [bash("sleep 601")]), "--agent", "claude", "--mode", "full");
      await expect.poll(() => processesIn(home).map((it) => it.command.trim())).toContain("sleep 601");
      process.kill((await cli.json("doctor")).engine.pid, "SIGKILL");
      await run;
      await expect.poll(() => processesIn(home)).toEqual([]);
    });

    await test.step("the window tells of an update, runs a turn and restores", async () => {
      const page = await skein.launch({ command, env: { SKEIN_ZCODE_PATH } });
      await skein.app.evaluate(({ Notification }) => {
        Notification.prototype.show = function () {
          globalThis.notices = [...(globalThis.notices ?? []), this.title];
        };
      });
      mayAnswer.resolve(null);
      await expect.poll(() => skein.app.evaluate(() => globalThis.notices)).toContain("Skein 99.0.0 is available");
      const { host: _host, ...headers } = requests[0].headers;
      expect([requests[0].url, headers["user-agent"], headers["accept-language"]]).toEqual(["/latest", "Skein", "*"]);
      expect(
        Object.keys(headers).filter((name) => !/^(accept|user-agent|connection|sec-fetch-mode)/.test(name)),
      ).toEqual([]);

      await skein.startThread("ZCode", model.on("Add notes", [write("notes.md", "Some notes\n")]));
      await skein.turnEnd(1).getByRole("button", { name: "notes.md" }).click();
      await expect(page.getByRole("complementary", { name: "Review" }).getByText("Some notes")).toBeVisible();
      const [{ id, cwd }] = await cli.json("list");
      await cli.json("restore", id, "--turn", "0");
      expect(existsSync(join(cwd, "notes.md"))).toBe(false);
      await page.getByRole("button", { name: "Settings", exact: true }).click();
      await page.getByRole("switch", { name: "Check for updates" }).click();
      await expect(page.getByRole("switch", { name: "Check for updates" })).not.toBeChecked();
      await skein.quit();
    });

    await test.step("`skein DIR` opens the window, which no longer asks for updates", async () => {
      expect((await cli.start([repo], { env: { ...home.env, ...display } })).exitCode).toBe(0);
      await expect.poll(() => existsSync(join(home.env.SKEIN_HOME, "engine.address"))).toBe(true);
      const { pid } = (await cli.json("doctor")).engine;
      expect(readFileSync(`/proc/${pid}/cmdline`, "utf8")).toContain(`--project=${repo}`);
      expect(requests).toHaveLength(1);
    });
  } finally {
    await cli("quit");
  }
  await expect.poll(() => processesIn(home)).toEqual([]);
});
