import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { spawn as spawnTerminal } from "@lydell/node-pty";
import { expect, test } from "./support/command-test.ts";
import { cliPath, gitIn, makeRepository } from "./support/command.ts";
import { textAt, writeFiles } from "./support/home.ts";
import { bash, edit, fail, read, say, think, wait, write } from "./support/script.ts";

test("the main job, with both agents at once", async ({ cli, model, repo }) => {
  // Neither answer ends until both agents have asked, which proves that they run side by side.
  const both = Promise.withResolvers();
  let asked = 0;
  model.on(
    "Fix the total",
    () => {
      if (++asked === 2) both.resolve(null);
      return [think("Look first."), say("Reading."), wait(both.promise), read("cart.js")];
    },
    [edit("cart.js", "0", "1")],
    [bash("rm cart.js")],
    [say("Fixed.")],
  );
  model.on("Add notes", [write("notes.md", "Notes\n")]);
  model.on("Take forever", [say("Starting", { chunks: 1 }), wait()]);

  const runs = await Promise.all(
    ["zcode", "claude"].map((agent) => cli("run", "Fix the total", "--agent", agent, "--json")),
  );
  for (const { stdout, stderr, exitCode } of runs) {
    const events = stdout
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
    const { thread, cwd, ...result } = events.at(-1);
    expect([exitCode, textAt(cwd, "cart.js")]).toEqual([0, "export const total = 1;\n"]);
    expect(result).toMatchObject({ type: "result", turn: 1, status: "completed", text: "Reading.\n\nFixed." });
    expect(result.files).toEqual([{ path: "cart.js", status: "modified" }]);
    expect(stderr).toContain("Refused, since there is no terminal to ask on: Run rm cart.js");
    const rows = new Map(
      events.flatMap((e) =>
        e.item || e.type === "delta" ? [[e.item?.id ?? e.id, e.item?.call?.kind ?? e.item?.kind ?? e.kind]] : [],
      ),
    );
    expect([...rows.values()].filter((kind) => kind !== "request")).toEqual([
      "reasoning",
      "text",
      "read",
      "edit",
      "command",
      "text",
    ]);

    await cli.json("run", "Add notes", "--thread", thread.slice(0, 5));
    expect((await cli("diff", thread, "--turn", "2")).stdout).toMatch(/^diff --git a\/notes.md[^]*\+Notes\n$/);
    const stopped = cli("run", "Take forever", "--thread", thread, "--json");
    await expect.poll(async () => (await cli.json("show", thread)).turns[2]?.text).toBe("Starting");
    await cli.json("stop", thread);
    expect((await stopped).exitCode).toBe(130);

    await cli.json("restore", thread, "--turn", "1");
    expect(existsSync(join(cwd, "notes.md"))).toBe(false);
    await cli("quit");
    expect(await cli.json("run", "What happened?", "--thread", thread)).toMatchObject({ turn: 2, files: [] });
    expect(model.lastRequest().text).toContain("Fix the total");
    expect(model.lastRequest().text).not.toMatch(/Add notes|Take forever/);

    await cli.json("restore", thread, "--undo");
    expect((await cli.json("show", thread)).turns.map(({ status }) => status)).toEqual([
      "completed",
      "completed",
      "interrupted",
    ]);
    expect((await cli("show", thread)).stdout).toContain("## Turn 2\n\n> Add notes");
    await cli.json("revert", thread, "--turn", "1");
    expect([textAt(cwd, "cart.js"), textAt(cwd, "notes.md")]).toEqual([textAt(repo, "cart.js"), "Notes\n"]);
    expect(await cli.json("archive", thread)).toMatchObject({ status: "archived" });
    expect(await cli.json("unarchive", thread)).toMatchObject({ status: "idle" });
  }
  const threads = await cli.json("list", "--repo", repo);
  expect(Object.keys(threads[0])).toEqual(["id", "title", "agent", "status", "cwd", "branch", "lastOutcome"]);
  expect(new Set(threads.flatMap(({ cwd, branch }) => [cwd, branch])).size).toBe(4);
  expect(textAt(repo, "cart.js")).toBe("export const total = 0;\n");
});

