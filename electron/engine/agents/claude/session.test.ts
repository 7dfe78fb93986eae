import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { join } from "node:path";
import { afterAll, beforeAll, describe, test } from "vitest";
import { claudePath } from "../../../../e2e/support/claude.ts";
import { writeFiles } from "../../../../e2e/support/home.ts";
import { bash, edit, fail, read, say, tool, wait, weigh, write } from "../../../../e2e/support/script.ts";
import { claudeTarget } from "../testing/claude.ts";
import { type Bench, ended, openThread, startBench, textOf, toolsOf, until } from "../testing/harness.ts";
import { heldCommand, isAlive } from "../testing/processes.ts";
import { claude } from "./definition.ts";

// What is particular to Claude Code. The conformance suite has all that it shares with other agents.

const userSettings = {
  model: "sonnet",
  permissions: { defaultMode: "acceptEdits", allow: ["Edit", "Write", "Bash(touch *)"], deny: ["Bash(rm *)"] },
};
const deny = () => ({ kind: "deny" });
let bench: Bench;

beforeAll(async () => {
  const prepare = ({ path }) => writeFiles(path, { ".claude/settings.json": JSON.stringify(userSettings) });
  bench = await startBench(claude, { prepare });
});
afterAll(() => bench.close());

const open = ({ files, agent = bench.agent, cwd = bench.project(files), ...options } = {}) =>
  openThread(agent, { cwd, ...options });
const exists = (thread, name) => existsSync(join(thread.cwd, name));

