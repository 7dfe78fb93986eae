import pLimit from "p-limit";
import type { HistoryStep, Span } from "#shared/review.ts";
import type { FilePaths } from "../git/review/files.ts";
import { editsOf, readHunks } from "../git/review/hunks.ts";
import { readTurns } from "../store/turns.ts";
import type { Thread } from "../threads/thread.ts";

const promptCharacters = 300;

/** How the file got from the start of the span to its end, oldest step first. It is followed through renames. */
export async function fileHistory(thread: Thread, span: Span, file: FilePaths): Promise<HistoryStep[]> {
  const turns = readTurns(thread.engine.db, thread.id, { before: span.lastTurn + 1 });
  const steps: { from: string; to: string; file: FilePaths; turn: HistoryStep["turn"] }[] = [];
  let [path, to] = [file.path, span.snapshot];
  for (const { number, prompt, before, after, files } of turns.toReversed()) {
    const change = files.find((changed) => changed.path === path);
    if (number < span.firstTurn || !change || !before || !after) continue;
    const turn = { number, prompt: prompt.text.slice(0, promptCharacters) };
    steps.push({ from: after, to, file: { path }, turn: null }, { from: before, to: after, file: change, turn });
    [path, to] = [change.oldPath ?? path, before];
  }
  const oldPath = file.oldPath === path ? undefined : file.oldPath;
  steps.push({ from: span.from, to, file: { path, oldPath }, turn: null });

  const gaps = steps.filter((step) => step.from !== step.to).reverse();
  return pLimit(4).map(gaps, async (step) => {
    const [hunks = ""] = await readHunks(thread.project.root, step, [step.file], ["-U0", "--ignore-cr-at-eol"]);
    return { turn: step.turn, edits: editsOf(hunks) };
  });
}
