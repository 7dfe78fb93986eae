import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { bash, edit, read, say, write } from "../../../../../e2e/support/script.ts";
import { ended, textOf, toolsOf, until } from "../harness.ts";
import type { DefineCase } from "../target.ts";

// An agent may ask about a read too, which the thread's policy then lets pass.
const isEdit = ({ call }) => call.kind !== "read";
const option = (label: string) => ({ label, description: `Choose ${label}` });
const allQuestions = [
  { text: "Which colour?", header: "Colour", multiSelect: false, options: ["Red", "Blue"].map(option) },
  { text: "Which sizes?", header: "Sizes", multiSelect: true, options: ["Tiny", "Medium", "Huge"].map(option) },
];

export function requestCases(test: DefineCase) {
  test("an edit waits for approval, shows its diff first, and asks again next time", async ({
    open,
    script,
    expect,
  }) => {
    const contentsWhenAsked = [];
    const thread = await open({
      files: { "a.txt": "one\ntwo\n" },
      answer: (request) => (isEdit(request) && contentsWhenAsked.push(readFileSync(path, "utf8")), { kind: "allow" }),
    });
    const path = join(thread.cwd, "a.txt");
    const turn = await thread.run(script([read(path)], [edit(path, "two", "2")], [write(path, "one\n")]));
    const approval = (lines) => ({
      kind: "approval",
      call: { kind: "edit", files: [{ path, hunks: expect.stringContaining(lines) }] },
    });
    expect(turn.requests.filter(isEdit)).toMatchObject([approval("-two\n+2\n"), approval(" one\n-2\n")]);
    expect(contentsWhenAsked).toEqual(["one\ntwo\n", "one\n2\n"]);
    expect(readFileSync(path, "utf8")).toBe("one\n");
  });

  test("a denied command does not run, and the model learns why", async ({ open, script, model, expect }) => {
    const thread = await open({ answer: () => ({ kind: "deny", reason: "Not on a Friday." }) });
    const prompt = script([bash("touch made")], [say("Understood.")]);
    const turn = await thread.run(prompt);
    expect(turn).toMatchObject({
      outcome: "completed",
      requests: [{ kind: "approval", call: { kind: "command", command: "touch made" } }],
      items: [{ kind: "tool", status: "denied" }, { text: "Understood." }],
    });
    expect(existsSync(join(thread.cwd, "made"))).toBe(false);
    expect(model.lastRequest(prompt).text).toContain("Not on a Friday.");
  });

  test("a stop withdraws an open request", async ({ open, script, expect }) => {
    let signal: AbortSignal;
    const thread = await open({ answer: (_, given) => ((signal = given), new Promise(() => {})) });
    const turn = await thread.start(script([bash("touch made")]));
    await until(() => signal);
    await thread.session.stop();
    expect((await ended(turn)).outcome).toBe("interrupted");
    await until(() => signal.aborted);
    expect(existsSync(join(thread.cwd, "made"))).toBe(false);
  });

  test("questions take free text and several choices, and can be cancelled", async (context) => {
    const { open, script, model, target, has, expect } = context;
    const questions = allQuestions.map((one) => ({ ...one, multiSelect: one.multiSelect && has("multiSelect") }));
    const answers = [{ kind: "answers", answers: [["Sea green"], ["Tiny", "Huge"]] }, { kind: "deny" }];
    const thread = await open({ answer: () => answers.shift() });
    const prompt = script([target.askQuestions(questions)], [say("Thanks.")]);
    const turn = await thread.run(prompt);
    expect(turn.requests).toMatchObject([{ kind: "questions", questions }]);
    const { messages } = model.lastRequest(prompt);
    const told = messages.find(({ text }) => text.includes("Sea green")).text;
    expect(told).toMatch(/Tiny.*Huge/);
    expect(told).not.toContain("Medium");
    const cancelled = await thread.run(script([target.askQuestions(questions)]));
    expect(cancelled.requests).toHaveLength(1);
    expect(cancelled.outcome).not.toBe("failed");
    expect([turn, cancelled].flatMap(toolsOf)).toEqual([]);
  });

  test("a plan goes back with feedback, and once approved is carried out in the same turn", async (context) => {
    const { open, script, model, home, target, expect } = context;
    const answers = [
      { kind: "deny", reason: "Add tests." },
      { kind: "allow", note: "Keep it short." },
      { kind: "allow" },
    ];
    const thread = await open({ answer: () => answers.shift() });
    const path = join(thread.cwd, "built.txt");
    const prompt = script(
      ...target.proposePlan("# First plan", home.path),
      ...target.proposePlan("# Plan with tests", home.path),
      [write(path, "built\n")],
      [say("Built.")],
    );
    const turn = await thread.run(prompt, { planning: true });
    expect(turn.requests).toMatchObject([
      { kind: "plan", markdown: "# First plan" },
      { kind: "plan", markdown: "# Plan with tests" },
      { kind: "approval", call: { kind: "edit" } },
    ]);
    expect(model.lastRequest(prompt).text).toContain("Add tests.");
    expect(model.lastRequest(prompt).text).toContain("Keep it short.");
    expect(toolsOf(turn)).toMatchObject([{ status: "done", call: { files: [{ path }] } }]);
    expect(textOf(turn)).toBe("Built.");
    expect(thread.events).not.toContainEqual({ type: "planning" });
  });

  test(
    "the model can start planning, changes nothing unasked then, and the next turn can work",
    async (context) => {
      const { open, script, target, expect } = context;
      let answer = { kind: "deny" };
      const thread = await open({ answer: () => answer });
      const [path, made] = ["early.txt", "made"].map((name) => join(thread.cwd, name));
      const turn = await thread.run(script([target.enterPlan()], [write(path, "x")], [bash("touch made")]));
      expect(thread.events).toContainEqual({ type: "planning" });
      expect(toolsOf(turn).map(({ call }) => call.kind)).toEqual(["edit", "command"]);
      expect([path, made].filter(existsSync)).toEqual([]);
      answer = { kind: "allow" };
      await thread.run(script([write(path, "x")]));
      expect(existsSync(path)).toBe(true);
    },
    "ownPlanning",
  );
}
