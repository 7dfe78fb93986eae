import { mkdirSync } from "node:fs";
import { makeRepository } from "../../e2e/support/command.ts";
import type { Home } from "../../e2e/support/home.ts";
import { definitions } from "../../electron/engine/agents/registry.ts";
import { findHome } from "../../electron/engine/home.ts";
import { startEngine, stopEngine } from "../../electron/engine/lifecycle.ts";
import { addProject } from "../../electron/engine/projects/projects.ts";
import { writeItem } from "../../electron/engine/store/items.ts";
import { appendTurn } from "../../electron/engine/store/turns.ts";
import { addBlankThread } from "../../electron/engine/threads/blank.ts";
import { markdownAnswer } from "./answers.ts";

/** Fills the data folder as long use would: a thread "Thread N" for each count of turns, the first one newest. */
export async function seedThreads(home: Home, turnCounts: number[]) {
  const folder = findHome(home.env.SKEIN_HOME);
  mkdirSync(folder.root, { recursive: true });
  const engine = await startEngine(folder, home.env, definitions);
  const project = await addProject(engine, makeRepository(home, "shop", { "notes.txt": "" }), false);
  await Promise.all(definitions.map(({ id }) => engine.agents.check(id)));
  const call = { kind: "command", command: "npm test" };
  engine.db.transaction(() => {
    for (const [index, turnCount] of turnCounts.entries()) {
      const start = { agent: "claude", inPlace: true, baseBranch: "main", baseCommit: null };
      const thread = addBlankThread(engine, project, start, 20_000 + index);
      const at = Date.now() - index * 60_000;
      thread.update({ spare: false, title: `Thread ${index + 1}`, updatedAt: at, lastOutcome: "completed" });
      for (let number = 1; number <= turnCount; number++) {
        const prompt = { text: `Prompt ${number}`, images: [] };
        const facts = {
          origin: "user",
          agent: "claude",
          model: null,
          startedAt: at,
          endedAt: at,
          files: [],
          uncovered: [],
        };
        const { id } = appendTurn(engine.db, thread.id, { ...facts, prompt, status: "completed" });
        writeItem(engine.db, id, { id: "tool", kind: "tool", call, status: "done", output: "ok\n".repeat(40) });
        writeItem(engine.db, id, {
          id: "text",
          kind: "text",
          text: `${markdownAnswer(1000)}\n\nEnd ${index + 1}.${number}.`,
        });
      }
    }
  });
  await stopEngine(engine);
}
