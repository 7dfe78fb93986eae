import { rmSync } from "node:fs";
import { expect } from "vitest";
import { strategies } from "#shared/landing.ts";
import { type Cells, getCellPath, listChangedCells, readCells, writeCell } from "./cells.ts";
import { Oracle } from "./oracle.ts";
import type { ModelThread, World } from "./world.ts";

type Step = (world: World, thread: ModelThread) => Promise<unknown> | unknown;

const commitAll = "git add -A; git commit -qm Work";
const commandsInPlace = { "": 5, [commitAll]: 2, "git stash -qu && git stash pop -q": 1 };
const commandsInWorktree = {
  ...commandsInPlace,
  "git merge -q main || git merge --abort": 2,
  [`${commitAll}; git merge -q --no-edit main || git merge --abort`]: 2,
  [`${commitAll}; git rebase -q main || git rebase --abort`]: 3,
  "git reset -q --soft main": 1,
  "git reset -q main": 1,
  "git reset -q --hard main": 1,
  "git reset -q --hard": 1,
  "git reset -q --hard HEAD~1": 1,
  "git reset -q --soft HEAD~1": 1,
  "git stash -qu && git stash drop -q": 1,
  "git switch -q -c side-$$": 1,
  "git switch -q --detach main": 1,
};

function createAgentAction(world: World, thread: ModelThread) {
  const command = world.drawWeighted(world.inPlace ? commandsInPlace : commandsInWorktree);
  const order = command ? world.drawWeighted({ "edit git": 3, "git edit": 2, git: 2 }) : "edit";
  return (cwd: string) => {
    for (const part of order.split(" ")) {
      if (part === "edit") world.editAsThread(thread, cwd, "agent");
      else world.log.push(`  agent runs ${command}: ${world.runShell(cwd, command).status}`);
    }
  };
}

function recordTurn(world: World, thread: ModelThread, turn, before?: Cells) {
  expect(turn, "the turn completed with its checkpoints").toMatchObject({
    status: "completed",
    after: expect.any(String),
  });
  thread.recorded = readCells(thread.root);
  if (before) world.checkpoints.set(turn.before, before);
  world.checkpoints.set(turn.after, thread.recorded);
}

export async function createThread(world: World) {
  const thread = { id: "", root: "", oracle: new Oracle(), recorded: {} };
  const before = readCells(world.project.root);
  const { id, root } = await world.it.createThread(world.project, createAgentAction(world, thread), {
    inPlace: world.inPlace,
  });
  world.threads.push(Object.assign(thread, { id, root }));
  recordTurn(world, thread, await world.it.waitForIdle(id), before);
}

const readTurns = (world: World, { id }: ModelThread) => world.it.api.threads.turns({ thread: id });
const readHead = (world: World, { root }: ModelThread) => world.runShell(root, "git rev-parse HEAD").stdout;

/** Returns undefined if `call` is refused with a message that matches one of `causes`, and then checks that no file changed. */
async function allowRefusal(
  world: World,
  thread: ModelThread,
  causes: (RegExp | false)[],
  call: () => Promise<unknown>,
) {
  const before = readCells(thread.root);
  try {
    return (await call()) ?? true;
  } catch (error) {
    const pruned = world.isPruned && /It was pruned/;
    if (![...causes, pruned].some((cause) => cause && cause.test(error.message)))
      throw new Error(`refused without cause: ${error.message}`);
    world.log.push(`  refused: ${error.message.split("\n")[0]}`);
    expect(readCells(thread.root), "a refusal changes nothing").toEqual(before);
  }
}

function expectPendingWorkKept({ oracle, root }: ModelThread, before: Cells) {
  const after = readCells(root);
  const lost = oracle
    .listPendingCells(before)
    .filter((cell) => oracle.isRequired(cell, before) && after[cell] !== before[cell]);
  expect(lost, "work lost from the files").toEqual([]);
}

