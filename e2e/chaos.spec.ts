import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import * as fc from "fast-check";
import { findHome } from "../electron/engine/home.ts";
import { actions as basicActions, type Round, settled, viewOf } from "./chaos/actions.ts";
import { historyActions } from "./chaos/history-actions.ts";
import { Stage } from "./chaos/stage.ts";
import { gitIn, makeRepository } from "./support/command.ts";
import { writeFiles } from "./support/home.ts";
import { processesIn } from "./support/processes.ts";
import { expect, test } from "./support/window.ts";

// SKEIN_CHAOS=SEED:ROUNDS. The seed fixes who is killed, during what and how far into it; the rest is the machine's pace.
// The default meets every victim and every action.
const [seed, rounds] = (process.env.SKEIN_CHAOS ?? "18855:11").split(":").map(Number);
const roundsPerThread = 8;

const actions = { ...basicActions, ...historyActions };
const names = Object.keys(actions);
const kill = (victim: string, during: string[], weight: number) => ({
  weight,
  arbitrary: fc.record({
    victim: fc.constant(victim),
    action: fc.constantFrom(...during),
    percent: fc.integer({ min: 0, max: 100 }),
  }),
});
const kills = fc.oneof(kill("engine", names, 13), kill("agent", ["turn", "checkpoint"], 4), kill("renderer", names, 3));
const plan = await fc.sample(fc.noBias(kills), { seed, numRuns: rounds });

test.skip(process.platform !== "linux", "It finds orphans through /proc.");

test(`chaos: ${rounds} kills from seed ${seed} lose nothing`, async ({ skein, home, model }) => {
  test.setTimeout(240_000 + rounds * 60_000);
  const stage = new Stage(skein);
  const durationsMs = new Map<string, number>();
  const tally: Record<string, number> = {};
  let place: Pick<Round, "repo" | "thread">;
  let number = 0;

  async function newThread(agent: string) {
    // The sidebar draws only the rows in view, and the thread's must be among them.
    if (place) await stage.api.threads.delete({ thread: place.thread.id });
    if (place) await stage.api.projects.remove({ project: place.thread.projectId });
    const repo = makeRepository(home, `repo-${number}`, {
      "shared.txt": "Start\n",
      ".gitignore": ".env\n",
      "skein.json": JSON.stringify({ check: "test -f shared.txt" }),
    });
    const project = await stage.api.projects.add({ path: repo });
    await stage.api.projects.trust({ project: project.id, trusted: true });
    const start = { project: project.id, agent, prompt: { text: `Thread <${number}>` }, options: { mode: "full" } };
    place = { repo, thread: await stage.api.threads.create(start) };
    await settled({ stage, ...place });
  }

  /** Without `strike`, it only learns how long the action takes. */
  async function play(action: string, percent = 0, strike?: () => Promise<unknown>) {
    const round = { number: ++number, stage, model, home, ...place };
    // Work of the user's that no checkpoint holds yet: new, changed and ignored.
    const mine = Array.from({ length: 30 }, (_, index) => [`mine-${number}/${index}`, `${number}\0${index}\r\n`]);
    writeFiles(place.thread.cwd, { ...Object.fromEntries(mine), "shared.txt": `${number}\n`, ".env": `KEY=${number}` });
    const finished = (await viewOf(round)).turns;
    const { run, check } = await actions[action](round);

    const key = `${action} ${action === "turn" ? place.thread.agent : ""}`;
    const begun = Promise.withResolvers<number>();
    let endedAt: number | undefined;
    const ran = run(() => begun.resolve(performance.now())).finally(() => (endedAt = performance.now()));
    const failure = ran.then(() => null).catch((error) => error);
    const begunAt = await Promise.race([begun.promise, ran.then(() => performance.now())]);
    await sleep(((durationsMs.get(key) ?? 1500) * percent) / 100);
    const wasUnderWay = endedAt === undefined;
    const struck = await strike?.();
    // Only an engine's death may fail the call.
    if (struck !== "engine") expect(await failure).toBeNull();
    if (!wasUnderWay || !strike || struck === "renderer") durationsMs.set(key, endedAt - begunAt);

    await settled(round);
    await check(wasUnderWay && Boolean(struck) && struck !== "renderer");
    expect((await viewOf(round)).turns.slice(0, finished.length)).toEqual(finished);
    gitIn(home, place.repo, "fsck", "--full", "--no-dangling");
    const db = new Sqlite(findHome(home.env.SKEIN_HOME).database, { readonly: true });
    expect([db.pragma("integrity_check", { simple: true }), db.pragma("foreign_key_check")]).toEqual(["ok", []]);
    db.close();
    return wasUnderWay && Boolean(struck);
  }

  const strikes = {
    engine: () => stage.killEngine().then(() => "engine"),
    agent: () => stage.killAgents(),
    renderer: () => skein.killRenderer().then(() => "renderer"),
  };

  await stage.start("background");
  try {
    await newThread("claude");
    for (const action of new Set(plan.map(({ action }) => action))) await play(action);
    for (const [index, { victim, action, percent }] of plan.entries()) {
      if (index && index % roundsPerThread === 0)
        await newThread(index % (5 * roundsPerThread) === roundsPerThread ? "zcode" : "claude");
      await test.step(`round ${index + 1}: kill the ${victim} ${percent}% into ${action}`, async () => {
        const { title } = await stage.api.threads.get({ thread: place.thread.id });
        if (victim === "renderer") await stage.show(title);
        const hit = await play(action, percent, strikes[victim]);
        if (victim === "renderer") await stage.show(title);
        for (const key of [victim, action, place.thread.agent, hit ? "under way" : "just after"])
          tally[key] = (tally[key] ?? 0) + 1;
      });
    }
  } finally {
    console.log(tally);
    await stage.stop();
  }
  await expect.poll(() => processesIn(home)).toEqual([]);
});
