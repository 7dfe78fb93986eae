import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { execa } from "execa";
import { expect, test } from "./support/command-test.ts";
import { cliPath } from "./support/command.ts";
import type { Home } from "./support/home.ts";
import { say, wait, write } from "./support/script.ts";
import { builtApp, display, sandboxArgs } from "./support/window.ts";

test.skip(process.platform !== "linux", "These faults are made with Linux's tools.");

/** Root may write anywhere, so it becomes an ordinary user who owns the same files. */
const asUser = process.getuid?.() === 0 ? ["unshare", "--map-user=1000", "--map-group=1000"] : [];

/** Both the command and the window must refuse to start, with this message. */
async function expectRefusal(home: Home, message: RegExp, prefix: string[] = []) {
  const run = ([file, ...args]: string[]) =>
    execa(file, args, { env: { ...home.env, ...display }, extendEnv: false, reject: false });
  const command = await run([...prefix, process.execPath, cliPath, "list"]);
  expect(command).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(message) });
  // The system's own error box would wait for a click.
  const box = join(home.root, "box.cjs");
  writeFileSync(box, 'require("electron").dialog.showErrorBox = (title, text) => console.log(`${title}: ${text}`);');
  const [electron, app] = builtApp();
  const window = await run([...prefix, electron, "-r", box, app, ...sandboxArgs]);
  expect(window).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(message) });
}

test("a damaged or newer database is named, and never written over", async ({ home }) => {
  mkdirSync(home.env.SKEIN_HOME);
  const path = join(home.env.SKEIN_HOME, "skein.db");
  new Sqlite(path).exec("CREATE TABLE future (a); PRAGMA user_version = 999").close();
  const newer = readFileSync(path);
  await expectRefusal(home, /a newer Skein wrote it/);
  expect(readFileSync(path).equals(newer)).toBe(true);

  const damaged = newer.fill("?", 0, 200);
  writeFileSync(path, damaged);
  await expectRefusal(home, /skein\.db is damaged, and was left as it is/);
  expect(readFileSync(path).equals(damaged)).toBe(true);
});

test("a read-only data folder is named, and stays as it is", async ({ home }) => {
  mkdirSync(home.env.SKEIN_HOME, { mode: 0o500 });
  await expectRefusal(home, /cannot be written to\. Make it writable/, asUser);
  expect(readdirSync(home.env.SKEIN_HOME)).toEqual([]);
  chmodSync(home.env.SKEIN_HOME, 0o700);
});

test("a disk that fills during a turn is named, and the turn is saved once there is room", async ({
  cli,
  home,
  model,
  skein,
}) => {
  const data = home.env.SKEIN_HOME;
  mkdirSync(data);
  test.skip(spawnSync("mount", ["-t", "tmpfs", "-o", "size=24m", "tmpfs", data]).status !== 0, "It needs to mount.");
  const filler = join(data, "filler");
  const fill = () => expect(() => writeFileSync(filler, Buffer.alloc(24 * 2 ** 20), { flag: "a" })).toThrow(/ENOSPC/);
  try {
    const gate = Promise.withResolvers();
    const answer = "A long answer. ".repeat(20_000);
    model.on("Fill up", [write("kept", "Work\n")], [say("Before"), wait(gate.promise), say(answer)]);
    const run = cli("run", "Fill up", "--agent", "claude");
    await skein.launch();
    await skein.threadRow("Fill up").click();
    await expect(skein.timeline).toContainText("Before");
    fill();
    gate.resolve(null);
    expect((await run).stderr).toMatch(/not saved yet.*is full/);
    await expect(skein.timeline).toContainText(/not saved yet.*is full/);
    const [{ id, cwd, status }] = await cli.json("list");
    expect([status, (await cli.json("show", id)).turns[0].status]).toEqual(["idle", "completed"]);
    expect(await cli("run", answer.slice(0, 100_000), "--thread", id)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(/is full\. Free some space/),
    });

    rmSync(filler);
    await expect(skein.timeline).not.toContainText("not saved yet");
    await skein.quit();
    await cli("quit");
    fill();
    await expectRefusal(home, /is full\. Free some space/);
    rmSync(filler);
    const [turn] = (await cli.json("show", id)).turns;
    expect([turn.status, turn.text.endsWith(answer), readFileSync(join(cwd, "kept"), "utf8")]).toEqual([
      "completed",
      true,
      "Work\n",
    ]);
    expect(await cli.json("run", "Go on", "--thread", id)).toMatchObject({ status: "completed" });
  } finally {
    await cli("quit");
    execFileSync("umount", ["--lazy", data]);
  }
});

test("with no network at all, the window opens and work can be read and restored @slow", async ({
  cli,
  home,
  model,
}) => {
  test.skip(spawnSync("unshare", ["-n", "true"]).status !== 0, "It needs a network namespace.");
  const { thread, cwd } = await cli.json("run", model.on("Write notes", [write("notes", "N\n")]), "--agent", "claude");
  await cli("quit");
  // Playwright reaches an app over TCP, so this one reports on its page itself.
  const probe = join(home.root, "probe.cjs");
  const report = `require("electron").app.on("web-contents-created", (_, page) =>
    setInterval(() => page.executeJavaScript("document.body.innerText").then(console.log), 200));`;
  writeFileSync(probe, report);
  const [electron, app] = builtApp();
  const options = { env: { ...home.env, ...display }, extendEnv: false, reject: false };
  const window = execa("unshare", ["-n", electron, "-r", probe, app, ...sandboxArgs], options);
  let shown = "";
  window.stdout.on("data", (text) => (shown += text));
  await expect.poll(() => shown).toContain("Write notes");
  expect((await cli.json("doctor")).engine.pid).toBe(window.pid);
  expect((await cli("diff", thread)).stdout).toContain("+N");
  await cli.json("restore", thread, "--turn", "0");
  expect(readdirSync(cwd)).not.toContain("notes");
  await Promise.all([cli("quit"), window]);
});
