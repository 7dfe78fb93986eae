import { bash, cut, fail, say } from "../../../../../e2e/support/script.ts";
import { ended, textOf, until } from "../harness.ts";
import { heldCommand, isAlive, ownAncestor } from "../processes.ts";
import type { DefineCase } from "../target.ts";

/** A reply that differs the first time it is asked for. */
function firstThen(first, later) {
  let asked = 0;
  return () => (asked++ ? later : first);
}

export function failureCases(test: DefineCase) {
  test("when the process dies the session closes, its command ends, and it can be resumed", async (context) => {
    const { open, load, script, model, expect } = context;
    // An instance of its own, because an agent's threads may share a process.
    const agent = await load();
    const thread = await open({ agent });
    const first = script([say("Noted.")]);
    await thread.run(first);
    const held = heldCommand(thread.cwd);
    const turn = await thread.start(script([bash(held.command)]));
    const pid = await held.started();
    process.kill(ownAncestor(pid), "SIGKILL");
    await ended(turn);
    expect(thread.events.at(-1)).toEqual({ type: "closed", error: { message: expect.stringMatching(/\w/) } });
    await until(() => !isAlive(pid));

    const resumed = await open({ agent, cwd: thread.cwd, resume: { cursor: thread.cursor, fork: false } });
    const next = script([say("Back.")]);
    expect(textOf(await resumed.run(next))).toBe("Back.");
    expect(model.lastRequest(next).text).toContain(first);
  });

  test("a refused key fails fast with its status, and the session goes on", async ({ open, script, model, expect }) => {
    const thread = await open();
    const prompt = script([fail(401, "That key is wrong")]);
    const turn = await thread.run(prompt);
    expect(turn).toMatchObject({
      outcome: "failed",
      error: { httpStatus: 401, message: expect.stringMatching(/key/) },
    });
    expect(textOf(turn)).toBe("");
    expect(model.requests.filter(({ text }) => text.includes(prompt)).length).toBeLessThanOrEqual(3);
    expect((await thread.run(script([say("Better.")]))).outcome).toBe("completed");
  });

  test("a retry shows as it happens", async ({ open, script, has, expect }) => {
    const thread = await open();
    const status = has("reasonOf500") ? 500 : 502;
    const turn = await thread.run(script(firstThen([fail(status, "Try later")], [say("Recovered.")])));
    expect(turn).toMatchObject({
      outcome: "completed",
      items: [
        { kind: "retry", ...(has("retryStatus") && { httpStatus: status }), attempt: expect.any(Number) },
        { text: "Recovered." },
      ],
    });
  });

  test("a lasting failure gives the endpoint's reason, with no other model tried", async (context) => {
    const { open, script, model, has, expect } = context;
    const thread = await open();
    const status = has("reasonOf500") ? 500 : 502;
    const prompt = script([fail(status, "The disk is on fire")]);
    expect(await thread.run(prompt)).toMatchObject({
      outcome: "failed",
      error: { httpStatus: status, message: expect.stringContaining("The disk is on fire") },
    });
    const tried = model.requests.filter(({ text }) => text.includes(prompt)).map((request) => request.model);
    expect(new Set(tried).size).toBe(1);
  });

  for (const reset of [false, true]) {
    test(`an answer cut by a ${reset ? "reset" : "clean close"} is never a success`, async ({
      open,
      script,
      has,
      expect,
    }) => {
      const thread = await open();
      const turn = await thread.run(script(firstThen([say("Half an ans"), cut(reset)], [say("A whole answer.")])));
      if (!reset && !has("freshAnswers"))
        expect(turn.items.map(({ kind }) => kind).sort()).toEqual(["retry", "text", "text"]);
      else if (turn.outcome === "completed") expect(textOf(turn)).toBe("A whole answer.");
      else expect(turn).toMatchObject({ outcome: "failed", error: { message: expect.stringMatching(/\w/) } });
    });
  }

  test("generateText throws the endpoint's reason", async ({ agent, script, expect }) => {
    await expect(agent.generateText(script([fail(401, "That key is wrong")]), null)).rejects.toThrow(/key/);
  });
}