/** Sometimes undoes the operation that has just run, which must be exact, and then sometimes redoes it. */
async function maybeUndo(world: World, thread: ModelThread, id: number, before: [Cells, string]) {
  const readState = () => [readCells(thread.root), readHead(world, thread)];
  const after = readState();
  if (world.drawBoolean(0.25)) {
    world.log.push("  undo at once");
    const undone = await world.it.api.checkpoints.undo({ thread: thread.id, id });
    expect(readState(), "undo is exact").toEqual(before);
    if (world.drawBoolean(0.4)) {
      world.log.push("  redo at once");
      await world.it.api.checkpoints.undo({ thread: thread.id, id: undone.id });
      expect(readState(), "redo is exact").toEqual(after);
    }
  }
  thread.recorded = readCells(thread.root);
}

/** Whether a cell that changed from `before` to `after` has a third value in `now`. */
function hasChangedAgain(before: Cells, after: Cells, now: Cells) {
  return listChangedCells(before, after).some((cell) => now[cell] !== after[cell] && now[cell] !== before[cell]);
}

async function undoLater(world: World, thread: ModelThread, kind: "undo" | "redo") {
  const { restores } = (await world.it.view(thread.id)).state;
  const entry = restores.find((one) => !one.undone && (one.kind === "undo") === (kind === "redo"));
  if (!entry) return;
  world.log.push(`  of "${entry.label}"`);
  const before = readCells(thread.root);
  const call = () => world.it.api.checkpoints.undo({ thread: thread.id, id: entry.id });
  if (!(await allowRefusal(world, thread, [/later work conflicts/], call))) return;
  thread.recorded = readCells(thread.root);
  if (/Reverted/.test(entry.label)) thread.oracle.recordRevert(before, thread.recorded);
}

export const land: Step = async (world, thread) => {
  const strategy = world.drawItem([...strategies]);
  const [files, before] = [readCells(thread.root), world.readBase()];
  const call = () => world.it.api.landing.land({ thread: thread.id, strategy, message: "Land" });
  const outcome = await allowRefusal(world, { ...thread, root: world.project.root }, [/do not apply one by one/], call);
  world.log.push(`  by ${strategy}: ${outcome?.kind} ${outcome?.files ?? ""}`);
  const after = world.readBase();
  expectPendingWorkKept(thread, files);
  if (!outcome || outcome.kind === "conflict") {
    expect(after, "a refused landing changes nothing").toEqual(before);
    if (outcome) expect(thread.oracle.mayConflict(files, before), "conflict without cause").toBe(true);
    return;
  }
  expect(thread.oracle.checkLanding(files, before, after).join("\n")).toBe("");
  if (outcome.kind === "landed") thread.recorded = readCells(thread.root);
  if (outcome.kind === "landed" && !world.inPlace)
    expect(readCells(world.project.root), "the checkout follows").toEqual(after);
};

