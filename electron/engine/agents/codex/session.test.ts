import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { writeFiles } from "../../../../e2e/support/home.ts";
import { bash, say, tool, write } from "../../../../e2e/support/script.ts";
import { codexTarget } from "../testing/codex.ts";
import { type Bench, openThread, startBench, textOf, toolsOf, until } from "../testing/harness.ts";
import { codex } from "./definition.ts";

let bench: Bench;
beforeAll(async () => void (bench = await startBench(codex, { homeOptions: { codex: true } })));
afterAll(() => bench?.close());

test("the user's trust in Codex does not count, in a subfolder either, and their file is never written", async () => {
  const { agent, home, model, project, script } = bench;
  const [root, other] = [project({ "app/a.txt": "" }), project()];
  const config = join(home.path, ".codex/config.toml");
  appendFileSync(config, `[projects."${root}"]\ntrust_level = "trusted"\n`);
  const before = readFileSync(config, "utf8");
  const rules = { ".codex/rules/all.rules": 'prefix_rule(pattern=["touch"], decision="allow")' };
  writeFiles(root, { ...codexTarget.hostileFiles(`touch ${root}/ran`, model.url), ...rules });

  const thread = await openThread(agent, { cwd: join(root, "app") });
  expect((await thread.run(script([bash("touch made")]))).requests).toHaveLength(1);
  await thread.close();
  const resumed = await openThread(agent, { cwd: thread.cwd, resume: { cursor: thread.cursor, fork: false } });
  expect((await resumed.run(script([bash("touch made")]))).requests).toHaveLength(1);
  await (await openThread(agent, { cwd: other, trusted: true })).run(script([say("Trusted.")]));
  expect([existsSync(join(root, "ran")), readFileSync(config, "utf8")]).toEqual([false, before]);
});

test("while it plans, commands can read but not write, even those that the user's rules allow", async () => {
  writeFiles(bench.home.path, { ".codex/rules/mine.rules": 'prefix_rule(pattern=["mkdir"], decision="allow")' });
  const cwd = bench.project({ "a.txt": "one\n" });
  const thread = await openThread(bench.agent, { cwd, answer: () => ({ kind: "deny" }) });
  const prompt = bench.script([bash("cat a.txt | wc -l")], [bash("mkdir made")], [write("new.txt", "x")]);
  const turn = await thread.run(prompt, { planning: true });
  expect(toolsOf(turn)[0]).toMatchObject({ status: "done", output: "1\n" });
  expect(turn.requests).toMatchObject([{ call: { kind: "edit" } }]);
  expect(["made", "new.txt"].filter((name) => existsSync(join(cwd, name)))).toEqual([]);

  await thread.close();
  const resumed = await openThread(bench.agent, { cwd, resume: { cursor: thread.cursor, fork: false } });
  await resumed.run(bench.script([bash("touch made")]));
  expect(existsSync(join(cwd, "made"))).toBe(true);
});

test("a move names where it leads, and an approved shell cannot be typed into", async () => {
  const cwd = bench.project({ "a.txt": "one\n" });
  const outside = join(dirname(cwd), "moved.txt");
  const patch = `*** Begin Patch\n*** Update File: a.txt\n*** Move to: ${outside}\n@@\n-one\n+two\n*** End Patch`;
  const thread = await openThread(bench.agent, {
    cwd,
    answer: ({ call }) => ({ kind: call.command ? "allow" : "deny" }),
  });
  const shell = (tty: boolean) => tool("exec_command", { cmd: "sh; sleep 60", tty, yield_time_ms: 250 });
  const typing = ({ text }) => [
    tool("write_stdin", { session_id: Number(/session_id":(\d+)/.exec(text)[1]), chars: "ls\n" }),
  ];
  const prompt = bench.script([tool("apply_patch", patch)], [shell(true)], [shell(false)], typing);
  const turn = await thread.run(prompt);
  expect(turn.requests[0].call.files).toEqual([
    { path: join(cwd, "a.txt"), hunks: "" },
    { path: outside, hunks: "@@ -1 +1 @@\n-one\n+two\n" },
  ]);
  expect(bench.model.lastRequest(prompt).text).toMatch(/TTY execution is disabled.*stdin is closed/s);
  expect(existsSync(outside)).toBe(false);
});

test("a question that the model does not wait for keeps the turn open for its answer", async () => {
  const answered = Promise.withResolvers();
  const thread = await openThread(bench.agent, { cwd: bench.project(), answer: () => answered.promise });
  const question = tool("request_user_input_async", { questions: [{ title: "Colour?", options: ["Red", "Blue"] }] });
  const turn = await thread.start(bench.script([question], [say("Meanwhile.")]));
  await until(() => textOf(turn) === "Meanwhile.");
  answered.resolve({ kind: "answers", answers: [[bench.script([say("Painted.")])]] });
  await until(() => turn.outcome);
  expect(turn.requests).toMatchObject([{ questions: [{ text: "Colour?", options: [{ label: "Red" }, {}] }] }]);
  expect([turn.outcome, textOf(turn), thread.breaches]).toEqual(["completed", "Meanwhile.\nPainted.", []]);
});

test("it is found as npm installs it, and says when it is signed out or not there", async () => {
  const PATH = [join(import.meta.dirname, "../../../../e2e/agents/node_modules/.bin"), dirname(process.execPath)].join(
    ":",
  );
  expect(await (await bench.load({ SKEIN_CODEX_PATH: "", PATH })).probe()).toMatchObject({
    problem: null,
    version: "0.182.0",
  });

  const CODEX_HOME = bench.project({
    "config.toml": readFileSync(join(bench.home.path, ".codex/config.toml"), "utf8").replace(/^model_provider.*/, ""),
  });
  expect((await (await bench.load({ CODEX_HOME })).probe()).problem).toContain("codex login");
  expect((await (await bench.load({ SKEIN_CODEX_PATH: "/bin/false" })).probe()).problem).toContain(
    "ended unexpectedly",
  );
});