test("a diff applies byte for byte, and nothing else that is printed holds an escape code", async ({
  cli,
  model,
  home,
  repo,
}) => {
  const command = String.raw`printf '\0\1\377' > blob; printf 'caf\351\r\n\033[31m' > '-é "q"'; mv cart.js moved.js; chmod +x moved.js`;
  model.on("Odd files", [bash(command)], [say("\u001b]0;title\u0007\u001b[2JPlain \u009b1m")]);
  const run = await cli.start(["run", "-", "--agent", "claude", "--mode", "full"], { input: "\uFEFFOdd files\r\n" });
  const [{ id, cwd, title }] = await cli.json("list");
  expect([title, run.stdout]).toEqual(["Odd files", expect.stringContaining("Plain")]);
  for (const { stdout } of [run, await cli("show", id), await cli("show", id, "--json")])
    expect(stdout).not.toMatch(/[^\P{Cc}\n]/u);

  writeFileSync(join(home.root, "patch"), (await cli.start(["diff", id], { encoding: "buffer" })).stdout);
  gitIn(home, repo, "apply", "--whitespace=nowarn", join(home.root, "patch"));
  for (const name of ["blob", '-é "q"', "moved.js"]) {
    expect([readFileSync(join(repo, name)), statSync(join(repo, name)).mode]).toEqual([
      readFileSync(join(cwd, name)),
      statSync(join(cwd, name)).mode,
    ]);
  }
});

test("--in-place works in the checkout, and --trust lets the set-up script run", async ({ cli, model, home }) => {
  const repo = makeRepository(home, "scripted", { "skein.json": '{"setup": "echo ready on $SKEIN_PORT"}' });
  const run = (...args) =>
    cli("run", model.on("Write it", [write("it", "")]), "--agent", "claude", "--repo", repo, ...args);
  expect((await run()).stderr).toContain("not trusted");
  expect((await run("--trust")).stderr).toMatch(/ready on \d+/);
  expect(existsSync(join(repo, "it"))).toBe(false);
  await run("--in-place");
  expect([existsSync(join(repo, "it")), (await cli.json("list"))[0]]).toMatchObject([
    true,
    { cwd: repo, branch: "main" },
  ]);
});

test("each kind of mistake gets its exit code and its cause", async ({ cli, model, home }) => {
  mkdirSync(join(home.root, "plain"));
  home.env.SKEIN_ZCODE_PATH = join(home.root, "nowhere/zcode.cjs");
  const cases: [string[], number, RegExp][] = [
    [["lsit"], 2, /neither a command nor a folder/],
    [["run"], 2, /missing required argument/],
    [["run", "x", "--mode", "yolo"], 2, /Allowed choices/],
    [["restore", "abc"], 2, /--turn/],
    [["diff", "abc", "--turn", "two"], 2, /turn's number/],
    [["show", "abc"], 1, /no thread "abc"/],
    [["run", "x", "--repo", join(home.root, "plain")], 1, /not in a git repository/],
    [["run", "x", "--agent", "zcode"], 1, /nowhere/],
    [["run", "x", "--agent", "claude", "--agent", "zcode"], 1, /nowhere/],
  ];
  for (const [args, exitCode, cause] of cases) {
    expect(await cli(...args), args.join(" ")).toMatchObject({
      exitCode,
      stdout: "",
      stderr: expect.stringMatching(cause),
    });
  }
  expect(await cli.json("list")).toEqual([]);
  const { engine, git, agents } = await cli.json("doctor");
  expect([engine.pid, git]).toEqual([expect.any(Number), expect.stringMatching(/^\d+\.\d+/)]);
  expect(agents.slice(0, 2)).toMatchObject([
    { id: "zcode", ready: false, version: null, problem: expect.any(String) },
    { id: "claude", ready: true, problem: null },
  ]);
  expect(statSync(home.env.SKEIN_HOME).mode & 0o777).toBe(0o700);

  const failed = await cli("run", model.on("Doomed", [fail(401, "Key revoked")]), "--json");
  expect(failed.exitCode).toBe(1);
  const result = JSON.parse(failed.stdout.trimEnd().split("\n").at(-1));
  expect(result).toMatchObject({ status: "failed", error: expect.stringContaining("401") });
  expect((await cli.json("show", result.thread)).turns[0].prompt).toBe("Doomed");
  expect(await cli("restore", result.thread, "--turn", "7")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("no turn 7"),
  });
  // The agent produced nothing, so the prompt itself is sent again.
  model.on("Doomed", [say("Recovered.")], [say("Recovered.")]);
  expect(await cli.json("continue", result.thread)).toMatchObject({ turn: 2, status: "completed", text: "Recovered." });
});

