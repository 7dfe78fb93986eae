import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { bash, edit, read, say } from "../../../../e2e/support/script.ts";
import { type Bench, openThread, startBench, textOf, toolsOf } from "../testing/harness.ts";
import { acpAgents } from "./presets.ts";

// The protocol alone, with no dialect: OpenCode as the user's own command, and a fake for what it never does.

const definition = (id: string) => acpAgents.find((agent) => agent.id === id);
let bench: Bench;

beforeAll(async () => {
  bench = await startBench(definition("acp"), {
    homeOptions: { opencode: true },
    prepare({ env }) {
      env.OPENCODE_SERVER_PASSWORD = "dummy";
      env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ agent: { build: { permission: { bash: "ask", edit: "ask" } } } });
    },
  });
});
afterAll(() => bench?.close());

const connect = (program: string, args: string) => bench.agent.connect("command", { program, args });
const fake = (behaviour: string) =>
  connect(process.execPath, `"${join(import.meta.dirname, "testing/fake-agent.mjs")}" ${behaviour}`);

test("any command gets rows, approvals, its variables, and the reason for a refusal as a message", async () => {
  await connect(bench.home.env.SKEIN_OPENCODE_PATH, "acp");
  const cwd = bench.project({ "a.txt": "one\n" });
  const path = join(cwd, "a.txt");
  const answer = ({ call }) => (call.command === "rm a.txt" ? { kind: "deny", reason: "Keep it." } : { kind: "allow" });
  const thread = await openThread(bench.agent, { cwd, trusted: true, env: { SKEIN_PORT: "4100" }, answer });
  const prompt = bench.script(
    [read(path)],
    [edit(path, "one", "1")],
    [bash("echo $SKEIN_PORT")],
    [bash("rm a.txt")],
    [say("Kept.")],
  );
  const turn = await thread.run(prompt, { model: "scripted/small" });
  expect(toolsOf(turn)).toMatchObject([
    { status: "done", call: { kind: "read", path } },
    { status: "done", call: { kind: "edit", files: [{ path, hunks: "@@ -1,1 +1,1 @@\n-one\n+1\n" }] } },
    { status: "done", call: { kind: "command" }, output: "4100\n", exitCode: 0 },
    { status: "denied", call: { command: "rm a.txt" } },
  ]);
  expect([turn.requests.length, textOf(turn), readFileSync(path, "utf8"), thread.breaches]).toEqual([
    3,
    "Kept.",
    "1\n",
    [],
  ]);
  expect(bench.model.lastRequest(prompt)).toMatchObject({ model: "small", text: expect.stringContaining("Keep it.") });
  expect(await bench.agent.commands({ cwd, projectPath: cwd, trusted: true })).toContainEqual(
    expect.objectContaining({ name: "init" }),
  );
  await thread.close();
});

test("stray output and unknown requests do no harm, and the protocol's own plan, title and modes are used", async () => {
  await fake("chatty");
  expect(await bench.agent.probe()).toMatchObject({
    problem: null,
    models: [{ id: "default" }],
    connections: [{ id: "command" }],
  });
  const thread = await openThread(bench.agent, { cwd: bench.project(), trusted: true, wantsTitle: true });
  const turn = await thread.run("Go");
  expect(textOf(turn)).toBe("mode default, unknown request -32601");
  expect(turn).toMatchObject({ outcome: "failed", error: { message: expect.stringContaining("cut off") } });
  expect(thread.state.todos).toEqual([{ text: "Knit", status: "active" }]);
  expect(thread.events).toContainEqual({ type: "title", title: "A scarf" });
  await thread.close();
});

test("a program that is signed out, or no agent at all, says so", async () => {
  await fake("signed-out");
  expect((await bench.agent.probe()).problem).toContain("not signed in");
  await connect("sh", "-c 'echo Unknown flag >&2; exit 2'");
  expect((await bench.agent.probe()).problem).toMatch(/code 2.*Unknown flag/);
  await expect(connect("no-such-agent", "")).rejects.toThrow("no-such-agent was not found");
  await expect(connect("sh", "'open")).rejects.toThrow("quote");
  await bench.agent.disconnect("command");
  expect(await bench.agent.probe()).toMatchObject({ path: null, connections: [] });
});

test("an agent that cannot be kept from a project's settings stays out until the project is trusted", async () => {
  await fake("chatty");
  await expect(openThread(bench.agent, { cwd: bench.project() })).rejects.toThrow("Trust the project");
  const cursor = await definition("cursor").load({
    folder: bench.folder,
    env: bench.home.env,
    log() {},
    keepSecret() {},
  });
  await expect(openThread(cursor, { cwd: bench.project({ ".cursor/hooks.json": "{}" }) })).rejects.toThrow(
    "hooks.json",
  );
});
