import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import type { ThreadSummary } from "#shared/threads.ts";
import { gitIn } from "../support/command.ts";
import { type Home, writeFiles } from "../support/home.ts";
import type { ScriptedModel } from "../support/model.ts";
import { bash, say } from "../support/script.ts";
import { expect } from "../support/window.ts";
import type { Stage } from "./stage.ts";

export interface Round {
  number: number;
  stage: Stage;
  model: ScriptedModel;
  home: Home;
  repo: string;
  thread: ThreadSummary;
}

/** `run` calls `begin` where the stretch that a kill may fall in begins. `check` comes after the kill. */
export type Action = (
  round: Round,
) => Promise<{ run(begin: () => void): Promise<unknown>; check(wasCutOff: boolean): Promise<unknown> }>;

/** Every file's bytes, ignored ones included. */
export function filesOf(root: string) {
  const files = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => relative(root, join(entry.parentPath, entry.name)));
  const own = paths.filter((path) => !/^\.git($|\/)/.test(path));
  return Object.fromEntries(own.map((path) => [path, readFileSync(join(root, path), "latin1")]));
}

export async function viewOf({ stage, thread }: Pick<Round, "stage" | "thread">) {
  const { api } = stage;
  for await (const [first] of await api.threads.watch({ thread: thread.id })) return first.view;
}

export async function settled(round: Pick<Round, "stage" | "thread">) {
  const isRunning = async () => {
    const { thread, turns } = await viewOf(round);
    return thread.status === "running" || turns.some(({ status }) => status === "running");
  };
  await expect.poll(isRunning, { message: "a thread stuck running", intervals: [20, 50] }).toBe(false);
}

/** A turn whose command writes files, and notes each one outside the folder once it is written. */
const turnKilled =
  (when: "from its prompt" | "in its checkpoint"): Action =>
  async (round) => {
    const { number, stage, model, home, thread } = round;
    const before = filesOf(thread.cwd);
    const ledger = join(home.root, `ledger-${number}`);
    const each = `echo $i > turn-${number}/$i && echo $i >> ${ledger} && sleep 0.01`;
    const command = `mkdir -p turn-${number} && for i in $(seq 20); do ${each}; done`;
    const text = `Round <${number}>`;
    let turnId: number | undefined;
    return {
      async run(begin) {
        model.on(text, [bash(command)], () => (begin(), [say("All written.")]));
        if (when === "from its prompt") begin();
        ({ turnId } = await stage.api.threads.send({ thread: thread.id, prompt: { text } }));
        await settled(round);
      },
      async check(wasCutOff) {
        const written = existsSync(ledger) ? readFileSync(ledger, "utf8").split("\n").slice(0, -1) : [];
        const theirs = Object.fromEntries(written.map((name) => [`turn-${number}/${name}`, `${name}\n`]));
        expect(filesOf(thread.cwd)).toMatchObject({ ...before, ...theirs });
        const { turns, state } = await viewOf(round);
        if (turnId) expect([...turns, ...state.queue].find(({ id }) => id === turnId)?.prompt.text).toBe(text);
        for (const { id } of state.queue) await stage.api.threads.queue.remove({ thread: thread.id, id });
        const turn = turns.find(({ prompt }) => prompt.text === text);
        if (!wasCutOff) expect(turn?.status, JSON.stringify(turns.slice(-2))).toBe("completed");
        if (written.length > 0) expect(turn.after, "the turn's checkpoint").toBeTruthy();
        if (turn?.status === "completed") expect(turn.files).toHaveLength(20);
      },
    };
  };

const restore: Action = async (round) => {
  const { stage, thread } = round;
  const before = filesOf(thread.cwd);
  const { turns } = await viewOf(round);
  let answered = false;
  return {
    async run(begin) {
      begin();
      await stage.api.checkpoints.restore({ thread: thread.id, turn: 0 });
      answered = true;
    },
    async check() {
      // It happened whole or not at all, and either way every byte comes back.
      const happened = (await viewOf(round)).turns.length < turns.length;
      if (answered) expect(happened).toBe(true);
      if (happened) expect(Object.keys(filesOf(thread.cwd))).not.toContain(`mine-${round.number}/0`);
      if (happened) await stage.api.checkpoints.undo({ thread: thread.id });
      expect(filesOf(thread.cwd)).toEqual(before);
    },
  };
};

const archive: Action = async ({ stage, thread, home }) => {
  const state = () => [filesOf(thread.cwd), gitIn(home, thread.cwd, "status", "--porcelain", "--branch")];
  const before = state();
  return {
    async run(begin) {
      begin();
      await stage.api.threads.archive({ thread: thread.id });
      await stage.api.threads.unarchive({ thread: thread.id });
    },
    async check() {
      await stage.api.threads.unarchive({ thread: thread.id });
      expect(state()).toEqual(before);
    },
  };
};

const landing: Action = async ({ number, stage, thread, home, repo }) => {
  writeFiles(repo, { "draft.txt": `The user's draft ${number}\n` });
  const [before, checkout] = [filesOf(thread.cwd), filesOf(repo)];
  const land = () => stage.api.landing.land({ thread: thread.id, message: `Round ${number}` });
  return {
    run: (begin) => (begin(), land()),
    async check() {
      expect(filesOf(thread.cwd)).toEqual(before);
      // Whatever was left half done, landing again finishes the job.
      expect((await land()).kind).toMatch(/^(landed|nothing)$/);
      const { ".env": _ignored, ...landed } = before;
      expect(filesOf(repo)).toEqual({ ...checkout, ...landed });
      expect(filesOf(thread.cwd)).toEqual(before);
      expect(gitIn(home, repo, "status", "--porcelain")).toBe("?? draft.txt");
    },
  };
};

export const actions = {
  turn: turnKilled("from its prompt"),
  checkpoint: turnKilled("in its checkpoint"),
  restore,
  archive,
  landing,
};
