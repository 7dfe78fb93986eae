import { chmodSync, cpSync, existsSync, readdirSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./support/command-test.ts";
import { cliPath, commandIn, gitIn } from "./support/command.ts";
import { textAt, writeFiles } from "./support/home.ts";
import { processesIn } from "./support/processes.ts";
import { bash, say, wait, write } from "./support/script.ts";

test.skip(process.platform !== "linux", "It finds processes through /proc.");

const readEnginePid = (home) => Number(textAt(home.env.SKEIN_HOME, "engine.pid"));
const listHookProcesses = (home) => processesIn(home).filter(({ command }) => /pre-commit|sleep 600/.test(command));

test("a hook that hangs ends with Stop, Ctrl+C, quit and a killed engine, and never commits", async ({
  cli,
  home,
  model,
  repo,
}) => {
  const { thread, cwd } = await cli.json("run", model.on("Write it", [write("new.txt", "new\n")]), "--agent", "claude");
  const started = join(home.root, "started");
  // It ignores SIGTERM, and would let the commit go on afterwards.
  writeFiles(repo, { ".git/hooks/pre-commit": `#!/bin/sh\ntrap '' TERM\ntouch '${started}'\nsleep 600\n` });
  chmodSync(join(repo, ".git/hooks/pre-commit"), 0o755);
  const interruptions = {
    stop: () => cli("stop", thread),
    "Ctrl+C": (landing) => landing.kill("SIGINT"),
    quit: async () => expect((await cli("quit")).exitCode).toBe(0),
    SIGKILL: () => process.kill(readEnginePid(home), "SIGKILL"),
  };
  for (const [name, interrupt] of Object.entries(interruptions)) {
    await test.step(name, async () => {
      rmSync(started, { force: true });
      const landing = cli.start(["land", thread, "-m", "Never"]);
      await expect.poll(() => existsSync(started)).toBe(true);
      expect((await cli("list")).exitCode).toBe(0);
      await interrupt(landing);
      expect((await landing).exitCode).not.toBe(0);
      await cli("list");
      await expect.poll(() => listHookProcesses(home)).toEqual([]);
      await expect.poll(() => gitIn(home, cwd, "status", "--porcelain")).toBe("?? new.txt");
      expect(gitIn(home, repo, "log", "--branches", "--format=%s")).toBe("Start");
    });
  }
  rmSync(join(repo, ".git/hooks/pre-commit"));
  expect(await cli.json("land", thread, "-m", "Now")).toMatchObject({ kind: "landed" });
});

test("a suspended engine is named by its process id, before a call and during one", async ({ cli, home, model }) => {
  const running = cli.start(["run", model.on("Wait", [say("Waiting"), wait()]), "--agent", "claude"]);
  await expect.poll(() => model.lastRequest("Wait")).toBeTruthy();
  const pid = readEnginePid(home);
  process.kill(pid, "SIGSTOP");
  const results = await Promise.all([cli("list"), running]).finally(() => process.kill(pid, "SIGCONT"));
  for (const result of results)
    expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(`(process ${pid}) has not answered`) });
});

test("an agent's command can read, but cannot widen its mode, trust the project or approve", async ({
  cli,
  home,
  model,
}) => {
  const { thread } = await cli.json("run", "Hello", "--agent", "claude", "--mode", "full");
  const skein = `'${process.execPath}' '${cliPath}'`;
  const withoutMarkers = `env -i PATH=/usr/bin:/bin HOME="$HOME" SKEIN_HOME='${home.env.SKEIN_HOME}'`;
  const log = join(home.root, "log");
  const script = [
    `${withoutMarkers} ${skein} list`,
    `${skein} run Again --thread ${thread} --mode ask --trust`,
    `${withoutMarkers} ${skein} run Again --thread ${thread} --trust`,
    `${withoutMarkers} ${skein} run Another --mode full`,
    `${withoutMarkers} ${skein} quit`,
  ].join("; ");
  await cli.json("run", model.on("Try it", [bash(`(${script}) > '${log}' 2>&1`)]), "--thread", thread);
  expect(textAt(log)).toContain(thread);
  expect(textAt(log).match(/Refused: a command that an agent/g)).toHaveLength(4);
  expect(await cli.json("list")).toHaveLength(1);
  expect((await cli("show", thread)).stdout).not.toMatch(/was trusted|mode was changed/);

  await cli.json("run", "By hand", "--thread", thread, "--mode", "ask", "--trust");
  const { stdout } = await cli("show", thread);
  expect(stdout).toContain("The mode was changed from full to ask with the skein command.");
  expect(stdout).toContain("The project was trusted with the skein command.");
});

test("an engine whose files were replaced serves its running turn, and restarts once it is idle", async ({
  home,
  model,
  repo,
}) => {
  const [checkout, install] = [join(cliPath, "../../.."), join(home.root, "install")];
  for (const name of ["out/main", "package.json"])
    cpSync(join(checkout, name), join(install, name), { recursive: true });
  symlinkSync(join(checkout, "node_modules"), join(install, "node_modules"));
  const cli = commandIn(home, repo, [process.execPath, join(install, "out/main/cli.js")]);
  const release = Promise.withResolvers();
  const running = cli.start(["run", model.on("Wait", [wait(release.promise), say("Done")]), "--agent", "claude"]);
  await expect.poll(() => model.lastRequest("Wait")).toBeTruthy();
  const pid = readEnginePid(home);
  for (const file of readdirSync(join(install, "out/main"), { recursive: true }))
    utimesSync(join(install, "out/main", file), 1, 1);

  expect(await cli.json("list")).toMatchObject([{ status: "running" }]);
  expect(readEnginePid(home)).toBe(pid);
  release.resolve();
  expect((await running).exitCode).toBe(0);
  await expect.poll(async () => (await cli.json("list"), readEnginePid(home))).not.toBe(pid);
  await cli("quit");
});

test("a command that was suspended during noisy output prints the whole answer once", async ({ cli, model }) => {
  const [resume, sent] = [Promise.withResolvers(), Promise.withResolvers()];
  const text = Array.from({ length: 200_000 }, (_, index) => `w${index}`).join(" ");
  const steps = [say("First. "), wait(resume.promise), say(text, { chunks: 1500 }), bash("true")];
  const prompt = model.on("Be noisy", steps, () => (sent.resolve(), [say("Last.")]));
  const running = cli.start(["run", prompt, "--agent", "claude", "--mode", "full"]);
  await expect.poll(() => model.lastRequest("Be noisy")).toBeTruthy();
  process.kill(running.pid, "SIGSTOP");
  resume.resolve();
  await sent.promise;
  process.kill(running.pid, "SIGCONT");
  const { exitCode, stdout } = await running;
  expect([exitCode, stdout.replaceAll("\n", "") === `First. ${text}Last.`]).toEqual([0, true]);
});
