import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { table } from "../electron/cli/output.ts";
import { endurance, scale } from "./endurance.ts";
import { history } from "./history.ts";
import { openDiff } from "./diffs.ts";
import { idle, launch, list, measurePace } from "./launch.ts";
import { radar } from "./radar.ts";
import { openThread, stream } from "./reading.ts";
import type { Figure } from "./support/figures.ts";
import { fourAtOnce, newThread, turns } from "./turns.ts";

const rows: Record<string, (pace: number) => Promise<Figure[]>> = {
  launch: () => launch(),
  idle,
  list,
  "turn-large": () => turns("large"),
  "turn-large-zcode": () => turns("large", "zcode"),
  "turn-small": () => turns("small"),
  "turn-heavy": () => turns("heavy"),
  "four-at-once": fourAtOnce,
  "new-thread": (pace) => newThread("Claude Code", pace),
  "new-thread-zcode": (pace) => newThread("ZCode", pace),
  stream: () => stream("mixed"),
  "stream-eight": () => stream("mixed", 8),
  "stream-code": () => stream("code"),
  "stream-table": () => stream("table"),
  "stream-chinese": () => stream("chinese"),
  "open-thread": openThread,
  "diff-500-files": () => openDiff("500 files"),
  "diff-12mb": () => openDiff("12 MB"),
  "diff-minified": () => openDiff("minified"),
  "diff-million-lines": () => openDiff("million lines"),
  radar,
  history: () => history(),
  scale,
  "launch-tenfold": () => launch(20_000),
  "history-tenfold": () => history(10),
  endurance,
};

const { values, positionals } = parseArgs({ options: { json: { type: "boolean" } }, allowPositionals: true });
const unknown = positionals.find((name) => !(name in rows));
if (unknown) {
  console.error(`There is no row "${unknown}". Choose from: ${Object.keys(rows).join(", ")}`);
  process.exit(2);
}

const round = (value: number) => Number(value.toPrecision(3));
const results = [];
for (const row of positionals.length > 0 ? positionals : Object.keys(rows)) {
  console.error(`Measuring ${row}`);
  const pace = await measurePace();
  const figures = await rows[row](pace).catch((error) => (console.error(error), (process.exitCode = 1), []));
  for (const figure of figures) {
    const { value, baseline, target } = figure;
    const ratio = baseline?.value ? round(value / baseline.value) : undefined;
    const met = target && ("ratio" in target ? ratio <= target.ratio : value <= target.value);
    const metAtPace = met || (target?.value && figure.unit === "ms" && value <= target.value * pace);
    results.push({
      row,
      pace: round(pace),
      ...figure,
      value: round(value),
      baseline: baseline && { ...baseline, value: round(baseline.value) },
      ratio,
      met,
      metAtPace,
    });
  }
}

const machine = `${cpus().length} × ${cpus()[0].model}, ${process.platform}`;
const lines = results.map(({ row, pace, what, unit, value, baseline, ratio, target, met, metAtPace }) => [
  row,
  `${pace}×`,
  what,
  `${value} ${unit}`,
  baseline ? `${baseline.what} ${baseline.value} ${unit}` : "",
  ratio === undefined ? "" : `${ratio}×`,
  target
    ? `${target.ratio ? `${target.ratio}×` : `${target.value} ${unit}`} ${met ? "met" : metAtPace ? "met at this pace" : "MISSED"}`
    : "",
]);
const heading = ["Row", "Pace", "Measure", "Median", "Baseline", "Ratio", "Target"];
console.log(values.json ? JSON.stringify({ machine, results }) : `${machine}\n${table([heading, ...lines])}`);
