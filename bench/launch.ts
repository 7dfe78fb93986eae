import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "@playwright/test";
import { execa } from "execa";
import { commandIn } from "../e2e/support/command.ts";
import type { Home } from "../e2e/support/home.ts";
import { type Figure, medians, now, timed } from "./support/figures.ts";
import { appProcesses, cpuMs, pssMegabytes } from "./support/processes.ts";
import { seedThreads } from "./support/seed.ts";
import { onStage } from "./support/stage.ts";

const apps = { skein: join(import.meta.dirname, ".."), bare: join(import.meta.dirname, "bare-window") };
const threadsOfThreeTurns = (count = 2000) => Array.from({ length: count }, () => 3);

/** Starts Electron directly: a debugger that is attached from the start would add its own time to both sides. */
async function withApp<Result>(home: Home, folder: string, work: (app) => Promise<Result>) {
  const { DISPLAY, XAUTHORITY } = process.env;
  const args = [folder, "--remote-debugging-port=0", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
  const startedAt = now();
  const child = spawn(createRequire(import.meta.url)("electron"), args, { env: { ...home.env, DISPLAY, XAUTHORITY } });
  const address = new Promise((resolve) =>
    child.stderr.on("data", (text) => /ws:\S+/.test(text) && resolve(/ws:\S+/.exec(text)[0])),
  );
  try {
    return await work({ pid: child.pid, startedAt, address: await address });
  } finally {
    child.kill();
    await once(child, "exit");
  }
}

/** The largest paint comes in the same frame as the composer and the thread list, and can be read afterwards. */
function timeLaunch(home: Home, folder: string) {
  return withApp(home, folder, async ({ startedAt, address }) => {
    await sleep(folder === apps.bare ? 1500 : 3000);
    const browser = await chromium.connectOverCDP(address);
    const [page] = browser.contexts()[0].pages();
    if (folder === apps.skein)
      await Promise.all([
        page.getByRole("textbox", { name: "Message" }).waitFor(),
        page.getByText("Thread 1", { exact: true }).waitFor(),
      ]);
    const paintedAt = await page.evaluate(
      () =>
        new Promise<number>((resolve) => {
          const observer = new PerformanceObserver((list) =>
            resolve(performance.timeOrigin + list.getEntries().at(-1).startTime),
          );
          observer.observe({ type: "largest-contentful-paint", buffered: true });
        }),
    );
    await browser.close();
    return paintedAt - startedAt;
  });
}

/** The bare window's time on the machine for which the targets in milliseconds were set. */
const referenceBareMs = 390;

/** How many times slower than that machine this one is just now. A faster one counts as 1. */
export function measurePace(): Promise<number> {
  return onStage(async ({ home }) => {
    const { ms } = await medians(3, async () => ({ ms: await timeLaunch(home, apps.bare) }));
    return Math.max(1, ms / referenceBareMs);
  });
}

export function launch(threads = 2000): Promise<Figure[]> {
  return onStage(async ({ home }) => {
    await seedThreads(home, threadsOfThreeTurns(threads));
    const ms = await medians(5, async () => ({
      bare: await timeLaunch(home, apps.bare),
      skein: await timeLaunch(home, apps.skein),
    }));
    const baseline = { what: "bare window", value: ms.bare };
    const target = threads === 2000 ? { ratio: 2 } : undefined;
    return [
      { what: `launch, with ${threads.toLocaleString("en")} threads`, unit: "ms", value: ms.skein, baseline, target },
    ];
  });
}

/** Reads /proc, so it needs Linux. */
export function idle(): Promise<Figure[]> {
  const [settleMs, watchMs] = [40_000, 20_000];
  const measure = async ({ pid }) => {
    await sleep(settleMs);
    const pids = appProcesses(pid);
    const before = cpuMs(pids);
    await sleep(watchMs);
    return { cpu: ((cpuMs(pids) - before) / watchMs) * 100, memory: pssMegabytes(pids) };
  };
  return onStage(async ({ home }) => {
    await seedThreads(home, threadsOfThreeTurns());
    const [bare, skein] = [await withApp(home, apps.bare, measure), await withApp(home, apps.skein, measure)];
    return [
      {
        what: "idle memory, PSS",
        unit: "MB",
        value: skein.memory,
        baseline: { what: "bare window", value: bare.memory },
        target: { ratio: 1.3 },
      },
      {
        what: "idle CPU",
        unit: "%",
        value: skein.cpu,
        baseline: { what: "bare window", value: bare.cpu },
        target: { value: 0.5 },
      },
    ];
  });
}

export function list(): Promise<Figure[]> {
  return onStage(async ({ home, open }) => {
    await seedThreads(home, threadsOfThreeTurns());
    await open();
    const ms = await medians(15, async () => ({
      node: await timed(() => execa(process.execPath, ["-e", "0"], { env: home.env, extendEnv: false })),
      list: await timed(() => commandIn(home, home.root).json("list")),
    }));
    return [
      {
        what: "skein list, 2,000 threads",
        unit: "ms",
        value: ms.list,
        baseline: { what: "node -e 0", value: ms.node },
        target: { ratio: 3 },
      },
    ];
  });
}
