import { raceSignal } from "race-signal";
import { git } from "../git/runner.ts";
import { readTurns } from "../store/turns.ts";
import type { Thread } from "../threads/thread.ts";

const answerTimeoutMs = 30_000;
const patchCharacters = 24_000;
const patchBytes = 8 * 1024 * 1024;
const promptCharacters = 1000;
const promptsShown = 5;

/**
 * A commit message for the change between two trees, by the thread's agent. The thread's title, if the agent fails or
 * times out. Rejects when `signal` aborts or the engine stops. The model request is cancelled in each case.
 */
export async function writeMessage(thread: Thread, from: string, to: string, signal?: AbortSignal): Promise<string> {
  const { agents, report, secrets, shutdown } = thread.engine;
  const { agent, model, title } = thread.record;
  if (from === to) return title;
  const cancellation = AbortSignal.any([shutdown.signal, ...(signal ? [signal] : [])]);
  const requestSignal = AbortSignal.any([cancellation, AbortSignal.timeout(answerTimeoutMs)]);
  const generation = Promise.all([agents.load(agent), request(thread, from, to, requestSignal)]).then(
    ([loaded, prompt]) => loaded.generateText(prompt, model, requestSignal),
  );
  // An agent that is still starting notices the signal only afterwards.
  const answer = await raceSignal(generation, requestSignal).catch((error: unknown) => {
    cancellation.throwIfAborted();
    report(error);
  });
  const unfenced = (answer ?? "").trim().replace(/^```.*\n([^]*)\n```$/, "$1");
  return secrets.remove(unfenced.replace(/[^\P{Cc}\n\t]/gu, "").trim()) || title;
}

async function request(thread: Thread, from: string, to: string, signal: AbortSignal): Promise<string> {
  const { root } = thread.record;
  const diff = (format: string): Promise<string> =>
    git(root, ["diff-tree", "-r", "-M", "--no-ext-diff", "--no-textconv", format, from, to], {
      signal,
      outputLimit: { bytes: patchBytes, message: "(too large to show)" },
    }).catch((error: Error) => error.message);
  const [subjects, stat, patch] = await Promise.all([
    git(root, ["log", "-8", "--no-merges", "--no-show-signature", "--format=%s"], { exitCodes: [0, 128], signal }),
    diff("--stat=120,100,100"),
    diff("--patch"),
  ]);
  const prompts = readTurns(thread.engine.db, thread.id, { limit: promptsShown }).map(({ prompt }) => prompt.text);
  return [
    "Write a git commit message for the change below: a short imperative subject, and a brief body that says why if the subject is not enough. Follow the style of the recent subjects. Answer with the message alone, as plain text.",
    `<recent-subjects>\n${subjects}\n</recent-subjects>`,
    ...prompts.map((text) => `<user-asked>\n${text.slice(0, promptCharacters)}\n</user-asked>`),
    `<change>\n${stat}\n\n${patch.slice(0, patchCharacters)}\n</change>`,
  ].join("\n\n");
}
