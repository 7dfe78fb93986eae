import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { bash, say, wait } from "../../../../../e2e/support/script.ts";
import { MemoryLost } from "../../agent.ts";
import { ended, textOf, type Thread, until } from "../harness.ts";
import type { CaseContext, DefineCase } from "../target.ts";

/** Which of these prompts the model is still shown. */
async function remembered({ script, model, expect }: CaseContext, thread: Thread, prompts: string[]) {
  const question = script([say("I recall.")]);
  expect(textOf(await thread.run(question))).toBe("I recall.");
  return prompts.filter((prompt) => model.lastRequest(question).text.includes(prompt));
}

async function twoTurns({ open, script }: CaseContext, options = {}) {
  const thread = await open(options);
  const prompts = [script([say("One.")]), script([say("Two.")])];
  for (const prompt of prompts) await thread.run(prompt);
  return { thread, prompts, afterFirst: { cursor: thread.turns[0].rewindPoint, fork: true } };
}

export function memoryCases(test: DefineCase) {
  test("a session resumes after a restart", async (context) => {
    const before = await context.load();
    const { thread, prompts } = await twoTurns(context, { agent: before });
    await before.dispose();
    const resumed = await context.open({ cwd: thread.cwd, resume: { cursor: thread.cursor, fork: false } });
    context.expect(await remembered(context, resumed, prompts)).toEqual(prompts);
    context.expect(resumed.turns).toHaveLength(1);
  });

  test(
    "a fork forgets the later turns, also once resumed, and leaves its source intact",
    async (context) => {
      const { open, expect } = context;
      const { thread, prompts, afterFirst } = await twoTurns(context);
      const { cwd } = thread;
      await thread.close();
      const fork = await open({ cwd, resume: afterFirst });
      expect(await remembered(context, fork, prompts)).toEqual([prompts[0]]);
      await fork.close();
      const resumedFork = await open({ cwd, resume: { cursor: fork.cursor, fork: false } });
      expect(await remembered(context, resumedFork, prompts)).toEqual([prompts[0]]);
      const source = await open({ cwd, resume: { cursor: thread.cursor, fork: false } });
      expect(await remembered(context, source, prompts)).toEqual(prompts);
    },
    "rewind",
  );

  test(
    "a fork into another folder works there, beside its source",
    async (context) => {
      const { open, script, expect } = context;
      const { thread, prompts, afterFirst } = await twoTurns(context);
      const fork = await open({ resume: afterFirst, projectPath: thread.cwd });
      expect(await remembered(context, fork, prompts)).toEqual([prompts[0]]);
      await fork.run(script([bash("touch here")]));
      expect([fork, thread].map(({ cwd }) => existsSync(join(cwd, "here")))).toEqual([true, false]);
      expect(await remembered(context, thread, prompts)).toEqual(prompts);
    },
    "rewind",
  );

  test(
    "a stopped turn's rewind point, if it has one, knows that turn and nothing later",
    async (context) => {
      const { open, script, expect } = context;
      const thread = await open();
      const prompts = [script([say("Half"), wait()]), script([say("Later.")])];
      const turn = await thread.start(prompts[0]);
      await until(() => textOf(turn));
      await thread.session.stop();
      const { rewindPoint } = await ended(turn);
      expect((await thread.run(prompts[1])).rewindPoint).toBeDefined();
      if (!rewindPoint) return;
      const fork = await open({ cwd: thread.cwd, resume: { cursor: rewindPoint, fork: true } });
      expect(await remembered(context, fork, prompts)).toEqual([prompts[0]]);
    },
    "rewind",
  );

  test("a session that the agent does not have is MemoryLost", async ({ open, script, expect }) => {
    const thread = await open();
    const { rewindPoint } = await thread.run(script([say("One.")]));
    const unknown = (cursor) =>
      cursor.replaceAll(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|(?<=ses_)\w+/g, () => randomUUID());
    const resumes = [
      { cursor: unknown(thread.cursor), fork: false },
      { cursor: "another agent's cursor", fork: false },
      ...(rewindPoint ? [{ cursor: unknown(rewindPoint), fork: true }] : []),
    ];
    for (const resume of resumes) await expect(open({ cwd: thread.cwd, resume })).rejects.toThrow(MemoryLost);
  });

  test(
    "/compact replaces the history with a summary, and a rewind can go back before it",
    async (context) => {
      const { open, model, target, has, expect } = context;
      const { thread, prompts, afterFirst } = await twoTurns(context);
      const turn = await thread.run("/compact");
      expect(turn).toMatchObject({ outcome: "completed", items: [{ kind: "compaction", status: "done" }] });
      const replaced = has("fullCompaction") ? prompts[0] : "One.";
      expect(await remembered(context, thread, [replaced, "Scripted summary."])).toEqual(["Scripted summary."]);
      expect(model.requests.some(({ purpose, text }) => purpose === "compaction" && text.includes(prompts[0]))).toBe(
        true,
      );
      if (!target.definition.capabilities.rewind) return;
      const fork = await open({ cwd: thread.cwd, resume: afterFirst });
      expect(await remembered(context, fork, [...prompts, "Scripted summary."])).toEqual([prompts[0]]);
    },
    "compact",
  );
}
