import { expect, onTestFinished, test } from "vitest";
import { say, wait } from "../../../e2e/support/script.ts";
import { claudeTarget } from "./testing/claude.ts";
import { codexTarget } from "./testing/codex.ts";
import { startBench } from "./testing/harness.ts";
import { opencodeTarget } from "./testing/opencode.ts";
import { zcodeTargets } from "./testing/zcode.ts";

const targets = [claudeTarget, ...zcodeTargets, codexTarget, opencodeTarget].filter(
  ({ name }) => !process.env.SKEIN_TEST_QUICK || !name.startsWith("zcode") || name === "zcode 4.2.4",
);

test.each(targets)("$name: aborting generateText closes the stalled model request", async (target) => {
  const { agent, model, close } = await startBench(target.definition, target);
  onTestFinished(close);
  const prompt = model.on("Stall this request", [say("Half"), wait()]);
  const controller = new AbortController();
  const result = agent.generateText(prompt, null, controller.signal).catch((error) => error);
  const listRequests = () => model.requests.filter(({ text, purpose }) => purpose !== "title" && text.includes(prompt));
  await expect.poll(listRequests).toMatchObject([{ isClosed: false }]);

  controller.abort(new Error("Cancelled by the caller"));
  expect(await result).toBe(controller.signal.reason);
  await expect.poll(listRequests).toMatchObject([{ isClosed: true }]);
  expect(await agent.generateText(model.on("Answer this request", [say("A subject")]), null)).toBe("A subject");
  expect(listRequests()).toHaveLength(1);
});
