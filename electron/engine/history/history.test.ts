import { renameSync, writeFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { limits } from "#shared/limits.ts";
import { generateZCodeStore, needles } from "../../../bench/history-data.ts";
import { zcodeStore } from "../../../e2e/support/own-sessions.ts";
import { say, wait } from "../../../e2e/support/script.ts";
import { useEngine } from "../testing/harness.ts";

const it = useEngine();
const search = async (text: string, project?: string) => (await it.api.history.search({ text, project })).hits;

describe("search", () => {
  let project, thread;
  test("finds a turn once it has ended", async () => {
    expect(await search("zebra")).toEqual([]);
    project = await it.addProject();
    const answer = 'Renamed getUserById in "src/a-b.ts" (NEAR* OR not: ^col). 数据库连接已经修复。';
    thread = (await it.start(project, it.model.on("Fix the ÉCLAIR lookup", [say(answer)]))).id;
    await it.settled(thread);
    await it.say(thread, it.model.on("Now the zebra", [say("One zebra, then another Zebra.")]));
    expect(await search("zebra")).toEqual([{ thread, turn: 2, item: null, where: "prompt", excerpt: "Now the zebra" }]);
  });

  test.each(["userby", "ERBYI", "连接", "库", "修复 renamed", '"src/a-b.ts"', "(NEAR* OR", "not: ^col", "*"])(
    "finds %s",
    async (text) => {
      expect(await search(text)).toMatchObject([{ thread, turn: 1, where: "answer" }]);
    },
  );

  test.each(["接连", "zebra OR giraffe", "zeb*", "", "\0"])("finds nothing for %j", async (text) => {
    expect(await search(text)).toEqual([]);
  });

  test("covers prompts and titles, and keeps to a project", async () => {
    expect(await search("éclair")).toMatchObject([{ turn: 1, item: null, where: "prompt" }]);
    await it.api.threads.update({ thread, title: "Pastry work" });
    expect(await search("pastry", project.id)).toMatchObject([{ thread, where: "title", excerpt: "Pastry work" }]);
    expect(await search("zebra", (await it.addProject()).id)).toEqual([]);
  });

  test("finds each occurrence in a thread, also in its running turn", async () => {
    await it.api.threads.send({
      thread,
      prompt: { text: it.model.on("Go on", [say("A last zebra", { chunks: 1 }), wait()]) },
    });
    const turns = async () => (await it.api.history.find({ thread, text: "ZEBRA" })).map(({ turn }) => turn);
    await expect.poll(turns).toEqual([2, 2, 2, 3]);
    await it.api.threads.stop({ thread });
    expect((await search("zebra")).map(({ turn }) => turn)).toEqual([3, 2]);
  });

  test("follows a restore and its undo, mends its index, and forgets a deleted thread", async () => {
    await it.api.checkpoints.restore({ thread, turn: 1 });
    expect(await search("zebra")).toEqual([]);
    await it.engine.history.searcher.stop();
    writeFileSync(it.engine.home.searchIndex, "not a database");
    expect(await search("userby")).toHaveLength(1);
    await it.api.checkpoints.undo({ thread });
    expect(await search("zebra")).toHaveLength(2);
    await it.api.threads.delete({ thread });
    expect(await search("zebra")).toEqual([]);
  });
});

describe("a long import", () => {
  const agent = "zcode";
  const sessions = 60;
  const status = () => it.engine.history.runs.get(agent).status;
  beforeAll(() => generateZCodeStore(it.home, it.model, { sessions, projects: 2 }));

  /** Starts an import and returns as soon as its first thread has arrived. */
  async function begin() {
    const importing = it.api.history.import({ agent });
    while (!it.engine.history.isImporting || status().done === 0) await new Promise(setImmediate);
    return { importing };
  }

  test("keeps what has arrived when it is cancelled", async () => {
    const { importing } = await begin();
    expect(await it.api.threads.list({})).toHaveLength(sessions);
    await it.api.history.cancel({ agent });
    const { stage, imported } = await importing;
    expect(stage).toBe("cancelled");
    expect(imported).toBeLessThan(sessions);
    expect(await it.api.threads.list({})).toHaveLength(imported);
  });

  test("leaves threads that open, and a rest to import, when the engine quits in the middle", async () => {
    const { importing } = await begin();
    await Promise.allSettled([importing, it.restart()]);
    const { id: thread } = (await it.api.threads.list({})).at(-1);
    renameSync(zcodeStore(it.home), `${zcodeStore(it.home)}.away`);
    await expect(it.view(thread)).rejects.toThrow(/could not be imported/);
    renameSync(`${zcodeStore(it.home)}.away`, zcodeStore(it.home));
    expect((await it.api.threads.turns({ thread }))[0].prompt.text).toContain(needles.word);

    const live = await it.start(await it.addProject(), "Meanwhile");
    expect(await it.api.history.import({ agent })).toMatchObject({ stage: "done", problems: [] });
    expect(await it.settled(live.id)).toMatchObject({ status: "completed" });
    const threads = (await it.api.threads.list({})).filter(({ id }) => id !== live.id);
    const turns = await Promise.all(threads.map(({ id }) => it.api.threads.turns({ thread: id })));
    expect(turns.filter((some) => some.length > 0)).toHaveLength(sessions);
    const outputs = turns.flat().flatMap((turn) => turn.items.map((item) => item.output ?? ""));
    expect(outputs.some((output) => output.includes("bytes left out"))).toBe(true);
    expect(Math.max(...outputs.map((output) => output.length))).toBeLessThanOrEqual(limits.toolOutputBytes);
    expect(await search(needles.chinese)).toMatchObject([{ thread, turn: 1 }]);
  });

  test("fails clearly on a store that is none", async () => {
    writeFileSync(zcodeStore(it.home), "not a database");
    expect(await it.api.history.import({ agent })).toMatchObject({
      stage: "failed",
      problems: [expect.stringMatching(/ZCode's history at .* cannot be read/)],
    });
  });
});
