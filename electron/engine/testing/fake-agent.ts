import { exec } from "node:child_process";
import { promisify } from "node:util";
import type { AgentDefinition, SessionOptions } from "../agents/agent.ts";

interface TurnControl {
  emit: SessionOptions["emit"];
  /** Lets the model read the steering messages that are waiting. */
  readSteers(): void;
}

type Action = (cwd: string, signal: AbortSignal, control: TurnControl) => unknown;

/** An agent in the test's own process, for tests of engine logic. A turn runs the action that its prompt names. */
export function createFakeAgent() {
  const actions = new Map<string, Action>();
  /** The text of every message that it received. */
  const messages: string[] = [];
  let cursorCount = 0;

  function openSession({ cwd, env, emit }: SessionOptions, hostEnv: Record<string, string>) {
    let turn: { abort: AbortController; finished: Promise<void> } | undefined;
    const steers: { text: string; resolve(isDelivered: boolean): void }[] = [];
    function readSteers() {
      for (const { text, resolve } of steers.splice(0)) {
        messages.push(text);
        resolve(true);
      }
    }
    const stop = async () => (turn?.abort.abort(), turn?.finished);
    async function runTurn(text: string, signal: AbortSignal) {
      const action = actions.get(text.split("\n\n").at(-1));
      const run = (command: string) => promisify(exec)(command, { cwd, env: { ...hostEnv, ...env }, signal });
      const error = await Promise.try(() => action?.(cwd, signal, { emit, readSteers }))
        .then((result) => (typeof result === "string" ? run(result) : undefined))
        .then(
          () => undefined,
          (failure) => ({ message: failure.message }),
        );
      for (const { resolve } of steers.splice(0)) resolve(false);
      emit({ type: "item", item: { id: "answer", kind: "text", text: "Done." } });
      const outcome = signal.aborted ? "interrupted" : error ? "failed" : "completed";
      emit({ type: "turn.ended", outcome, error: signal.aborted ? undefined : error, rewindPoint: `${++cursorCount}` });
    }
    return {
      async send({ text }) {
        messages.push(text);
        emit({ type: "cursor", cursor: `${++cursorCount}` });
        const abort = new AbortController();
        turn = { abort, finished: runTurn(text, abort.signal) };
      },
      steer: ({ text }) => new Promise<boolean>((resolve) => steers.push({ text, resolve })),
      stop,
      close: stop,
    };
  }

  const definition: AgentDefinition = {
    id: "fake",
    name: "Fake",
    homepage: "https://example.com",
    capabilities: { steer: true, rewind: true, compact: false, goals: false, tasks: false },
    connectionForms: [],
    trustFiles: [],
    load: async (host) => ({
      probe: async () => ({
        version: "1",
        path: "fake",
        problem: null,
        models: [
          { id: "model", name: "Model", images: true, efforts: [] },
          { id: "text-only", name: "Text only", images: false, efforts: [] },
        ],
        connections: [],
      }),
      commands: async () => [],
      open: async (options) => openSession(options, host.env),
      generateText: async () => "Change the files",
      connect: async () => {},
      disconnect: async () => {},
      dispose: async () => {},
    }),
  };

  return {
    definition,
    messages,
    /** A prompt for which it runs `action`: a shell command, or a function that may return one. A failure fails the turn. */
    addPrompt(action: string | Action) {
      const prompt = `Run action <${actions.size + 1}>`;
      actions.set(prompt, typeof action === "string" ? () => action : action);
      return prompt;
    },
  };
}
