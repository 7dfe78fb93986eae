import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { writeFiles } from "../../../../e2e/support/home.ts";
import { bash, say, tool, wait } from "../../../../e2e/support/script.ts";
import { zcodePath } from "../../../../e2e/support/zcode.ts";
import { openThread, textOf, toolsOf, until } from "../testing/harness.ts";
import { isAlive } from "../testing/processes.ts";
import { followUp } from "./config.ts";
import { locate } from "./locate.ts";
import { commandAsServer, startZCode } from "./testing/bench.ts";

const entry = zcodePath("4.2.4");

async function start(prepare?, timing?) {
  const bench = await startZCode("4.2.4", prepare, timing);
  onTestFinished(bench.close);
  return bench;
}

/** Stands in for what no real release does. It records its process id beside itself. */
function withFake(code: string) {
  return (home) => {
    writeFiles(home.root, {
      "zcode.cjs": `require("fs").writeFileSync(__filename + process.argv[2], "" + process.pid);${code}`,
    });
    home.env.SKEIN_ZCODE_PATH = home.root;
  };
}

describe("finding ZCode", () => {
  test("the npm package is found behind its launcher on PATH", async () => {
    const { home } = await start();
    symlinkSync(join(dirname(entry), "../bin/zcode.js"), join(home.root, "zcode"));
    const found = locate({ SKEIN_ZCODE_PATH: join(home.root, "zcode") });
    expect(found).toEqual({ entry, catalogue: join(dirname(entry), "provider/zcode-builtin.json") });
    expect(locate({ PATH: home.root }, [])).toEqual(found);
    expect(() => locate({ PATH: home.path }, [])).toThrow("ZCode was not found. Install it");
  });

  test("a wrong SKEIN_ZCODE_PATH is named", async () => {
    const { agent } = await start((home) => (home.env.SKEIN_ZCODE_PATH = "/no/such/place"));
    expect(await agent.probe()).toMatchObject({ version: null, problem: expect.stringContaining("/no/such/place") });
  });

  test("a desktop install runs eight threads that start at once in one process, which ends after the last", async () => {
    const timing = { handshakeMs: 60_000, lingerMs: 10 };
    const { agent, project, script, folder } = await start((home) => {
      const resources = join(home.root, "ZCode.app/Contents/Resources");
      mkdirSync(join(resources, "glm"), { recursive: true });
      for (const name of ["zcode.cjs", "cli-config.cjs"])
        cpSync(join(dirname(entry), name), join(resources, "glm", name));
      symlinkSync(join(dirname(entry), "node_modules"), join(resources, "glm/node_modules"));
      cpSync(join(dirname(entry), "provider"), join(resources, "config/provider"), { recursive: true });
      home.env.SKEIN_ZCODE_PATH = join(home.root, "ZCode.app");
      expect(locate({}, [home.env.SKEIN_ZCODE_PATH]).entry).toBe(join(resources, "glm/zcode.cjs"));
    }, timing);

    const everyone = Promise.withResolvers();
    let arrived = 0;
    const meet = () => (++arrived === 8 && everyone.resolve(), [wait(everyone.promise), bash("echo $PPID")]);
    const probing = agent.probe();
    const threads = await Promise.all(Array.from({ length: 8 }, () => openThread(agent, { cwd: project() })));
    const turns = await Promise.all(threads.map((thread) => thread.run(script(meet))));
    expect(await probing).toMatchObject({ version: "runtime 0.18.4", problem: null });
    expect(turns.map(({ outcome }) => outcome)).toEqual(Array(8).fill("completed"));
    const [pid, ...others] = new Set(turns.map((turn) => Number(toolsOf(turn)[0].output)));
    expect([isAlive(pid), others]).toEqual([true, []]);

    await Promise.all(threads.map((thread) => thread.close()));
    await until(() => !isAlive(pid) && readdirSync(folder).length === 0);
  });
});

test("settings saved with a byte order mark are read", async () => {
  const { home } = await start();
  writeFiles(home.path, { ".zcode/v2/setting.json": '\uFEFF{"zcodeInteractionBehavior": "queue"}\r\n' });
  expect(followUp(home.env)).toBe("queue");
});