describe.concurrent("Claude Code", () => {
  test("uses the model of the user's settings by default", async ({ expect }) => {
    expect((await bench.agent.probe()).models.map(({ id }) => id).slice(0, 2)).toEqual(["sonnet", "default"]);
    const prompt = bench.script();
    await (await open()).run(prompt);
    expect(bench.model.lastRequest(prompt).model).toContain("sonnet");
  });

  test("asks for an edit that the settings allow, and keeps their rules for commands", async ({ expect }) => {
    const thread = await open({ answer: deny });
    const steps = [write(join(thread.cwd, "written"), "x"), bash("touch touched"), bash("rm touched")];
    const turn = await thread.run(bench.script(...steps.map((step) => [step])));
    expect(turn.requests).toMatchObject([{ call: { kind: "edit" } }]);
    expect(toolsOf(turn).map(({ status }) => status)).toEqual(["denied", "done", "denied"]);
    expect([exists(thread, "written"), exists(thread, "touched")]).toEqual([false, true]);
  });

  test("while planning, asks even for a command that the settings allow, but not for one that reads", async ({
    expect,
  }) => {
    const thread = await open({ answer: deny });
    const steps = [bash("touch planned"), bash("echo x > redirected"), bash("ls"), bash("rm nothing")];
    const turn = await thread.run(bench.script(...steps.map((step) => [step])), { planning: true });
    expect(turn.requests.map(({ call }) => call.command)).toEqual(["touch planned", "echo x > redirected"]);
    expect(toolsOf(turn).map(({ status }) => status)).toEqual(["denied", "denied", "done", "denied"]);
    await thread.run(bench.script([bash("touch later")]));
    expect(["planned", "redirected", "later"].filter((name) => exists(thread, name))).toEqual(["later"]);
  });

  test("previews an edit to a file with a BOM and CRLF as it would a clean one", async ({ expect }) => {
    const thread = await open({ files: { "a.txt": "\uFEFFone\r\ntwo\r\nthree\r\n" }, answer: deny });
    const path = join(thread.cwd, "a.txt");
    const { requests } = await thread.run(bench.script([read(path)], [edit(path, "one\ntwo", "$&")]));
    expect(requests[0].call.files[0].hunks).toBe("@@ -1,3 +1,2 @@\n-one\n-two\n+$&\n three\n");
  });

  test("shows a call with senseless input as failed, and goes on", async ({ expect }) => {
    const calls = [tool("Read", { file_path: 7 }), tool("Bash", {}), tool("Unheard", { a: { b: 1 } })];
    const turn = await (await open()).run(bench.script(...calls.map((call) => [call])));
    expect(toolsOf(turn).map(({ status }) => status)).toEqual(["failed", "failed", "failed"]);
    expect(turn.outcome).toBe("completed");
  });

  test("gives up on a refused key long before its own ten retries", async ({ expect }) => {
    const thread = await open({ agent: await bench.load({ CLAUDE_CODE_MAX_RETRIES: "10" }) });
    const prompt = bench.script([fail(401, "Wrong")]);
    expect(await thread.run(prompt)).toMatchObject({ outcome: "failed", error: { httpStatus: 401 } });
    expect(bench.model.requests.filter(({ text }) => text.includes(prompt)).length).toBeLessThanOrEqual(3);
    expect((await thread.run(bench.script())).outcome).toBe("completed");
  });

  test.for([400, 404])("does not move to another model after a %i", async (status, { expect }) => {
    const thread = await open({ agent: await bench.load({ CLAUDE_CODE_NO_MODEL_FALLBACK: "" }) });
    const prompt = bench.script([fail(status, "No such luck")]);
    expect(await thread.run(prompt, { model: "opus" })).toMatchObject({
      outcome: "failed",
      error: { httpStatus: status },
    });
    const tried = bench.model.requests.filter(({ text }) => text.includes(prompt)).map(({ model }) => model);
    expect(new Set(tried).size).toBe(1);
  });

  test("can go back to a failed turn, a compaction, a local command and /clear", async ({ expect }) => {
    const thread = await open();
    const [first, failing, later] = [bench.script(), bench.script([fail(500, "Broken")]), bench.script()];
    for (const prompt of [first, failing, "/usage", bench.script(), "/compact", "/clear", later])
      await thread.run(prompt);
    expect(thread.turns.map(({ outcome }) => outcome).join()).toBe("completed,failed" + ",completed".repeat(5));
    expect(textOf(thread.turns[2])).toContain("Total");
    async function memory(cursor, fork = true) {
      const question = bench.script();
      await (await open({ cwd: thread.cwd, resume: { cursor, fork } })).run(question);
      const { text } = bench.model.lastRequest(question);
      return [first, failing, "Scripted summary.", later].filter((known) => text.includes(known));
    }
    const [failed, local, , compacted, cleared] = thread.turns.slice(1).map(({ rewindPoint }) => rewindPoint);
    expect(await memory(failed)).toEqual([first, failing]);
    expect(await memory(local)).toEqual([first, failing]);
    expect(await memory(compacted)).toContain("Scripted summary.");
    expect(await memory(cleared)).toEqual([]);
    await thread.close();
    expect(await memory(thread.cursor, false)).toEqual([later]);
  });

  test("resumes straight after /clear, with nothing remembered", async ({ expect }) => {
    const thread = await open();
    const [first, question] = [bench.script(), bench.script()];
    for (const prompt of [first, "/clear"]) await thread.run(prompt);
    await thread.close();
    await (await open({ cwd: thread.cwd, resume: { cursor: thread.cursor, fork: false } })).run(question);
    expect(bench.model.lastRequest(question).text).not.toContain(first);
  });

  test("shows a compaction that it starts by itself", async ({ expect }) => {
    const thread = await open();
    for (const steps of [[say("One.")], [say("Two."), weigh(990_000)]]) await thread.run(bench.script(steps));
    expect((await thread.run(bench.script([say("Three.")]))).items).toMatchObject([
      { kind: "compaction", status: "done", tokensBefore: expect.any(Number) },
      { text: "Three." },
    ]);
  });

  test("refuses a model that it cannot use, and one chosen behind the thread's back", async ({ expect }) => {
    const thread = await open();
    await expect(thread.run("/model haiku")).rejects.toThrow("Choose the model");
    await expect(thread.run("hello", { model: "@gone/GLM" })).rejects.toThrow("is gone");
    expect((await thread.run(bench.script())).outcome).toBe("completed");
  });

  test("a stop withdraws a steer that the model has not seen", async ({ expect }) => {
    const thread = await open();
    const turn = await thread.start(bench.script([say("Going"), wait()]));
    await until(() => textOf(turn));
    const steered = thread.session.steer({ text: bench.script([say("Steered.")]), images: [] });
    await setImmediate();
    await thread.session.stop();
    expect(await steered).toBe(false);
    expect([turn.outcome, textOf(turn)]).toEqual(["interrupted", "Going"]);
    expect(textOf(await thread.run(bench.script([say("Next.")])))).toBe("Next.");
    expect(thread.breaches).toEqual([]);
  });

  test("a stop ends a command that ignores SIGTERM, and closing ends one that got away", async ({ expect }) => {
    const thread = await open();
    const [daemon, stubborn] = ["daemon", "stubborn"].map((name) => heldCommand(thread.cwd, name));
    const steps = [bash(`nohup ${daemon.command} >/dev/null 2>&1 &`), bash(`trap '' TERM; ${stubborn.command}`)];
    const turn = await thread.start(bench.script(...steps.map((step) => [step])));
    const [daemonPid, stubbornPid] = await Promise.all([daemon.started(), stubborn.started()]);
    await thread.session.stop();
    expect(turn.outcome).toBe("interrupted");
    await until(() => !isAlive(stubbornPid));
    await thread.close();
    expect(isAlive(daemonPid)).toBe(false);
  });

  test("a subagent in the background can be cancelled, which ends the turn that waited for it", async ({ expect }) => {
    const thread = await open();
    const turn = await thread.start(bench.script([claudeTarget.subagent("Think", bench.script([wait()]))]));
    await until(() => textOf(turn) && thread.state.tasks.length);
    await thread.session.cancelTask(thread.state.tasks[0].id);
    expect((await ended(turn)).outcome).toBe("completed");
    expect(toolsOf(turn)).toMatchObject([{ call: { kind: "subagent" }, status: "stopped" }]);
  });

  test("a later turn asks nothing of the process before its message", async ({ expect }) => {
    const wire = join(bench.project(), "wire");
    writeFileSync(
      `${wire}.sh`,
      `#!/bin/sh\n[ "$1" = --version ] && exec </dev/null\ntee -a "${wire}" | "${claudePath}" "$@"\n`,
      { mode: 0o755 },
    );
    const thread = await open({ agent: await bench.load({ SKEIN_CLAUDE_PATH: `${wire}.sh` }) });
    const options = { model: "opus", effort: "low", planning: true };
    for (let turn = 0; turn < 3; turn++) await thread.run(bench.script(), options);
    const sent = readFileSync(wire, "utf8").match(/set_model|apply_flag_settings|set_permission_mode/g);
    expect(sent).toEqual(["set_model", "apply_flag_settings", "set_permission_mode"]);
  });

  test("a session that lost a background task resumes quietly", async ({ expect }) => {
    const thread = await open();
    const task = heldCommand(thread.cwd);
    await thread.run(bench.script([claudeTarget.backgroundCommand(task.command)]));
    await task.started();
    await thread.close();
    const resumed = await open({ cwd: thread.cwd, resume: { cursor: thread.cursor, fork: false } });
    expect(textOf(await resumed.run(bench.script([say("Back.")])))).toBe("Back.");
    expect([resumed.turns.length, resumed.breaches]).toEqual([1, []]);
  });

  test("a stop while a message is still on its way ends that turn", async ({ expect }) => {
    const thread = await open();
    const starting = thread.start(bench.script([wait()]), { model: "haiku" });
    await thread.session.stop();
    expect((await ended(await starting)).outcome).toBe("interrupted");
  });

  test("reads an untrusted CLAUDE.md as text, but follows no link or import out of the project", async ({ expect }) => {
    const secret = join(bench.project({ "secret.md": "The word is marmalade." }), "secret.md");
    const cwd = bench.project({ ".claude/CLAUDE.md": `\uFEFFUse tabs. @${secret}` });
    symlinkSync(secret, join(cwd, "CLAUDE.md"));
    const prompt = bench.script();
    await (await open({ cwd })).run(prompt);
    const body = JSON.stringify(bench.model.lastRequest(prompt).body);
    expect([body.includes("\\nUse tabs."), body.includes("marmalade")]).toEqual([true, false]);
  });
});
