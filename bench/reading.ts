import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { say, wait } from "../e2e/support/script.ts";
import { findHome } from "../electron/engine/home.ts";
import { answers } from "./support/answers.ts";
import { type Figure, medians, now } from "./support/figures.ts";
import { generateRepository } from "./support/repositories.ts";
import { seedThreads } from "./support/seed.ts";
import { expectFrame, lastInputAt, onStage, type Stage, turnEnded, watchFrames } from "./support/stage.ts";

const deltas = 2500;
const deltaMs = 10;

function cpuMs({ skein }: Stage) {
  return skein.app.evaluate(({ app }) => {
    const of = (type: string) =>
      app.getAppMetrics().find((metric) => metric.type === type).cpu.cumulativeCPUUsage * 1000;
    return { engine: of("Browser"), renderer: of("Tab") };
  });
}

/** The main process's CPU for each line of a pipe that it only reads, at the pace of the deltas. */
async function bareReadMs(stage: Stage) {
  const lines = 500;
  const printer = `let n = 0; setInterval(() => (++n > ${lines} ? process.exit() : console.log(n)), ${deltaMs})`;
  const before = await cpuMs(stage);
  await stage.skein.app.evaluate(
    (_, [node, script]) => {
      const { stdout } = process.getBuiltinModule("node:child_process").spawn(node, ["-e", script]);
      return new Promise((resolve) => stdout.resume().on("end", resolve));
    },
    [process.execPath, printer],
  );
  return ((await cpuMs(stage)).engine - before.engine) / lines;
}

/** Streams one long answer into each of `threadCount` threads, with the first of them open. */
export function stream(kind: keyof typeof answers, threadCount = 1): Promise<Figure[]> {
  return onStage(async (stage) => {
    const { skein, model, home } = stage;
    const path = generateRepository(home, "small");
    const api = await stage.open();
    const project = (await api.projects.add({ path })).id;
    const threads = [];
    for (let index = 0; index < threadCount; index++) {
      threads.push((await api.threads.create({ project, agent: "claude", prompt: { text: `Thread ${index}.` } })).id);
      await turnEnded(api, threads.at(-1), 1);
    }
    await skein.threadRow("Thread 0.").click();
    const { database } = findHome(home.env.SKEIN_HOME);
    const databaseBytes = async () => (await sleep(3000), statSync(database).size + statSync(`${database}-wal`).size);
    const bytesBefore = await databaseBytes();

    const go = Promise.withResolvers<void>();
    const answer = `First words.\n\n${answers[kind]()}`;
    const text = model.on("Write at length.", [wait(go.promise), say(answer, { chunks: deltas, delayMs: deltaMs })]);
    for (const thread of threads) await api.threads.send({ thread, prompt: { text } });
    await sleep(1000);
    const firstText = await expectFrame(skein.page, '[aria-label="Conversation"]', "First");
    const [longestFrame, cpuBefore, startedAt] = [await watchFrames(skein.page), await cpuMs(stage), now()];
    go.resolve();
    if (threadCount > 1) await skein.composer.pressSequentially("Typing meanwhile. ".repeat(8), { delay: 150 });
    // A second watcher would double the engine's work.
    while ((await api.threads.list({})).some(({ status }) => status === "running")) await sleep(500);
    const cpu = await cpuMs(stage);
    const frame = await longestFrame();

    const perDelta = (side: "engine" | "renderer") => (cpu[side] - cpuBefore[side]) / deltas / threadCount;
    const isStandard = kind === "mixed" && threadCount === 1;
    const target = (value: number) => (isStandard ? { value } : undefined);
    const growth = ((await databaseBytes()) - bytesBefore) / 1000 / threadCount;
    return [
      { what: "first delta to first text", unit: "ms", value: (await firstText()) - startedAt, target: target(50) },
      {
        what: "engine CPU per delta",
        unit: "ms",
        value: perDelta("engine"),
        baseline: isStandard ? { what: "only reading a pipe", value: await bareReadMs(stage) } : undefined,
        target: target(0.2),
      },
      { what: "renderer CPU per delta", unit: "ms", value: perDelta("renderer"), target: target(1.5) },
      {
        what: "longest frame, if over 50 ms",
        unit: "ms",
        value: frame,
        target: { value: 50 },
      },
      {
        what: "database growth, with search index",
        unit: "KB",
        value: growth,
        baseline: { what: "the text", value: Buffer.byteLength(answer) / 1000 },
        target: target(100),
      },
    ];
  });
}

export function openThread(): Promise<Figure[]> {
  return onStage(async ({ home, skein, open }) => {
    await seedThreads(home, [2000, 2]);
    await open();
    const time = async (thread: number, turns: number) => {
      const shown = await expectFrame(skein.page, '[aria-label="Conversation"]', `End ${thread}.${turns}.`);
      await skein.threadRow(`Thread ${thread}`).click();
      const ms = (await shown()) - (await lastInputAt(skein.page));
      await sleep(300);
      return ms;
    };
    const ms = await medians(9, async () => ({ short: await time(2, 2), long: await time(1, 2000) }));
    return [
      {
        what: "open a thread of 2,000 turns",
        unit: "ms",
        value: ms.long,
        baseline: { what: "2 turns", value: ms.short },
        target: { value: 80 },
      },
    ];
  });
}
