import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { answerText } from "#shared/timeline.ts";
import { textOf, useEngine } from "../testing/harness.ts";
import { migrations } from "./migrations.ts";
import { loadSample } from "./testing/load-sample.ts";

// `scripts/format-sample.ts` makes these.
const samples = join(import.meta.dirname, "testing/formats");
const it = useEngine();

test("today's format has a sample", () => expect(readdirSync(samples)).toContain(String(migrations.length)));

test.each(readdirSync(samples))("data in format %s opens, restores and goes on", async (format) => {
  await loadSample(it, join(samples, format));
  await it.restart();

  expect(await it.api.app.settings()).toMatchObject({ theme: "dark", defaultMode: "full" });
  const [{ id: thread, cwd }] = await it.api.threads.list({});
  const { turns, state } = await it.view(thread);
  expect(turns.map(answerText)).toEqual(["Answer 1.", "Answer 2."]);
  expect(state.queue).toMatchObject([{ prompt: { text: "Still waiting" } }]);

  await it.api.threads.rebuild({ thread });
  expect([textOf(cwd, "cart.js"), textOf(cwd, "notes.md")]).toEqual(["total = 1\n", "Notes\n"]);
  expect(statSync(join(cwd, "secret")).mode & 0o777).toBe(0o600);
  await it.api.checkpoints.undo({ thread });
  expect([existsSync(join(cwd, "cart.js")), (await it.view(thread)).turns.length]).toEqual([false, 3]);
  await it.api.threads.queue.resume({ thread });
  expect(await it.settled(thread)).toMatchObject({ number: 4, status: "completed" });
  expect(it.model.lastRequest("Still waiting").text).toContain("Step <1>");
});