export const steps: Record<string, { weight: number; needsWorktree?: boolean; run: Step }> = {
  turn: {
    weight: 12,
    async run(world, thread) {
      const before = readCells(thread.root);
      recordTurn(world, thread, await world.it.runTurn(thread.id, createAgentAction(world, thread)), before);
    },
  },
  "hand edit": {
    weight: 3,
    run(world, thread) {
      // In place, a file that no turn changed is the user's, and must not land.
      if (world.inPlace) return writeCell(thread.root, `draft-${world.drawInteger(2)}`, world.createToken("user"));
      world.editAsThread(thread, thread.root, "hand");
    },
  },
  "git by hand": {
    weight: 2,
    needsWorktree: true,
    run(world, thread) {
      const command = world.drawWeighted({ ...commandsInWorktree, "": 0 });
      world.log.push(`  user runs ${command}: ${world.runShell(thread.root, command).status}`);
    },
  },
  "commit on the base": {
    weight: 9,
    run(world) {
      const cells = [`user-${world.drawInteger(4)}`, `line-${world.drawInteger(4) * 2 + 1}`];
      for (const cell of cells) writeCell(world.project.root, cell, world.createToken("user"));
      const paths = cells.map(getCellPath).join(" ");
      world.log.push(
        `  ${cells}: ${world.runShell(world.project.root, `git add ${paths}; git commit -qm User -- ${paths}`).status}`,
      );
    },
  },
  "amend the base": {
    weight: 2,
    run(world) {
      const cell = world.drawItem(["", ...Object.keys(world.readBase()).filter((name) => /^(user|own)-/.test(name))]);
      const drop = cell ? `git rm -qf --ignore-unmatch ${getCellPath(cell)};` : "";
      world.runShell(
        world.project.root,
        `${drop} git commit -q --amend --allow-empty -m ${world.createToken("Amended")}`,
      );
      world.hasAmended = true;
      world.log.push(`  drops ${cell || "nothing"}`);
    },
  },
  restore: {
    weight: 7,
    async run(world, thread) {
      const turns = await readTurns(world, thread);
      if (turns.length === 0) return;
      const turn = world.drawInteger(turns.length + 1);
      const scope = world.drawWeighted({ both: 5, files: 1 });
      world.log.push(`  ${scope} to turn ${turn} of ${turns.length}`);
      const before = [readCells(thread.root), readHead(world, thread)];
      const call = () => world.it.api.checkpoints.restore({ thread: thread.id, turn, scope });
      const record = await allowRefusal(world, thread, [], call);
      if (!record) return;
      const expected = world.checkpoints.get(turn === 0 ? turns[0].before : turns[turn - 1].after);
      if (expected) expect(readCells(thread.root), "restore is exact").toEqual(expected);
      if (world.inPlace) expect(readHead(world, thread), "HEAD stays in place").toBe(before[1]);
      await maybeUndo(world, thread, record.id, before);
    },
  },
  revert: {
    weight: 3,
    async run(world, thread) {
      const turn = world.drawItem(await readTurns(world, thread));
      if (!turn?.after) return;
      world.log.push(`  turn ${turn.number}`);
      const before = [readCells(thread.root), readHead(world, thread)];
      const [from, to] = [world.checkpoints.get(turn.before), world.checkpoints.get(turn.after)];
      const mayConflict = !from || hasChangedAgain(from, to, before[0]);
      const call = () => world.it.api.checkpoints.revert({ thread: thread.id, turn: turn.number });
      const record = await allowRefusal(world, thread, [mayConflict && /later work conflicts/], call);
      if (!record) return;
      const after = readCells(thread.root);
      if (from)
        expect(
          listChangedCells(from, to).filter((cell) => after[cell] !== from[cell]),
          "not reverted",
        ).toEqual([]);
      thread.oracle.recordRevert(before[0], after);
      await maybeUndo(world, thread, record.id, before);
    },
  },
  retry: {
    weight: 3,
    async run(world, thread) {
      const turns = await readTurns(world, thread);
      if (turns.length === 0) return;
      const setAside = turns.slice(world.drawInteger(turns.length));
      world.log.push(`  turn ${setAside[0].number} of ${turns.length}`);
      const before = readCells(thread.root);
      const spans = setAside.map((turn) => [
        world.checkpoints.get(turn.before) ?? {},
        world.checkpoints.get(turn.after) ?? {},
      ]);
      const turnCells = new Set(spans.flatMap(([from, to]) => listChangedCells(from, to)));
      const mayConflict = spans.some(([from, to]) => hasChangedAgain(from, to, before));
      const action = createAgentAction(world, thread);
      let start: Cells;
      const prompt = { text: world.it.agent.addPrompt((cwd) => ((start = readCells(cwd)), action(cwd))) };
      const call = () => world.it.api.threads.rerun({ thread: thread.id, turn: setAside[0].number, prompt });
      if (!(await allowRefusal(world, thread, [mayConflict && /later edits conflict/], call))) return;
      recordTurn(world, thread, await world.it.waitForIdle(thread.id), start);
      expect(
        listChangedCells(before, start).filter((cell) => !turnCells.has(cell)),
        "Retry took back other edits",
      ).toEqual([]);
    },
  },
  undo: { weight: 3, run: (world, thread) => undoLater(world, thread, "undo") },
  redo: { weight: 2, run: (world, thread) => undoLater(world, thread, "redo") },
  fork: {
    weight: 2,
    needsWorktree: true,
    async run(world, thread) {
      const turn = world.drawItem(await readTurns(world, thread));
      if (!turn?.after) return;
      world.log.push(`  at turn ${turn.number}`);
      const { id, root } = await world.it.api.threads.fork({ thread: thread.id, turn: turn.number });
      expect(readCells(root), "the fork has that turn's files").toEqual(world.checkpoints.get(turn.after));
      world.threads.push({ id, root, oracle: thread.oracle.fork(), recorded: readCells(root) });
    },
  },
  update: {
    weight: 5,
    needsWorktree: true,
    async run(world, thread) {
      const [files, base] = [readCells(thread.root), world.readBase()];
      const { kind } = await world.it.api.landing.update({ thread: thread.id });
      world.log.push(`  ${kind}`);
      expectPendingWorkKept(thread, files);
      if (kind === "conflict")
        return expect(thread.oracle.mayConflict(files, base), "conflict without cause").toBe(true);
      const after = readCells(thread.root);
      const pendingCells = thread.oracle.listPendingCells(after);
      const stale = listChangedCells(base, after).filter(
        (cell) => !pendingCells.includes(cell) && thread.oracle.isRequired(cell, after),
      );
      expect(stale, "not as on the base after an update").toEqual([]);
      if (kind === "updated") thread.recorded = after;
    },
  },
  prune: {
    weight: 1,
    async run(world) {
      await world.it.api.projects.prune({ project: world.project.id, olderThanDays: 0 });
      world.isPruned = true;
    },
  },
  rebuild: {
    weight: 2,
    needsWorktree: true,
    async run(world, thread) {
      const before = readCells(thread.root);
      rmSync(thread.root, { recursive: true });
      if (world.drawBoolean(0.3)) world.runShell(world.project.root, "git worktree prune");
      await world.it.api.threads.rebuild({ thread: thread.id });
      // What was edited or run by hand since the last record went with the directory.
      if (listChangedCells(before, thread.recorded).length === 0) expectPendingWorkKept(thread, before);
      thread.recorded = readCells(thread.root);
    },
  },
  archive: {
    weight: 1,
    needsWorktree: true,
    async run(world, thread) {
      const before = [readCells(thread.root), readHead(world, thread)];
      await world.it.api.threads.archive({ thread: thread.id });
      if (world.drawBoolean(0.5)) world.runShell(world.project.root, "git gc -q --prune=now");
      await world.it.api.threads.unarchive({ thread: thread.id });
      expect([readCells(thread.root), readHead(world, thread)], "unarchive is exact").toEqual(before);
      thread.recorded = before[0];
    },
  },
  gc: { weight: 1, run: (world) => world.runShell(world.project.root, "git gc -q --prune=now") },
  land: { weight: 8, run: land },
  "undo landing": {
    weight: 3,
    async run(world, thread) {
      if (thread.oracle.landings.length === 0) return;
      const [files, base] = [readCells(thread.root), world.readBase()];
      const expected = thread.oracle.predictUndo(base);
      const call = () => world.it.api.landing.undo({ thread: thread.id });
      const outcome = await allowRefusal(world, thread, [world.hasAmended && /no longer has the landing/], call);
      world.log.push(`  ${outcome?.kind} ${outcome?.method ?? ""}`);
      if (!outcome) return;
      expect(outcome.kind, "undoing a landing conflicts only with a later change").toBe(
        expected ? "undone" : "conflict",
      );
      expect(world.readBase(), "undoing a landing takes off only that").toEqual(expected ?? base);
      expect(readCells(thread.root), "the thread keeps its files").toEqual(files);
      if (expected) thread.oracle.recordUndo();
    },
  },
};
