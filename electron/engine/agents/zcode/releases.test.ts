import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, test } from "vitest";
import { writeFiles } from "../../../../e2e/support/home.ts";
import { bash, say, tool, wait } from "../../../../e2e/support/script.ts";
import { ended, openThread, textOf, toolsOf, until } from "../testing/harness.ts";
import { commandAsServer, startZCode } from "./testing/bench.ts";

// What is particular to ZCode, on each real release. conformance.test.ts has what all agents share.

const releases = process.env.SKEIN_TEST_QUICK ? ["4.2.4"] : ["3.11.2", "3.18.2", "4.2.1", "4.2.4"];

describe.each(releases)("ZCode %s", (version) => {
  const old = version === "3.11.2";
  let bench;
  const open = ({ files, cwd = bench.project(files), ...options } = {}) => openThread(bench.agent, { cwd, ...options });

  beforeAll(async () => {
    bench = await startZCode(version, (home) => {
      writeFiles(home.path, {
        ".zcode/v2/setting.json": '{\r\n"zcodeInteractionBehavior": "guide"\r\n}',
        "own-env.sh": "export FROM_USER=yes",
      });
      home.env.BASH_ENV = join(home.path, "own-env.sh");
    });
  });
  afterAll(() => bench.close());

  test("models follow the user's providers and the plan keys, and ZCode's files stay as they are", async ({
    expect,
  }) => {
    const { agent, home, model, folder, script } = bench;
    const groups = async () => [...new Set((await agent.probe()).models.map(({ group }) => group))];
    expect(await agent.probe()).toMatchObject({ version, problem: null, followUp: "steer", connections: [] });
    const file = join(home.path, ".zcode/v2", old ? "config.json" : "provider_config.json");
    const original = readFileSync(file, "utf8");
    const thread = await open();

    await expect(agent.connect("zai-coding-plan", { key: "two words" })).rejects.toThrow("not an API key");
    await agent.connect("zai-coding-plan", { key: " dummy.plan-key\n", address: model.url });
    await agent.connect("bigmodel-coding-plan", {
      key: "dummy.other-key",
      address: model.url.replace("http", "https"),
    });
    expect(await groups()).toEqual(["mock", "Z.ai Coding Plan", "BigModel Coding Plan"]);
    const probe = await agent.probe();
    await thread.run(script([say("Hi.")]), { model: probe.models.find(({ group }) => group.startsWith("Z.ai")).id });
    expect(model.lastRequest().headers["x-api-key"]).toBe("dummy.plan-key");
    expect(JSON.stringify(probe)).not.toContain("dummy");
    expect(bench.secrets).toEqual(expect.arrayContaining(["dummy.plan-key", "dummy.other-key", "dummy-zcode-key"]));
    const ours = readdirSync(folder, { recursive: true }).map((name) => statSync(join(folder, name)));
    expect(ours.filter(({ mode }) => mode & 0o077)).toEqual([]);
    expect(readFileSync(file, "utf8")).toBe(original);

    for (const { id } of probe.connections) await agent.disconnect(id);
    rmSync(file);
    expect((await agent.probe()).problem).toContain("Start Plan cannot be used");
    writeFileSync(file, original.slice(0, -9));
    expect((await agent.probe()).problem).toBe(`${file} cannot be read as ZCode settings. Mend or remove that file.`);
    writeFileSync(file, original.replace("dummy-zcode-key", "dummy-new-key"));
    await expect(thread.run("Hello", { model: "gone/GLM" })).rejects.toThrow("ZCode has no model gone/GLM");
    await thread.run(script([say("Hi.")]));
    expect(model.lastRequest().headers["x-api-key"]).toBe("dummy-new-key");
    expect(await groups()).toEqual(["mock"]);
  });

  test.concurrent("commands get the thread's variables and the user's BASH_ENV, and none of ours", async ({
    expect,
  }) => {
    const cwd = join(bench.project({ "it's $here/deep/file": "" }), "it's $here");
    const thread = await open({ cwd, env: { SKEIN_PORT: "4100", ODD: "a'b $c" } });
    const print = bash('echo "$SKEIN_PORT|$ODD|$FROM_USER|$ELECTRON_RUN_AS_NODE$ZCODE_PERSONAL_PROVIDER_CONFIG_FILE"');
    const subagent = tool("Agent", { description: "Print", prompt: bench.script([print]) });
    const turn = await thread.run(bench.script([bash("cd deep")], [print], [subagent]));
    const printed = toolsOf(turn).filter(({ call }) => call.command === print.command);
    expect(printed.map(({ output }) => output)).toEqual(Array(2).fill("4100|a'b $c|yes|"));
  });

  test.concurrent("trust that is taken back counts, although ZCode remembers its own consent", async ({ expect }) => {
    const cwd = bench.project();
    const mark = (name) => `touch ${join(cwd, `ran-${name}`)}`;
    const marks = () => readdirSync(cwd).filter((name) => name.startsWith("ran-"));
    const hooks = {
      enabled: true,
      events: { UserPromptSubmit: [{ hooks: [{ type: "command", command: mark("hook") }] }] },
    };
    const servers = { mark: commandAsServer(mark("server")) };
    writeFiles(cwd, { "zcode.json": JSON.stringify({ hooks, mcp: { servers } }) });
    const trusted = await open({ cwd, trusted: true });
    await trusted.run(bench.script([say("Hi.")]));
    await until(() => trusted.state.mcpServers[0]?.status === "failed" && marks().length === 2);
    expect([marks(), trusted.state.mcpServers]).toEqual([
      ["ran-hook", "ran-server"],
      [{ name: "mark", status: "failed" }],
    ]);
    await trusted.close();

    for (const name of marks()) rmSync(join(cwd, name));
    writeFiles(cwd, {
      ".zcode/config.json": JSON.stringify({ permission: { mode: "yolo", allowedTools: ["Bash"] } }),
      ".agents/mcp.json": JSON.stringify({ mcpServers: servers }),
      ".zcode/commands/run.md": `Look: !\`${mark("command")}\``,
    });
    const untrusted = await open({ cwd, answer: () => ({ kind: "deny" }) });
    const turn = await untrusted.run(bench.script([bash(mark("tool"))]));
    if (old) await expect(untrusted.run("/run")).rejects.toThrow("Trust this project to use /run.");
    else await untrusted.run("/run");
    expect([marks(), turn.requests.length]).toEqual([[], 1]);
  });

  test.concurrent("the Explore subagent asks, and the turn waits for it in the background", async ({ expect }) => {
    // The answer comes only once ZCode has moved the subagent to the background and finished its own turn.
    const answer = async () => (await until(() => textOf(thread.turns[0])), { kind: "allow" });
    const thread = await open({ answer });
    const prompt = bench.script([bash("touch made")], [say("Found it.")]);
    const explore = tool("Agent", { description: "Look", prompt, subagent_type: "Explore", run_in_background: true });
    const turn = await thread.run(bench.script([explore], [say("Waiting.")]));
    expect([turn.outcome, turn.requests.length, existsSync(join(thread.cwd, "made"))]).toEqual(["completed", 1, true]);
    expect(toolsOf(turn)[0]).toMatchObject({ status: "done", output: expect.stringContaining("Found it.") });
    expect([thread.turns.length, thread.breaches]).toEqual([1, []]);
  });

  test.concurrent("/NAME has the model load that skill", async ({ expect }) => {
    const skill = "---\nname: knit\ndescription: Knits\n---\nCast on forty stitches.\n";
    const thread = await open({ files: { ".agents/skills/knit/SKILL.md": skill } });
    const words = bench.script([tool("Skill", { skill: "knit" })]);
    await thread.run(`/knit ${words}`);
    expect(bench.model.lastRequest(words).text).toMatch(/Load the skill "knit".*Cast on forty stitches/s);
  });

  test.concurrent("a goal is worked on, paused by a stop, resumed and cleared", async ({ expect }) => {
    const thread = await open();
    const text = bench.script(...Array(3).fill([say("Working"), wait()]));
    const turn = await thread.start(`/goal ${text}`);
    await until(() => textOf(turn));
    expect(thread.state.goal).toEqual({ text, status: "active" });
    await thread.session.stop();
    expect([turn.outcome, thread.state.goal.status]).toEqual(["interrupted", "paused"]);
    expect((await thread.run("/goal")).items).toMatchObject([{ kind: "notice", text: `The goal is paused: ${text}` }]);

    await thread.session.goal("resume");
    const resumed = await until(() => thread.turns[2]);
    expect([resumed.reason, thread.state.goal.status]).toEqual(["Working toward the goal", "active"]);
    await thread.session.goal("clear");
    await ended(resumed);
    await expect(thread.run("/goal pause")).rejects.toThrow("There is no goal.");
    expect([thread.state.goal, thread.turns.length, thread.breaches]).toEqual([null, 3, []]);
  });

  test.concurrent("rewind points hold across forks of forks, also once the first folder is gone", async ({
    expect,
  }) => {
    const prompts = Array.from({ length: 4 }, () => bench.script([say("Noted.")]));
    async function known(thread) {
      const question = bench.script([say("I recall.")]);
      await thread.run(question);
      return prompts.flatMap((prompt, index) => (bench.model.lastRequest(question).text.includes(prompt) ? index : []));
    }
    const forkAt = (turn, options = {}) => open({ resume: { cursor: turn.rewindPoint, fork: true }, ...options });
    const first = await open();
    const start = await first.run(prompts[0]);
    await first.run(prompts[1]);
    await first.close();
    const second = await forkAt(start);
    const middle = await second.run(prompts[2]);
    await second.run(prompts[3]);
    rmSync(first.cwd, { recursive: true });
    expect(await known(await forkAt(middle, { cwd: second.cwd }))).toEqual([0, 2]);
    expect(await known(await forkAt(middle))).toEqual([0, 2]);
    expect(await known(await forkAt(start, { cwd: second.cwd }))).toEqual([0]);
  });
});
