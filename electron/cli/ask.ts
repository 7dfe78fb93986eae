import { createInterface } from "node:readline/promises";
import pLimit from "p-limit";
import type { Answer, Question, Request } from "#shared/timeline.ts";
import { describeRequest } from "#shared/transcript.ts";
import { note } from "./output.ts";

type Read = (prompt: string) => Promise<string>;

const oneAtATime = pLimit(1);

/** Asks on the terminal, or refuses if there is none. Rejects when `signal` says that the request has closed. */
export function askUser(request: Request, cwd: string, signal: AbortSignal): Promise<Answer> {
  return oneAtATime(() => {
    // After Ctrl+D, which also ends a prompt typed to `run -`, nothing more can be read.
    const canAsk = process.stdin.isTTY && process.stdin.readable && process.stderr.isTTY;
    return canAsk ? askOnTerminal(request, cwd, signal) : refuse(request, cwd);
  });
}

function refuse(request: Request, cwd: string): Answer {
  const hint = request.kind === "approval" ? " (--mode full allows it)" : "";
  note(`Refused, since there is no terminal to ask on: ${describeRequest(request, cwd)}${hint}`);
  const next =
    request.kind === "plan" ? "Do not present it again: end your turn." : "Go on without it, or say what you need.";
  return { kind: "deny", reason: `Refused: this run has no terminal, so the user cannot be asked. ${next}` };
}

async function askOnTerminal(request: Request, cwd: string, signal: AbortSignal): Promise<Answer> {
  signal.throwIfAborted();
  // Without line editing the terminal stays in its usual mode, in which Ctrl+C is a signal.
  const terminal = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  const ended = new Promise<string>((resolve) => terminal.once("close", () => resolve("")));
  const read: Read = async (prompt) => (await Promise.race([terminal.question(prompt, { signal }), ended])).trim();
  try {
    if (request.kind === "questions") return await askQuestions(request.questions, read);
    note(`\n${describeRequest(request, cwd)}`);
    if (request.kind === "approval" && request.call.kind === "edit")
      note(request.call.files.map(({ hunks }) => hunks).join(""));
    if (request.kind === "approval") note(`"always" allows, in this thread: ${request.grant}`);
    const reply = await read(
      request.kind === "plan" ? "[y]es, or your feedback: " : "[y]es, [a]lways, [n]o, or why not: ",
    );
    if (/^(y|yes|a|always)$/i.test(reply)) return { kind: "allow", always: /^a/i.test(reply) };
    return { kind: "deny", reason: /^(no?)?$/i.test(reply) ? undefined : reply };
  } finally {
    terminal.close();
  }
}

async function askQuestions(questions: Question[], read: Read): Promise<Answer> {
  const answers: string[][] = [];
  for (const { text, options, multiSelect } of questions) {
    note(`\n${[text, ...options.map(({ label }, index) => `  ${index + 1}. ${label}`)].join("\n")}`);
    const reply = await read(`${multiSelect ? "Numbers" : "A number"}, your own answer, or nothing to cancel: `);
    if (!reply) return { kind: "deny" };
    const chosen = reply.split(/[\s,]+/).map((word) => options[Number(word) - 1]?.label);
    answers.push(
      chosen.every((label) => label !== undefined) && (multiSelect || chosen.length === 1) ? chosen : [reply],
    );
  }
  return { kind: "answers", answers };
}