test("on a terminal, approvals are asked and Ctrl+C stops the turn", async ({ cli, model, home, repo }) => {
  model.on("Ask me", [write("note", "Shown line\n")], [bash("touch denied")], [say("Waiting now"), wait()]);
  const args = [cliPath, "run", "Ask me", "--agent", "claude", "--mode", "ask"];
  const terminal = spawnTerminal(process.execPath, args, { cwd: repo, env: home.env });
  let screen = "";
  terminal.onData((text) => (screen += text));
  const exited = new Promise((resolve) => terminal.onExit(resolve));
  for (const [shown, typed] of [
    [/\+Shown line[^]*why not: $/, "y\r"],
    [/touch denied[^]*why not: $/, "not today\r"],
    [/Waiting now/, "\x03"],
  ]) {
    await expect.poll(() => screen).toMatch(shown);
    terminal.write(typed);
  }
  expect(await exited).toMatchObject({ exitCode: 130 });
  expect(model.lastRequest().text).toContain("not today");
  const [{ id }] = await cli.json("list");
  expect((await cli.json("show", id)).turns).toMatchObject([{ status: "interrupted", files: [{ path: "note" }] }]);
});

test("the command and the window share one engine, whichever came first", async ({ cli, skein, model }) => {
  const gate = Promise.withResolvers();
  const run = cli("run", model.on("From the command", [say("Live text"), wait(gate.promise)]), "--agent", "claude");
  await expect.poll(() => model.lastRequest("From the command")).toBeDefined();
  await skein.launch();
  await skein.threadRow("From the command").click();
  await expect(skein.timeline).toContainText("Live text");
  gate.resolve(null);
  expect((await run).exitCode).toBe(0);
  await expect(skein.turnEnd(1)).toBeVisible();

  // The window takes over from an engine that dies.
  process.kill((await cli.json("doctor")).engine.pid, "SIGKILL");
  await skein.page.waitForEvent("load");
  await skein.threadRow("From the command").click();
  expect((await cli.json("doctor")).engine.pid).toBe(skein.app.process().pid);
  await cli.json("run", "A second one", "--agent", "claude");
  await expect(skein.threadRow("A second one")).toBeVisible();
  await Promise.all([skein.app.waitForEvent("close"), cli("quit")]);
  skein.app = undefined;
});

test("an engine killed during a turn leaves it interrupted, with its text and a checkpoint @slow", async ({
  cli,
  model,
}) => {
  model.on("Get cut off", [write("half", "done\n")], [say("So far so good"), wait()]);
  const run = cli("run", "Get cut off", "--agent", "claude");
  await expect.poll(() => model.lastRequest("Get cut off")).toBeDefined();
  const [{ id }] = await cli.json("list");
  await expect.poll(async () => (await cli.json("show", id)).turns[0].text).toBe("So far so good");
  process.kill((await cli.json("doctor")).engine.pid, "SIGKILL");
  expect(await run).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("The engine stopped") });

  const turn = { status: "interrupted", text: "So far so good", files: [{ path: "half", status: "added" }] };
  expect(await cli.json("show", id)).toMatchObject({ status: "idle", turns: [turn] });
  await cli.json("run", "Carry on", "--thread", id);
  expect(model.lastRequest().text).toContain("Get cut off");
});

test("an engine killed halfway through a restore leaves it whole or undone @slow", async ({ cli }) => {
  const { thread, cwd } = await cli.json("run", "Nothing", "--agent", "claude");
  const names = Array.from({ length: 3000 }, (_, index) => `file-${index}`);
  writeFiles(cwd, Object.fromEntries(names.map((name) => [name, "old"])));
  await cli.json("run", "Second", "--thread", thread);
  writeFiles(cwd, Object.fromEntries(names.map((name) => [name, "new"])));
  await cli.json("run", "Third", "--thread", thread);
  const { pid } = (await cli.json("doctor")).engine;

  const restore = cli("restore", thread, "--turn", "2");
  const isOld = (name: string) => existsSync(join(cwd, name)) && textAt(cwd, name) === "old";
  while (!isOld("file-0") && !isOld("file-999")) await new Promise(setImmediate);
  process.kill(pid, "SIGKILL");
  await restore;

  const { turns } = await cli.json("show", thread);
  expect(new Set(names.map((name) => textAt(cwd, name)))).toEqual(new Set([turns.length === 3 ? "new" : "old"]));
  expect(readdirSync(cwd)).toHaveLength(names.length + 2);
});