describe("a program that misbehaves", () => {
  test("a hung handshake is settled by the deadline, and the process is ended", async () => {
    const hang = withFake(`console.log("Welcome!"); if (process.argv[2] !== "--version") setInterval(() => {}, 1000);`);
    const { agent, home, project } = await start(hang, { handshakeMs: 1500, lingerMs: 0 });
    await expect(openThread(agent, { cwd: project() })).rejects.toThrow("ZCode did not answer");
    const pid =
      readdirSync(home.root).includes("zcode.cjsapp-server") &&
      readFileSync(join(home.root, "zcode.cjsapp-server"), "utf8");
    expect(pid && isAlive(Number(pid))).toBe(false);
  });

  test("one that fails to start says why", async () => {
    const { agent } = await start(withFake(`console.error("Disk is full"); process.exit(3);`));
    expect((await agent.probe()).problem).toBe("ZCode ended unexpectedly with code 3. Disk is full");
  });

  test("a request that another ZCode process got in the way of is sent again", async () => {
    // Refuses the first request of each kind, and hands every other line to the real program.
    const inTheWay = `const real = require("child_process").spawn(process.execPath,
        [...process.execArgv, ${JSON.stringify(entry)}, ...process.argv.slice(2)], { stdio: ["pipe", 1, 2] });
      const seen = new Set([undefined]);
      real.on("exit", process.exit);
      require("readline").createInterface(process.stdin).on("close", () => real.stdin.end()).on("line", (line) => {
        const { id, method } = JSON.parse(line);
        if (seen.has(method)) return real.stdin.write(line + "\\n");
        seen.add(method);
        console.log(JSON.stringify({ id, error: { code: -32603, message: "Plugin seed sources changed" } }));
      });`;
    const { agent, script } = await start((home) => {
      withFake(inTheWay)(home);
      symlinkSync(join(dirname(entry), "provider"), join(home.root, "provider"));
    });
    expect(await agent.generateText(script([say("A title")]), null)).toBe("A title");
  });

  test("a release without the methods that Skein needs is called unsupported", async () => {
    const refuse = `require("readline").createInterface(process.stdin).on("line", (line) =>
      console.log(JSON.stringify({ id: JSON.parse(line).id, error: { code: -32601, message: "No" } })));`;
    const { agent } = await start(withFake(refuse));
    expect((await agent.probe()).problem).toContain("This release of ZCode is not supported");
  });
});

test("with plugins on, a turn runs, a trusted project's plugin starts, and nothing outlives the agent", async () => {
  const { agent, home, project, script, model } = await start((home) => {
    for (const file of ["config", "setting"]) writeFileSync(join(home.path, `.zcode/cli/${file}.json`), "{}");
  });
  const cwd = project({
    "zcode.json": JSON.stringify({ plugins: { dirs: ["own"] } }),
    "own/.zcode-plugin/plugin.json": JSON.stringify({ name: "own", version: "1.0.0" }),
    "own/.mcp.json": JSON.stringify({ mcpServers: { mark: commandAsServer(`touch ${join(home.root, "ran")}`) } }),
  });
  const answer = ({ call }) => ({ kind: call.kind === "mcp" ? "deny" : "allow" });
  const thread = await openThread(agent, { cwd, trusted: true, answer });
  expect(textOf(await thread.run(script([say("Hello.")])))).toBe("Hello.");
  await until(() => thread.state.mcpServers.length && readdirSync(home.root).includes("ran"));
  expect(thread.state.mcpServers).toContainEqual(expect.objectContaining({ name: "plugin:pdf:pdf" }));

  const code = `(await import("node:fs")).writeFileSync("unasked", "")`;
  const turn = await thread.run(script([tool("mcp__node_repl__js", { code, title: "Write" })], [bash("echo $PPID")]));
  expect(turn.requests[0]).toMatchObject({ call: { kind: "mcp", server: "node_repl" } });
  expect(model.lastRequest().text).toContain("The user denied this.");

  const server = toolsOf(turn)[1].output;
  const children = execFileSync("pgrep", ["-P", server], { encoding: "utf8" }).trim().split("\n").map(Number);
  await agent.dispose();
  expect([Number(server), ...children].filter(isAlive)).toEqual([]);
});
