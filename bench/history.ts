import { createReadStream } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { generateZCodeStore, needles } from "./history-data.ts";
import { type Figure, medians, now, timed } from "./support/figures.ts";
import { appProcesses, pssMegabytes } from "./support/processes.ts";
import { expectFrame, lastInputAt, onStage, watchFrames } from "./support/stage.ts";

/** Reads /proc, so it needs Linux. Ten times the sessions have a tenth of the tool output each, to fit a disk. */
export function history(times: 1 | 10 = 1): Promise<Figure[]> {
  const sessions = 2000 * times;
  const target = (value: number) => (times === 1 ? { value } : undefined);
  return onStage(async ({ home, model, skein, open }) => {
    await generateZCodeStore(home, model, { sessions, longestOutput: 100_000 / times });
    const store = join(home.path, ".zcode/cli/db/db.sqlite");
    const baseline = { what: "reading the file", value: await timed(() => createReadStream(store).forEach(() => {})) };
    const api = await open();
    const { page } = skein;
    const start = page.getByRole("region", { name: "Bring your history" }).getByRole("button", { name: /^Import/ });
    await start.click({ trial: true });
    await sleep(3000);
    const { pid } = skein.app.process();
    const memory = () => pssMegabytes(appProcesses(pid));
    const before = memory();
    let peak = before;
    const sampler = setInterval(() => (peak = Math.max(peak, memory())), 1000).unref();

    const longestFrame = await watchFrames(page);
    await start.click();
    const startedAt = await lastInputAt(page);
    let listedAt;
    for await (const statuses of await api.history.progress()) {
      if (statuses.some(({ stage }) => stage !== "listing")) listedAt ??= now();
      if (statuses.some(({ stage }) => stage === "done")) break;
    }
    const searchableMs = now() - startedAt;
    clearInterval(sampler);
    const frame = await longestFrame();

    await page.getByRole("button", { name: /^Search/ }).click();
    const field = page.getByRole("combobox", { name: "Search every thread" });
    const queries = Object.values(needles);
    const { search } = await medians(9, async (run) => {
      const query = queries[run % queries.length];
      await field.fill(`${query}#`);
      await page.getByRole("option").first().waitFor({ state: "hidden" });
      const shown = await expectFrame(page, '[role="option"]', query);
      await field.press("Backspace");
      return { search: (await shown()) - (await lastInputAt(page)) };
    });
    return [
      {
        what: `import: ${sessions.toLocaleString("en")} sessions listed`,
        unit: "ms",
        value: listedAt - startedAt,
        baseline,
        target: target(2000),
      },
      { what: "import: all searchable", unit: "ms", value: searchableMs, baseline, target: target(60_000) },
      { what: "import: extra memory at its peak", unit: "MB", value: peak - before, target: target(200) },
      { what: "import: longest frame, if over 50 ms", unit: "ms", value: frame },
      { what: "search, key to hits", unit: "ms", value: search, target: target(50) },
    ];
  });
}
