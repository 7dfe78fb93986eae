import { createHash } from "node:crypto";
import { globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { answerText } from "#shared/timeline.ts";
import { makeRepository } from "../../../e2e/support/command.ts";
import { ownAgent, zcodeStore } from "../../../e2e/support/own-sessions.ts";
import { bash, edit, fail, read, say, think, tool, wait, write } from "../../../e2e/support/script.ts";
import { ended, until } from "../agents/testing/harness.ts";
import { Checkpoints } from "../git/checkpoints.ts";
import { useEngine } from "../testing/harness.ts";

const question = {
  question: "Colour?",
  header: "Colour",
  multiSelect: false,
  options: ["Red", "Blue"].map((label) => ({ label, description: label })),
};

describe.each([
  ["zcode", "4.2.4"],
  ...(process.env.SKEIN_TEST_QUICK ? [] : [["zcode", "3.11.2"]]),
  ["claude", "4.2.4"],
])("%s, beside ZCode %s", (agent, zcode) => {
  const it = useEngine([], { zcode });
  const key = agent === "zcode" ? "dummy-zcode-key" : "dummy-anthropic-key";
  let own, repo, cursor, thread;
  const run = () => it.api.history.import({ agent });
  const prompts = async () => (await it.api.threads.turns({ thread })).map((turn) => turn.prompt.text);
  const transcript = () => globSync(join(it.home.path, `.claude/projects/*/${JSON.parse(cursor).session}.jsonl`))[0];
  function changeStore(sql: string, ...values) {
    const db = new Sqlite(zcodeStore(it.home));
    db.prepare(sql).run(...values);
    db.close();
  }

  beforeAll(async () => {
    expect(await run()).toMatchObject({ stage: "done", imported: 0, problems: [] });
    repo = makeRepository(it.home, "shop", { "a.txt": "one\ntwo\n" });
    own = await ownAgent(it.home, agent);
    const todo = {
      content: "Count",
      status: "in_progress",
      ...(agent === "zcode" ? { priority: "high" } : { activeForm: "Counting" }),
    };
    const { model } = it;
    const answer = (request) =>
      request.kind === "questions" ? { kind: "answers", answers: [["Red"]] } : { kind: "allow" };
    const session = await own.open(repo, { answer });
    await session.run(
      model.on(
        "Translate the file",
        [think("Look first."), say("Looking."), read(join(repo, "a.txt")), bash(`echo ${key}`)],
        [edit(join(repo, "a.txt"), "one", "uno")],
        [write(join(repo, "b.txt"), "new\n")],
        [bash("echo oops; exit 3")],
        [tool("TodoWrite", { todos: [todo] })],
        [tool("AskUserQuestion", { questions: [question] })],
        [say("Translated.")],
      ),
    );
    await session.run(model.on("Be refused", [fail(401, "bad key")]));
    const stopped = await session.start(model.on("Be stopped", [say("Partly"), wait()]));
    await until(() => stopped.items.length);
    await session.session.stop();
    await ended(stopped);
    await session.run("/compact");
    await session.run(model.on("Remember the walrus", [say("I will.")]));
    await session.close();
    cursor = session.cursor;
  });
  afterAll(() => own.dispose());

  test("a session arrives whole while its agent still has the store open", async () => {
    expect((await it.api.history.sources()).find((source) => source.agent === agent)).toMatchObject({ fresh: 1 });
    expect(await run()).toMatchObject({ stage: "done", imported: 1, updated: 0, skipped: 0, problems: [] });
    const [summary] = await it.api.threads.list({});
    expect(summary).toMatchObject({ agent, title: "Translate the file", cwd: repo, inPlace: true, status: "idle" });
    thread = summary.id;
    const { turns, state } = await it.view(thread);
    expect(turns.map((turn) => [turn.prompt.text, turn.status, turn.before])).toEqual([
      ["Translate the file", "completed", undefined],
      ["Be refused", "failed", undefined],
      ["Be stopped", "interrupted", undefined],
      ["/compact", "completed", undefined],
      ["Remember the walrus", "completed", undefined],
    ]);
    expect(turns[0].items).toMatchObject([
      { kind: "reasoning", text: "Look first." },
      { kind: "text", text: "Looking." },
      { call: { kind: "read", path: join(repo, "a.txt") }, status: "done" },
      { call: { command: "echo [removed]" }, output: "[removed]" },
      { call: { files: [{ hunks: expect.stringContaining("-one\n+uno") }] } },
      { call: { files: [{ hunks: expect.stringContaining("+new") }] } },
      { status: "failed", exitCode: 3, output: "oops" },
      { request: { questions: [{ text: "Colour?" }] }, answer: { answers: [["Red"]] } },
      { kind: "text", text: "Translated." },
    ]);
    expect(turns[0].usage).toMatchObject({ inputTokens: 7 * 1200, outputTokens: 7 * 40 });
    expect(turns[1].error.httpStatus).toBe(401);
    expect(turns[3].items).toMatchObject([{ kind: "compaction", status: "done", tokensBefore: expect.any(Number) }]);
    expect(state.todos).toEqual([{ text: "Count", status: "active" }]);
    expect(JSON.stringify(turns)).not.toContain(key);
    await expect(it.api.checkpoints.restore({ thread, turn: 1 })).rejects.toThrow(/imported/);
  });

  test("the radar reads no folder for an imported thread", async () => {
    const [project] = it.engine.projects.keys();
    const capture = vi.spyOn(Checkpoints.prototype, "capture");
    expect(await it.api.races.conflicts({ project, rescan: true })).toEqual([]);
    expect(capture).not.toHaveBeenCalled();
    capture.mockRestore();
  });

  test("importing again adds only what is new", async () => {
    expect(await run()).toMatchObject({ imported: 0, updated: 0, skipped: 1 });
    const before = await it.api.threads.turns({ thread });
    await own.converse(repo, ["And the narwhal"], cursor);
    expect(await run()).toMatchObject({ imported: 0, updated: 1, skipped: 0 });
    expect(await it.api.threads.turns({ thread })).toMatchObject([...before, { prompt: { text: "And the narwhal" } }]);
  });

  test("it goes on with the agent's own memory, in a fork that is never imported", async () => {
    const said = () =>
      agent === "claude"
        ? createHash("sha256").update(readFileSync(transcript())).digest("hex")
        : new Sqlite(zcodeStore(it.home), { readonly: true })
            .prepare("SELECT data FROM part WHERE session_id = ?")
            .all(JSON.parse(cursor).sessionId);
    const original = said();
    expect(await it.say(thread, "Go on in Skein")).toMatchObject({ status: "completed", after: expect.any(String) });
    expect(it.model.lastRequest("Go on in Skein").text).toMatch(/walrus.*narwhal/s);
    expect(it.model.lastRequest("Go on in Skein").text).not.toContain("<earlier-turns>");
    expect(said()).toEqual(original);
    expect(await run()).toMatchObject({ imported: 0, updated: 0, skipped: 2 });
  });

  // The rest does not depend on the schema.
  if (zcode === "3.11.2") return;

  test("what is said in the original afterwards is added behind Skein's turns", async () => {
    await own.converse(repo, ["Also the beluga"], cursor);
    expect(await run()).toMatchObject({ imported: 0, updated: 1 });
    expect((await prompts()).slice(-3)).toEqual(["And the narwhal", "Go on in Skein", "Also the beluga"]);
    await it.say(thread, "Which whales");
    expect(it.model.lastRequest("Which whales").text).toMatch(/Go on in Skein.*<earlier-turns>.*beluga/s);
  });

  test("neither a deleted thread nor one of Skein's own comes back", async () => {
    const [project] = it.engine.projects.values();
    const { id } = await it.start(project, "Mine", { agent, inPlace: true });
    await it.settled(id);
    await it.api.threads.rerun({ thread: id, turn: 1 });
    await expect.poll(async () => (await it.settled(id))?.status).toBe("completed");
    for (const one of [id, thread]) await it.api.threads.delete({ thread: one });
    await own.converse(repo, ["Still there"], cursor);
    expect(await run()).toMatchObject({ imported: 0, updated: 0, skipped: 4 });
    expect(await it.api.threads.list({})).toEqual([]);
  });

  test("damage, a folder that is gone and one without git are reported, and the rest arrives", async () => {
    const [gone, plain] = ["gone", "plain"].map((name) => join(it.home.root, name));
    for (const folder of [gone, plain]) mkdirSync(folder);
    await own.converse(plain, ["In a plain folder"]);
    cursor = await own.converse(gone, [
      it.model.on("Aardvark", [say("To be damaged")]),
      it.model.on("Second", [say("Intact")]),
    ]);
    rmSync(gone, { recursive: true });
    if (agent === "zcode") changeStore("UPDATE part SET data = '{\"ty' WHERE data LIKE '%To be damaged%'");
    else
      writeFileSync(
        transcript(),
        readFileSync(transcript(), "utf8").replace(/^.*To be damaged.*"type":"assistant".*$/m, '{"ty'),
      );

    const { imported, problems } = await run();
    expect(imported).toBe(2);
    expect(problems.toSorted()).toEqual([
      expect.stringContaining(`${plain} is not a git repository`),
      expect.stringContaining(`There is no folder at ${gone}`),
      expect.stringMatching(/Aardvark.*is damaged/),
    ]);
    const { hits } = await it.api.history.search({ text: "intact" });
    expect(hits).toMatchObject([{ turn: 2, excerpt: "Intact" }]);
    thread = hits[0].thread;
    expect((await it.api.threads.turns({ thread })).map(answerText)).toEqual(["", "Intact"]);

    const inPlain = (await it.api.threads.list({})).find(({ cwd }) => cwd === plain).id;
    await expect(it.say(inPlain, "Too early")).rejects.toThrow(/git init/);
    it.git(plain, "init", "-qb", "main");
    expect(await it.say(inPlain, "Now it works")).toMatchObject({ number: 2, status: "completed" });
  });

  test("a turn that the user took back in the agent goes from the thread too", async () => {
    if (agent === "zcode") {
      const db = new Sqlite(zcodeStore(it.home), { readonly: true });
      const { sessionId } = JSON.parse(cursor);
      const ids = db.prepare("SELECT id FROM message WHERE session_id = ? ORDER BY sequence").pluck().all(sessionId);
      const target = db.prepare('SELECT message_id FROM part WHERE data LIKE \'%"text":"Second"%\'').pluck().get();
      db.close();
      const revert = {
        targetMessageID: target,
        keptMessageIDs: ids.slice(0, ids.indexOf(target)),
        branchCutAfterMessageID: ids.at(-1),
      };
      changeStore("UPDATE session SET revert = ? WHERE id = ?", JSON.stringify(revert), sessionId);
    } else {
      const lines = readFileSync(transcript(), "utf8").trim().split("\n");
      const second = JSON.parse(lines.find((line) => line.includes('"role":"user","content":"Second"')));
      const branch = { ...second, uuid: crypto.randomUUID(), message: { role: "user", content: "Instead" } };
      writeFileSync(transcript(), [...lines, JSON.stringify(branch), ""].join("\n"));
    }
    expect(await run()).toMatchObject({ updated: 1 });
    expect(await prompts()).toEqual(agent === "zcode" ? ["Aardvark"] : ["Aardvark", "Instead"]);
    expect((await it.api.history.search({ text: "intact" })).hits).toEqual([]);
  });

  test("a thread whose folder is gone goes on once its project is relocated", async () => {
    const { projectId: project } = await it.api.threads.get({ thread });
    const path = makeRepository(it.home, "moved", { "a.txt": "a\n" });
    await it.api.projects.relocate({ project, path });
    await it.api.threads.update({ thread, mode: "full" });
    const prompt = it.running("touch here");
    expect(await it.say(thread, prompt)).toMatchObject({ files: [{ path: "here" }] });
    expect(it.model.lastRequest(prompt).text).toContain("Aardvark");
  });
});
