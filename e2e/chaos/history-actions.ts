import { rmSync } from "node:fs";
import { gitIn } from "../support/command.ts";
import { writeFiles } from "../support/home.ts";
import { bash, say } from "../support/script.ts";
import { expect } from "../support/window.ts";
import { type Action, filesOf, type Round, settled, viewOf } from "./actions.ts";

// Operations that move the thread's branch or the base.

/** Commits a file on the base as someone else would, and returns it. */
function commitOnBase({ number, home, repo }: Round) {
  const files = { [`base-${number}`]: `${number}\n` };
  writeFiles(repo, files);
  gitIn(home, repo, "add", `base-${number}`);
  gitIn(home, repo, "commit", "-qm", `Base ${number}`);
  return files;
}

async function runTurn(round: Round, command: string) {
  const text = round.model.on(`Prepare <${round.number}>`, [bash(command)], [say("Done.")]);
  await round.stage.api.threads.send({ thread: round.thread.id, prompt: { text } });
  await settled(round);
  return (await viewOf(round)).turns.at(-1);
}

const readHead = ({ home }: Round, root: string) => gitIn(home, root, "rev-parse", "HEAD");

const update: Action = async (round) => {
  const { stage, thread, repo } = round;
  const expected = { ...filesOf(thread.cwd), ...commitOnBase(round) };
  const run = () => stage.api.landing.update({ thread: thread.id });
  return {
    run: (begin) => (begin(), run()),
    async check() {
      await run();
      expect(filesOf(thread.cwd)).toMatchObject(expected);
      expect(readHead(round, thread.cwd)).toBe(readHead(round, repo));
    },
  };
};

const undoLanding: Action = async (round) => {
  const { number, stage, thread, repo } = round;
  const [checkout, tip] = [filesOf(repo), readHead(round, repo)];
  expect((await stage.api.landing.land({ thread: thread.id, message: `Round ${number}` })).kind).toBe("landed");
  const before = filesOf(thread.cwd);
  const undo = () => stage.api.landing.undo({ thread: thread.id });
  return {
    run: (begin) => (begin(), undo()),
    async check() {
      if (readHead(round, repo) !== tip) await undo();
      expect([readHead(round, repo), filesOf(repo), filesOf(thread.cwd)]).toEqual([tip, checkout, before]);
      expect((await stage.api.landing.land({ thread: thread.id, message: "Again" })).kind).toBe("landed");
      expect(filesOf(repo)).toHaveProperty([`mine-${number}/0`]);
    },
  };
};

const retry: Action = async (round) => {
  const { number, stage, thread } = round;
  const turn = await runTurn(round, `echo once >> retry-${number}`);
  writeFiles(thread.cwd, { [`hand-edit-${number}`]: "By hand\n" });
  const { [`retry-${number}`]: _retried, ...kept } = filesOf(thread.cwd);
  return {
    run: (begin) => (begin(), stage.api.threads.rerun({ thread: thread.id, turn: turn.number })),
    async check() {
      const { [`retry-${number}`]: retried = "once\n", ...others } = filesOf(thread.cwd);
      expect([others, retried]).toEqual([kept, "once\n"]);
      const { turns, state } = await viewOf(round);
      expect([...turns, ...state.queue].filter(({ prompt }) => prompt.text === turn.prompt.text)).toHaveLength(1);
      for (const { id } of state.queue) await stage.api.threads.queue.remove({ thread: thread.id, id });
    },
  };
};

const restoreAcrossRebase: Action = async (round) => {
  const { number, stage, thread, repo } = round;
  const baseFiles = commitOnBase(round);
  const turn = await runTurn(round, "git add -A && git commit -qm Work && git rebase -q main");
  const readState = () => [readHead(round, thread.cwd), filesOf(thread.cwd)];
  const before = readState();
  return {
    run: (begin) => (begin(), stage.api.checkpoints.restore({ thread: thread.id, turn: turn.number - 1 })),
    async check() {
      if ((await viewOf(round)).turns.length < turn.number) {
        expect(readHead(round, thread.cwd)).not.toBe(before[0]);
        await stage.api.checkpoints.undo({ thread: thread.id });
      }
      expect(readState()).toEqual(before);
      expect((await stage.api.landing.land({ thread: thread.id, message: `Round ${number}` })).kind).toBe("landed");
      expect(filesOf(repo)).toMatchObject(baseFiles);
    },
  };
};

const fork: Action = async (round) => {
  const { number, stage, thread } = round;
  const turn = await runTurn(round, `echo forked > fork-${number}`);
  const before = filesOf(thread.cwd);
  return {
    run: (begin) => (begin(), stage.api.threads.fork({ thread: thread.id, turn: turn.number })),
    async check() {
      expect(filesOf(thread.cwd)).toEqual(before);
      // A fork exists whole or not at all.
      for (const { id, cwd } of await stage.api.threads.list({ project: thread.projectId })) {
        const { ".env": _ignored, ...covered } = before;
        expect(filesOf(cwd)).toMatchObject(covered);
        if (id !== thread.id) await stage.api.threads.delete({ thread: id });
      }
    },
  };
};

const rebuild: Action = async (round) => {
  const { number, stage, thread } = round;
  await runTurn(round, `echo rebuilt > rebuild-${number}`);
  const before = filesOf(thread.cwd);
  rmSync(thread.cwd, { recursive: true });
  const run = () => stage.api.threads.rebuild({ thread: thread.id });
  return {
    run: (begin) => (begin(), run()),
    async check() {
      if ((await viewOf(round)).state.missing) await run();
      expect(filesOf(thread.cwd)).toEqual(before);
    },
  };
};

export const historyActions = { update, undoLanding, retry, restoreAcrossRebase, fork, rebuild };
