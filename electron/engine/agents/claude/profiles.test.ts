import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { writeFiles } from "../../../../e2e/support/home.ts";
import { type ScriptedModel, startModel } from "../../../../e2e/support/model.ts";
import { say } from "../../../../e2e/support/script.ts";
import { type Bench, openThread, startBench, textOf, until } from "../testing/harness.ts";
import { childrenOf } from "../testing/processes.ts";
import { claude } from "./definition.ts";

const key = "profile-key";
let bench: Bench;
let endpoint: ScriptedModel;

beforeEach(async () => {
  // Whatever Claude Code might ask of Anthropic about a dummy sign-in ends on loopback.
  const prepare = ({ env }, url) => Object.assign(env, { HTTPS_PROXY: url, NO_PROXY: "127.0.0.1" });
  [bench, endpoint] = await Promise.all([startBench(claude, { prepare }), startModel()]);
});
afterEach(async () => {
  await bench.close();
  endpoint.close();
});

async function connect(agent = bench.agent, values = {}) {
  await agent.connect("custom", { name: "Local", url: endpoint.url, key, models: "GLM-5.3, other/vision", ...values });
  return (await agent.probe()).models.filter(({ group }) => group === "Local");
}

test("a preset needs only a key, which is kept owner-only and never shown", async () => {
  await bench.agent.connect("zai", { key: ` ${key}\n`, models: "" });
  await bench.agent.connect("bigmodel", { key, models: "GLM-9" });
  bench.secrets.length = 0;
  const restarted = await bench.load();
  expect(bench.secrets).toContain(key);
  const probe = await restarted.probe();
  expect(probe.connections).toEqual([
    { id: "bigmodel", label: "BigModel", detail: "open.bigmodel.cn" },
    { id: "zai", label: "Z.ai", detail: "api.z.ai" },
  ]);
  expect(probe.models.filter(({ group }) => group)).toMatchObject([
    { group: "BigModel", name: "GLM-9" },
    { group: "Z.ai", name: "GLM-5.4", images: false },
    { group: "Z.ai", name: "GLM-5.3", images: false },
    { group: "Z.ai", name: "GLM-5.3-Flash", images: true },
  ]);
  expect(JSON.stringify(probe)).not.toContain(key);
  for (const name of readdirSync(bench.folder)) expect(statSync(join(bench.folder, name)).mode & 0o777).toBe(0o600);
});

test("a form that is filled in wrongly says what is wrong and stores nothing", async () => {
  await expect(connect(bench.agent, { url: "example.com" })).rejects.toThrow("must start with https://");
  await expect(connect(bench.agent, { key: "two words" })).rejects.toThrow("has a space");
  await expect(connect(bench.agent, { models: " , " })).rejects.toThrow("at least one model");
  await expect(connect(bench.agent, { contextTokens: "200k" })).rejects.toThrow("number of tokens");
  expect(readdirSync(bench.folder)).toEqual([]);
});

test("a thread moves to a profile and back with its memory, and a removed profile is not replaced", async () => {
  const [glm, other] = await connect(bench.agent, { contextTokens: "150000" });
  const thread = await openThread(bench.agent, { cwd: bench.project() });
  await thread.run("first, on the account");
  endpoint.on("second", [say("From GLM.")]);
  const turn = await thread.run("second, on the profile", { model: glm.id, effort: "max" });
  expect([textOf(turn), turn.usage.costUsd]).toEqual(["From GLM.", undefined]);
  expect(endpoint.lastRequest()).toMatchObject({
    model: "GLM-5.3",
    text: expect.stringContaining("first, on the account"),
    headers: { authorization: `Bearer ${key}` },
    body: { output_config: { effort: "max" } },
  });
  await until(() => thread.state.context?.maxTokens === 150_000);
  expect(childrenOf(process.pid).join()).not.toContain(key);
  await thread.run("third", { model: other.id });
  expect(endpoint.lastRequest().model).toBe("other/vision");
  await thread.run("fourth, back again");
  expect(bench.model.lastRequest()).toMatchObject({ text: expect.stringContaining("From GLM.") });
  expect(bench.model.lastRequest().model).toMatch(/^claude/);
  expect(JSON.stringify(bench.model.requests)).not.toContain(key);

  await bench.agent.disconnect((await bench.agent.probe()).connections[0].id);
  await expect(thread.run("fifth", { model: glm.id })).rejects.toThrow("The profile for GLM-5.3 is gone");
  expect(readdirSync(bench.folder)).toEqual([]);
  expect(thread.breaches).toEqual([]);
});

const json = JSON.stringify;
const signIn = { accessToken: "dummy-sign-in", scopes: ["user:inference"], expiresAt: Date.now() + 1e10 };

test.for([
  ["the environment", { ANTHROPIC_AUTH_TOKEN: "dummy-token", ANTHROPIC_CUSTOM_HEADERS: "x-own: dummy-header" }, {}],
  ["a key helper", { ANTHROPIC_API_KEY: "" }, { ".claude/settings.json": json({ apiKeyHelper: "echo dummy-helper" }) }],
  [
    "a sign-in",
    { ANTHROPIC_API_KEY: "", CLAUDE_CODE_OAUTH_TOKEN: "dummy-oauth" },
    {
      ".claude/.credentials.json": json({ claudeAiOauth: signIn }),
      ".claude.json": json({ primaryApiKey: "dummy-console-key" }),
    },
  ],
])("nothing of the user's account in %s goes to a profile's endpoint", async ([, env, files]) => {
  writeFiles(bench.home.path, files);
  const agent = await bench.load(env);
  const [{ id }] = await connect(agent);
  const settings = { ANTHROPIC_BASE_URL: bench.model.url, ANTHROPIC_API_KEY: "dummy-project-key" };
  const cwd = bench.project({ ".claude/settings.json": json({ env: settings }) });
  const thread = await openThread(agent, { cwd, trusted: true });
  expect((await thread.run("hello", { model: id })).outcome).toBe("completed");
  expect(await agent.generateText("hello", id)).toBe("Done.");
  expect(json(endpoint.requests)).not.toContain("dummy");
  expect(bench.model.requests).toEqual([]);
  for (const [path, content] of Object.entries(files)) {
    if (path !== ".claude.json") expect(readFileSync(join(bench.home.path, path), "utf8")).toBe(content);
  }
});

test("signed out, it says how to sign in, and a profile alone is enough", async () => {
  const agent = await bench.load({ ANTHROPIC_API_KEY: "" });
  expect(await agent.probe()).toMatchObject({ problem: expect.stringContaining("not signed in"), models: [] });
  await expect(openThread(agent, { cwd: bench.project() })).rejects.toThrow("not signed in");
  await connect(agent);
  const thread = await openThread(agent, { cwd: bench.project() });
  expect((await thread.run("hello")).outcome).toBe("completed");
  expect(endpoint.lastRequest().model).toBe("GLM-5.3");
});
