import { expect, test } from "vitest";
import { wait } from "../../../e2e/support/script.ts";
import { useEngine } from "../testing/harness.ts";

const t = useEngine();

test.each(["the caller aborts", "the engine stops"])("a stalled commit-message request ends when %s", async (cause) => {
  const { thread } = await t.threadWith(await t.addProject(), [`echo "${cause}" > a.txt`]);
  const marker = t.model.on(`+${cause}`, [wait()]);
  const findRequest = () => t.model.requests.find(({ text }) => text.includes(marker));
  const controller = new AbortController();
  const result = t.api.landing.suggestMessage({ thread }, { signal: controller.signal }).catch((error) => error);
  await expect.poll(findRequest).toMatchObject({ isClosed: false });

  if (cause === "the caller aborts") controller.abort();
  else await t.restart();
  expect(await result).toBeInstanceOf(Error);
  await expect.poll(findRequest).toMatchObject({ isClosed: true });
});
