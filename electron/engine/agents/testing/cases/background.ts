import { existsSync } from "node:fs";
import { join } from "node:path";
import { bash, say, wait, write } from "../../../../../e2e/support/script.ts";
import { ended, textOf, toolsOf, until } from "../harness.ts";
import { heldCommand, isAlive } from "../processes.ts";
import type { CaseContext, DefineCase } from "../target.ts";

async function startTask({ open, script, target, expect }: CaseContext) {
  const thread = await open();
  const task = heldCommand(thread.cwd, "task");
  const turn = await thread.run(
    script([target.backgroundCommand(task.command)], [say("Started.")], [say("It ended.")]),
  );
  expect(turn.outcome).toBe("completed");
  const pid = await task.started();
  await until(() => thread.state.tasks.length);
  expect(thread.state.tasks).toEqual([{ id: expect.any(String), label: expect.stringContaining(task.command) }]);
  return { thread, task, pid };
}

/** Had anything followed a stop, it would have come before this turn or be mixed into it. */
async function expectQuiet({ script, expect }: CaseContext, thread) {
  const turn = await thread.run(script([say("Still here.")]));
  expect([turn.outcome, textOf(turn)]).toEqual(["completed", "Still here."]);
  expect(thread.turns.filter(({ reason }) => reason)).toEqual([]);
}

export function backgroundCases(test: DefineCase) {
  test("a running command shows its output, and a stop ends it", async (context) => {
    const { open, script, expect } = context;
    const thread = await open();
    const held = heldCommand(thread.cwd);
    const turn = await thread.start(script([bash(held.command)], [say("Never said.")]));
    const pid = await held.started();
    await until(() => toolsOf(turn)[0]?.output.includes("waiting"));
    expect(toolsOf(turn)[0].status).toBe("running");
    await thread.session.stop();
    expect((await ended(turn)).outcome).toBe("interrupted");
    expect(turn.error).toBeUndefined();
    // The engine closes a row that is left running.
    expect(turn.items).toMatchObject([{ status: expect.stringMatching(/^(stopped|running)$/) }]);
    await until(() => !isAlive(pid));
    await expectQuiet(context, thread);
  });

  test("a stop keeps the text so far, works at once after a send, and is harmless when idle", async (context) => {
    const { open, script, expect } = context;
    const thread = await open();
    const turn = await thread.start(script([say("So far"), wait()]));
    await until(() => textOf(turn) === "So far");
    await thread.session.stop();
    expect([(await ended(turn)).outcome, textOf(turn)]).toEqual(["interrupted", "So far"]);
    const hasty = await thread.start(script([wait()]));
    await thread.session.stop();
    expect((await ended(hasty)).outcome).toBe("interrupted");
    await thread.session.stop();
    await expectQuiet(context, thread);
  });

  test("closing a busy session ends its command", async ({ open, script }) => {
    const thread = await open();
    const held = heldCommand(thread.cwd);
    await thread.start(script([bash(held.command)]));
    const pid = await held.started();
    await thread.close();
    await until(() => !isAlive(pid));
  });

  test("a subagent's work is nested under its call and done within the turn", async (context) => {
    const { open, script, target, has, expect } = context;
    const thread = await open();
    const path = join(thread.cwd, "by-subagent.txt");
    const prompt = script([write(path, "hello\n")], [say("The file is written.")]);
    const turn = await thread.run(script([target.subagent("Write a file", prompt)], [say("Delegated.")]));
    const [call, inner] = toolsOf(turn);
    expect(call).toMatchObject({ status: "done", call: { kind: "subagent" } });
    if (has("blockingSubagents")) expect(call.call).toMatchObject({ description: "Write a file", prompt });
    expect(call.output).toContain("The file is written.");
    expect(inner).toMatchObject({ parentId: call.id, status: "done", call: { kind: "edit", files: [{ path }] } });
    expect(turn.requests).toMatchObject([{ kind: "approval", call: { kind: "edit" } }]);
    expect(textOf(turn)).not.toContain("The file is written.");
    expect(existsSync(path)).toBe(true);
  });

  test("a stop ends a subagent and its command", async (context) => {
    const { open, script, target, expect } = context;
    const thread = await open();
    const held = heldCommand(thread.cwd);
    const turn = await thread.start(script([target.subagent("Wait", script([bash(held.command)]))]));
    const pid = await held.started();
    await thread.session.stop();
    expect((await ended(turn)).outcome).toBe("interrupted");
    await until(() => !isAlive(pid));
    await expectQuiet(context, thread);
  });

  test(
    "a background task outlives its turn, and its end starts a turn of the agent's",
    async (context) => {
      const { thread, task } = await startTask(context);
      task.release();
      const turn = await ended(await until(() => thread.turns[1]));
      context.expect(turn).toMatchObject({ reason: context.expect.stringMatching(/\w/), outcome: "completed" });
      context.expect(textOf(turn)).toBe("It ended.");
      await until(() => thread.state.tasks.length === 0);
    },
    "wakeUps",
  );

  test(
    "a background task can be cancelled",
    async (context) => {
      const { thread, pid } = await startTask(context);
      await thread.session.cancelTask(thread.state.tasks[0].id);
      await until(() => !isAlive(pid) && thread.state.tasks.length === 0);
    },
    "tasks",
  );

  test(
    "a stop ends the background tasks of earlier turns, and no turn follows",
    async (context) => {
      const { thread, pid } = await startTask(context);
      const turn = await thread.start(context.script([say("Working"), wait()]));
      await until(() => textOf(turn));
      await thread.session.stop();
      context.expect((await ended(turn)).outcome).toBe("interrupted");
      await until(() => !isAlive(pid) && thread.state.tasks.length === 0);
      await expectQuiet(context, thread);
    },
    "tasks",
  );
}
