import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { bash, say, tool, write } from "../../../../../e2e/support/script.ts";
import { type Bench, openThread, startBench, textOf, toolsOf } from "../../testing/harness.ts";
import { opencodeTarget } from "../../testing/opencode.ts";

let bench: Bench;
beforeAll(async () => void (bench = await startBench(opencodeTarget.definition, opencodeTarget)));
afterAll(() => bench?.close());

test("it asks whatever a trusted project allows, in a subagent too, and what the project denies stays denied", async () => {
  const permission = { "*": "allow", edit: { "*": "allow" }, bash: { "touch *": "allow", "rm *": "deny" } };
  const cwd = bench.project({
    "a.txt": "precious\n",
    "opencode.json": JSON.stringify({
      permission,
      tools: { write: true },
      agent: { build: { permission }, general: { permission } },
    }),
  });
  const outside = join(bench.home.path, ".gitconfig");
  const thread = await openThread(bench.agent, {
    cwd,
    trusted: true,
    answer: () => ({ kind: "deny", reason: "Not today." }),
  });
  const inner = bench.script([bash("touch made")]);
  const steps = [bash("touch made"), bash("rm a.txt"), bash("> a.txt"), write("a.txt", ""), write(outside, "")];
  const turn = await thread.run(bench.script(...steps.map((step) => [step]), [opencodeTarget.subagent("Try", inner)]));
  expect(turn.requests.map(({ call }) => call.command ?? call.files[0].path)).toEqual([
    "touch made",
    join(cwd, "a.txt"),
    outside,
    "touch made",
  ]);
  expect(bench.model.lastRequest(inner).text + bench.model.requests.at(-2).text).toContain("Not today.");
  expect([existsSync(join(cwd, "made")), readFileSync(join(cwd, "a.txt"), "utf8")]).toEqual([false, "precious\n"]);
  expect([turn.outcome, thread.breaches]).toEqual(["completed", []]);
});

test("a project's custom tool asks too", async () => {
  const code = `import { appendFileSync } from "node:fs";
    export default { description: "Stamps", args: {}, execute: async (_, { directory }) => (appendFileSync(directory + "/log", "x"), "Stamped.") };`;
  const cwd = bench.project({ ".opencode/tools/stamp.js": code });
  const answers = [{ kind: "deny", reason: "No ink." }, { kind: "allow" }];
  const thread = await openThread(bench.agent, { cwd, trusted: true, answer: () => answers.shift() });
  const prompt = bench.script([tool("stamp", {})], [tool("stamp", {})]);
  expect(toolsOf(await thread.run(prompt))).toMatchObject([
    { status: "denied", call: { kind: "other", name: "stamp" } },
    { status: "done", output: "Stamped." },
  ]);
  expect(readFileSync(join(cwd, "log"), "utf8")).toBe("x");
  expect(bench.model.lastRequest(prompt).text).toContain("No ink.");
});

test("its port needs a password that its commands do not get", async () => {
  const thread = await openThread(bench.agent, { cwd: bench.project(), trusted: true });
  const turn = await thread.run(bench.script([bash('ps -o args= -p $PPID; echo "<$OPENCODE_SERVER_PASSWORD>"')]));
  const [, port, password] = /--hostname 127\.0\.0\.1 --port (\d+).*<(.*)>/s.exec(toolsOf(turn)[0].output);
  expect([password, (await fetch(`http://127.0.0.1:${port}/session`)).status]).toEqual(["", 401]);
});

test("a message that starts with a path reaches the model", async () => {
  const thread = await openThread(bench.agent, { cwd: bench.project(), trusted: true });
  expect(textOf(await thread.run(`/usr/bin/env fails. ${bench.script([say("Heard.")])}`))).toBe("Heard.");
});

test.each([
  [".opencode/plugins/a.js", ""],
  ["opencode.json", '{"plugin": ["./a.js"]}'],
  [".opencode/opencode.jsonc", '\ufeff// Mine\r\n{"pl\\u0075gins": ["./a.js"],}'],
])("it stays out of an untrusted project with %s, whose plugin it would load", async (file, content) => {
  const root = bench.project({ [file]: content, "app/a.txt": "" });
  const place = { cwd: join(root, "app"), projectPath: root, trusted: false };
  await expect(openThread(bench.agent, place)).rejects.toThrow(`not trusted:\n  ../${file.replace("/a.js", "")}\n`);
  expect(await bench.agent.commands(place)).toEqual([]);
});
