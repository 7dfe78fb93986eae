import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { useFakeEngine } from "../fake-engine.ts";
import { createThread, land, steps } from "./steps.ts";
import { World } from "./world.ts";

// SKEIN_MODEL=FIRST_SEED:COUNT. A seed fixes a whole sequence, and a failure prints its steps.
const [firstSeed, count] = (process.env.SKEIN_MODEL ?? "1:36").split(":").map(Number);
const stepCount = 11;
const it = useFakeEngine();

async function runSequence(world: World) {
  await world.createProject();
  await createThread(world);
  const available = Object.entries(steps).filter(([, { needsWorktree }]) => !(needsWorktree && world.inPlace));
  const weights = Object.fromEntries(available.map(([name, { weight }]) => [name, weight]));
  async function runStep(name: string, thread, run = steps[name].run) {
    const base = world.readBase();
    for (const { oracle } of world.threads) oracle.observeBase(base);
    world.log.push(`${name} (thread ${world.threads.indexOf(thread) + 1})`);
    await run(world, thread);
  }
  for (let index = 0; index < stepCount; index++) {
    const thread = world.drawBoolean(0.7) ? world.threads.at(-1) : world.drawItem(world.threads);
    await runStep(world.drawWeighted(weights), thread);
  }
  for (const thread of world.threads) await runStep("land", thread, land);
  expect(world.runShell(world.project.root, "git fsck --no-dangling"), "git fsck").toMatchObject({ status: 0 });
}

test.each(Array.from({ length: count }, (_, index) => firstSeed + index))(
  "sequence %i loses and reverts nothing",
  async (seed) => {
    const world = new World(it, seed);
    try {
      await runSequence(world);
    } catch (error) {
      error.message += `\n\n${world.log.join("\n")}`;
      throw error;
    }
    for (const { id } of world.threads) await it.api.threads.delete({ thread: id });
    await it.api.projects.remove({ project: world.project.id });
    rmSync(world.project.root, { recursive: true, force: true, maxRetries: 5 });
  },
);
