import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { bash, edit, read, say, think, wait, write } from "../../../../../e2e/support/script.ts";
import { ended, textOf, toolsOf, until } from "../harness.ts";
import { heldCommand } from "../processes.ts";
import type { DefineCase } from "../target.ts";

const onePixelPng = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

export function conversationCases(test: DefineCase) {
  test("text, reasoning and tools stream in the order they happened", async ({ open, script, expect }) => {
    const thread = await open({ files: { "a.txt": "one\n" } });
    const seen = Promise.withResolvers<void>();
    const last = "Done: 完成 🧶\u2028end";
    const turn = await thread.start(
      script(
        [think("Let me see."), say("Reading."), wait(seen.promise), read(join(thread.cwd, "a.txt"))],
        [think("Seen."), say(last, { chunks: 9 })],
      ),
    );
    await until(() => textOf(turn) === "Reading.");
    seen.resolve();
    expect(await ended(turn)).toMatchObject({
      outcome: "completed",
      items: [
        { kind: "reasoning", text: "Let me see." },
        { kind: "text", text: "Reading." },
        { kind: "tool", status: "done" },
        { kind: "reasoning", text: "Seen." },
        { kind: "text", text: last },
      ],
    });
  });

  test("each tool gets a row of its kind", async ({ open, script, expect }) => {
    const thread = await open({ files: { "a.txt": "one\ntwo\nthree\nfour\n" } });
    const [path, created] = ["a.txt", "new.txt"].map((name) => join(thread.cwd, name));
    const failing = "echo oops; touch made; exit 3";
    const turn = await thread.run(
      script(
        [read(path, { fromLine: 2, lines: 2 })],
        [read(path)],
        [edit(path, "two", "2")],
        [write(created, "fresh\n")],
        [bash("echo fine")],
        [bash(failing)],
        [read(join(thread.cwd, "missing.txt"))],
      ),
    );
    const containing = (text) => expect.stringContaining(text);
    expect(toolsOf(turn)).toMatchObject([
      { status: "done", call: { kind: "read", path, fromLine: 2, toLine: 3 } },
      { status: "done", call: { kind: "read", path } },
      { status: "done", call: { kind: "edit", files: [{ path, hunks: containing(" one\n-two\n+2\n three\n") }] } },
      { status: "done", call: { kind: "edit", files: [{ path: created, hunks: containing("+fresh\n") }] } },
      { status: "done", call: { kind: "command" }, exitCode: 0, output: containing("fine") },
      { call: { command: failing }, exitCode: 3, output: containing("oops"), durationMs: expect.any(Number) },
      { status: "failed", call: { kind: "read" }, output: expect.stringMatching(/\w/) },
    ]);
    expect(readFileSync(path, "utf8")).toBe("one\n2\nthree\nfour\n");
    expect(turn.outcome).toBe("completed");
  });

  test("the session's variables reach its commands, and no other's", async ({ open, script, expect }) => {
    for (const port of ["4101", "4102"]) {
      const thread = await open({ env: { SKEIN_PORT: port } });
      await thread.run(script([bash('echo "$SKEIN_PORT,$ELECTRON_RUN_AS_NODE" > env.txt')]));
      expect(readFileSync(join(thread.cwd, "env.txt"), "utf8")).toBe(`${port},\n`);
    }
  });

  test(
    "a steer joins the running turn, and is refused after it",
    async ({ open, script, model, expect }) => {
      const thread = await open();
      const held = heldCommand(thread.cwd);
      const turn = await thread.start(script([bash(held.command)]));
      await held.started();
      const text = script([say("Steered.")]);
      const steered = thread.session.steer({ text, images: [] });
      await Promise.race([steered, until(() => toolsOf(turn)[0]?.output)]);
      held.release();
      expect(await steered).toBe(true);
      expect(textOf(await ended(turn))).toContain("Steered.");
      expect(await thread.session.steer({ text: "a steer too late", images: [] })).toBe(false);
      const next = script([say("Next.")]);
      await thread.run(next);
      expect(model.lastRequest(next).text).not.toContain("a steer too late");
      expect(thread.turns.map(({ outcome }) => outcome)).toEqual(["completed", "completed"]);
    },
    "steer",
  );

  test(
    "a steer during the last words is either answered in the turn or handed back",
    async ({ open, script, model, expect }) => {
      const thread = await open();
      const sent = Promise.withResolvers<void>();
      const turn = await thread.start(script([say("Nearly done."), wait(sent.promise)]));
      await until(() => textOf(turn));
      const text = script([say("Steered.")]);
      const steered = thread.session.steer({ text, images: [] });
      setImmediate(sent.resolve);
      const taken = await steered;
      expect(textOf(await ended(turn)).includes("Steered.")).toBe(taken);
      const next = script([say("Next.")]);
      expect(textOf(await thread.run(next))).toBe("Next.");
      expect(model.lastRequest(next).text.includes(text)).toBe(taken);
      expect(thread.turns).toHaveLength(2);
    },
    "steer",
  );

  test(
    "a steer that a stop overtakes is reported as delivered only if the model gets it",
    async ({ open, script, model, expect }) => {
      const thread = await open();
      const held = heldCommand(thread.cwd);
      const turn = await thread.start(script([bash(held.command)]));
      await held.started();
      const text = "a steer before the stop";
      const steered = thread.session.steer({ text, images: [] });
      // No event tells that the agent has accepted the message, and the expectation holds either way.
      await Promise.race([steered, sleep(500)]);
      await thread.session.stop();
      await ended(turn);
      const isDelivered = await steered;
      const next = script([say("Next.")]);
      await thread.run(next);
      expect(model.lastRequest(next).text.split(text).length - 1).toBe(isDelivered ? 1 : 0);
    },
    "steer",
  );

  test("the model and the thinking level switch between turns", async ({
    open,
    script,
    model,
    models,
    target,
    expect,
  }) => {
    const thread = await open();
    async function requestWith(options) {
      const prompt = script([say("Yes.")]);
      expect((await thread.run(prompt, options)).outcome).toBe("completed");
      return model.lastRequest(prompt);
    }
    // Beyond "max" are modes, which an agent spells in its own way.
    const [{ id, efforts: offered }, other] = [models[0], models.at(-1)];
    const efforts = offered.slice(0, offered.indexOf("max") + 1 || undefined);
    const low = await requestWith({ model: id, effort: efforts[0] });
    const high = await requestWith({ model: id, effort: efforts.at(-1) });
    expect([low, high].map(target.effortOf)).toEqual([efforts[0], efforts.at(-1)]);
    const switched = await requestWith({ model: other.id });
    expect(switched.model).not.toBe(low.model);
    expect(switched.text).toContain(low.text.match(/prompt#[\w-]+/)[0]);
    expect((await requestWith({ model: id })).model).toBe(low.model);
  });

  test("an image reaches a model that takes images", async ({ open, script, model, models, expect }) => {
    const thread = await open();
    const path = join(thread.cwd, "dot.png");
    writeFileSync(path, onePixelPng, "base64");
    const text = script([say("A dot.")]);
    const images = [{ path, name: "dot.png", mime: "image/png" }];
    const turn = await thread.run({ text, images }, { model: models.find(({ images }) => images).id });
    expect(textOf(turn)).toBe("A dot.");
    expect(JSON.stringify(model.lastRequest(text).body)).toContain(onePixelPng.slice(0, 24));
  });

  test("todos are a list, not a row", async ({ open, script, target, expect }) => {
    const thread = await open();
    const todos = [
      { content: "Read", status: "completed" },
      { content: "Write", status: "in_progress" },
      { content: "Test", status: "pending" },
    ];
    const turn = await thread.run(script([target.writeTodos(todos)]));
    expect(thread.state.todos).toEqual([
      { text: "Read", status: "done" },
      { text: "Write", status: "active" },
      { text: "Test", status: "pending" },
    ]);
    expect(toolsOf(turn)).toEqual([]);
  });

  test("usage counts one turn, and the context meter follows", async ({ open, script, has, expect }) => {
    const thread = await open();
    const first = await thread.run(script([bash("echo one")], [say("Two requests.")]));
    const second = await thread.run(script([say("One request.")]));
    expect(first.usage).toMatchObject({ inputTokens: 2400, outputTokens: 80 });
    expect(second.usage).toMatchObject({ inputTokens: 1200, outputTokens: 40 });
    // Nobody knows what the scripted endpoint charges.
    expect(second.usage.costUsd).toBeUndefined();
    const { usedTokens, maxTokens, sources } = await until(() => thread.state.context);
    expect(usedTokens).toBeGreaterThanOrEqual(1200);
    expect(maxTokens).toBeGreaterThan(usedTokens);
    if (has("contextSources")) expect(sources.reduce((sum, { share }) => sum + share, 0)).toBeCloseTo(1);
  });

  test(
    "a title follows the first message, if one is wanted",
    async ({ open, script, model, expect }) => {
      model.title = "Mend the login form";
      const titles = (thread) => thread.events.filter(({ type }) => type === "title").map(({ title }) => title);
      const [unwanted, wanted] = [await open(), await open({ wantsTitle: true })];
      for (const thread of [unwanted, wanted]) await thread.run(`Please mend the login form. ${script([say("Yes.")])}`);
      await until(() => titles(wanted).length);
      expect([titles(unwanted), titles(wanted)]).toEqual([[], [model.title]]);
    },
    "titles",
  );

  test("generateText gives one answer, with no tools", async ({ agent, script, model, expect }) => {
    const prompt = script([say("Fix the parser")]);
    expect(await agent.generateText(prompt, null)).toBe("Fix the parser");
    expect(model.requests.filter(({ text }) => text.includes(prompt))).toMatchObject([{ purpose: "text" }]);
  });
}
