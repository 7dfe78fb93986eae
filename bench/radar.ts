import { spawnSync } from "node:child_process";
import { write } from "../e2e/support/script.ts";
import { type Figure, medians, timed } from "./support/figures.ts";
import { generateRepository } from "./support/repositories.ts";
import { onStage, turnEnded } from "./support/stage.ts";

const threadCount = 20;

/** The worst case: every thread changes the same file, so every pair has to be merged. */
export function radar(): Promise<Figure[]> {
  return onStage(async ({ home, model, open }) => {
    const path = generateRepository(home, "small");
    const api = await open();
    const project = (await api.projects.add({ path })).id;
    const edit = (name: string) => ({
      text: model.on(`Write ${name}.`, [write(`new-${name.split("-")[0]}.txt`, name)]),
    });
    const threads = [];
    for (let index = 0; index < threadCount; index++) {
      threads.push((await api.threads.create({ project, agent: "claude", prompt: edit(`a-${index}`) })).id);
      await turnEnded(api, threads.at(-1), 1);
    }
    const commits = await Promise.all(
      threads.map(async (thread) => (await api.checkpoints.compare({ thread, turn: 1 })).to),
    );
    const merge = (a: string, b: string) =>
      spawnSync("git", ["merge-tree", "--write-tree", a, b], { cwd: path, env: home.env });
    const ms = await medians(5, async (run) => {
      await api.threads.send({ thread: threads[0], prompt: edit(`run${run}`) });
      await turnEnded(api, threads[0], run + 2);
      return {
        value: await timed(() => api.races.conflicts({ project })),
        baseline: await timed(() => commits.slice(1).forEach((commit) => merge(commits[0], commit))),
      };
    });
    const baseline = { what: "19 git merge-tree", value: ms.baseline };
    return [{ what: "radar after a turn, 20 threads all in conflict", unit: "ms", value: ms.value, baseline }];
  });
}
