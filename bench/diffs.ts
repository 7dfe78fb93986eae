import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { makeRepository } from "../e2e/support/command.ts";
import { writeFiles } from "../e2e/support/home.ts";
import { say } from "../e2e/support/script.ts";
import { type Figure, medians, timed } from "./support/figures.ts";
import { sourceText } from "./support/repositories.ts";
import { expectFrame, lastInputAt, onStage, turnEnded, watchFrames } from "./support/stage.ts";

/** The time that a person takes to look at what has opened. */
const lookMs = 500;

const rewritten = (files: number, lines: number) => (seed: number) =>
  Object.fromEntries(
    Array.from({ length: files }, (_, n) => [`src/area${n % 20}/file${n}.ts`, sourceText(seed * 1000 + n, lines)]),
  );

/** `files` gives the version before the turn with seed 1, and the one after it with seed 2. */
const changes = {
  "500 files": { files: rewritten(500, 20), shows: "value2000_0", targetMs: 150 },
  "12 MB": { files: rewritten(300, 400), shows: "value1000_0", targetMs: 300 },
  minified: { files: (seed) => ({ "app.js": `var a${seed}=1;`.repeat(500_000) }), shows: "var a2", collapsed: true },
  "million lines": {
    files: (seed) => ({ "rows.csv": seed === 1 ? "" : Array.from({ length: 1e6 }, (_, n) => `row ${n}\n`).join("") }),
    shows: "row 1",
    collapsed: true,
  },
};

export function openDiff(name: keyof typeof changes): Promise<Figure[]> {
  const { files, shows, targetMs, collapsed } = changes[name];
  return onStage(async ({ skein, home, model, open }) => {
    const api = await open();
    const project = (await api.projects.add({ path: makeRepository(home, "diffs", files(1)) })).id;
    const { id: thread, root } = await api.threads.create({ project, agent: "claude", prompt: { text: "Timed diff" } });
    await turnEnded(api, thread, 1);
    const text = model.on("Rewrite it all", () => (writeFiles(root, files(2)), [say("Done.")]));
    await api.threads.send({ thread, prompt: { text } });
    await turnEnded(api, thread, 2);
    await skein.threadRow("Timed diff").click();
    const { page } = skein;
    const review = page.getByRole("complementary", { name: "Review" });
    const { from, to, files: listed } = await api.review.diff({ thread, turn: 2 });
    if (listed.length !== Object.keys(files(2)).length) throw new Error(`Only ${listed.length} files are there.`);

    const ms = await medians(7, async () => {
      const baseline = await timed(() =>
        execFileSync("git", ["diff", from, to], { cwd: root, env: home.env, maxBuffer: Infinity }),
      );
      const longestFrame = await watchFrames(page);
      const shown = await expectFrame(page, "aside diffs-container", shows);
      await skein.turnEnd(2).getByRole("button", { name: "Review" }).click();
      if (collapsed) await review.getByRole("button", { name: listed[0].path }).click();
      const turn = (await shown()) - (await lastInputAt(page));
      await sleep(lookMs);
      const frame = await longestFrame();

      await skein.choose("Changes to show", "Whole thread");
      const chosenAt = await lastInputAt(page);
      const whole = (await (await expectFrame(page, "aside diffs-container", collapsed ? "" : shows))()) - chosenAt;
      await review.getByRole("button", { name: "Close review" }).click();
      await sleep(lookMs);
      return { baseline, turn, whole, frame };
    });
    const timing = {
      unit: "ms",
      baseline: { what: "git diff", value: ms.baseline },
      target: targetMs && { value: targetMs },
    };
    return [
      { what: collapsed ? "expand the file" : "open a turn's diff", value: ms.turn, ...timing },
      { what: "open the whole thread's diff", value: ms.whole, ...timing },
      { what: "longest frame, if over 50 ms", unit: "ms", value: ms.frame },
    ];
  });
}
