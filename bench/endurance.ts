import { setTimeout as sleep } from "node:timers/promises";
import { read, say, write } from "../e2e/support/script.ts";
import { type Figure, timed } from "./support/figures.ts";
import { appProcesses, family, pssMegabytes, watchCount } from "./support/processes.ts";
import { generateRepository } from "./support/repositories.ts";
import { onStage, type Stage, turnEnded } from "./support/stage.ts";

async function withThreads(stage: Stage, count: number) {
  const path = generateRepository(stage.home, "small");
  const api = await stage.open();
  const project = (await api.projects.add({ path })).id;
  const turnCounts = new Map<string, number>();
  for (let index = 0; index < count; index++) {
    const { id } = await api.threads.create({ project, agent: "claude", prompt: { text: `Thread ${index}.` } });
    await turnEnded(api, id, 1);
    turnCounts.set(id, 1);
  }
  const show = (index: number) => stage.skein.threadRow(`Thread ${index}.`).click();
  async function run(thread: string, text: string) {
    turnCounts.set(thread, turnCounts.get(thread) + 1);
    await api.threads.send({ thread, prompt: { text } });
    await turnEnded(api, thread, turnCounts.get(thread));
  }
  return { threads: [...turnCounts.keys()], show, run };
}

/** Whether the cost grows faster than the work: ten times the tool calls, and twenty times the threads. */
export function scale(): Promise<Figure[]> {
  return onStage(async (stage) => {
    const { threads, show, run } = await withThreads(stage, 20);
    await show(19);
    const calls = (count: number) => stage.model.on(`Read ${count} times.`, Array(count).fill(read("notes.txt")));
    const edit = (name: string) => stage.model.on(`Write ${name}.`, [write(`${name}.txt`, name)]);
    const few = await timed(() => run(threads[19], calls(20)));
    const many = await timed(() => run(threads[19], calls(200)));
    const one = await timed(() => run(threads[0], edit("alone")));
    const all = await timed(() => Promise.all(threads.map((thread) => run(thread, edit(thread)))));
    return [
      {
        what: "a turn of 200 tool calls",
        unit: "ms",
        value: many,
        baseline: { what: "20 calls", value: few },
        target: { ratio: 10 },
      },
      {
        what: "20 turns at once",
        unit: "ms",
        value: all,
        baseline: { what: "one turn", value: one },
        target: { ratio: 20 },
      },
    ];
  });
}

/** Reads /proc, so it needs Linux. */
export function endurance(): Promise<Figure[]> {
  return onStage(async (stage) => {
    const { threads, show, run } = await withThreads(stage, 5);
    const { app, page } = stage.skein;
    const { pid } = app.process();
    async function work(from: number, to: number) {
      for (let turn = from; turn < to; turn++) {
        if (turn % 5 < 2) await show(turn % 3);
        await run(
          threads[turn % 5],
          stage.model.on(`Edit ${turn}.`, [write(`file${turn}.txt`, "Text\n")], [say("Done.")]),
        );
        stage.model.requests.length = 0;
      }
      // Long enough for the idle collectors of both processes.
      await sleep(20_000);
      await page.requestGC();
      return { memory: pssMegabytes(appProcesses(pid)), processes: family(pid).length, watches: watchCount(pid) };
    }
    const [early, late] = [await work(0, 25), await work(25, 525)];
    return Object.entries({ memory: "MB", processes: "", watches: "" }).map(([name, unit]) => ({
      what: `${name} after 500 turns and 200 switches`,
      unit,
      value: late[name],
      baseline: { what: "before them", value: early[name] },
      target: { ratio: 1.2 },
    }));
  });
}
