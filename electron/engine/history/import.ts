import pLimit from "p-limit";
import type { ImportStatus } from "#shared/api/history.ts";
import { messageOf } from "#shared/errors.ts";
import type { Engine } from "../engine.ts";
import { importOf, lastChange, writeImport } from "../store/imports.ts";
import type { Thread } from "../threads/thread.ts";
import { bringIn } from "./arrival.ts";
import { addThreads, inSlices, type Survey, survey, withdraw } from "./listing.ts";
import type { Run } from "./state.ts";

const shownProblems = 200;
const progressMs = 100;
/** While one session's rows are being stored, the worker reads the next. */
const sessionsAtOnce = 2;
const lengthPerCheckpoint = 8 * 2 ** 20;

/** Imports what is new in the agent's own history, or joins the import that is doing so. */
export async function importHistory(engine: Engine, agent: string): Promise<ImportStatus> {
  const { name, history: hasHistory } = engine.agents.definition(agent);
  if (!hasHistory) throw new Error(`Skein cannot import the history of ${name}.`);
  const { runs } = engine.history;
  const known = runs.get(agent);
  const run = known?.ending ? known : start(engine, agent);
  await run.ending;
  return run.status;
}

export async function cancelImport(engine: Engine, agent: string): Promise<void> {
  const run = engine.history.runs.get(agent);
  run?.cancel.abort();
  await run?.ending;
}

function start(engine: Engine, agent: string): Run {
  const { db, history } = engine;
  const counts = { done: 0, total: 0, imported: 0, updated: 0, skipped: 0, moreProblems: 0 };
  const status: ImportStatus = { agent, stage: "listing", problems: [], ...counts };
  const run: Run = { status, cancel: new AbortController(), ending: null };
  const announce = (): void => history.progress.emit({ ...status }, { canWait: true });
  const timer = setInterval(announce, progressMs);
  history.runs.set(agent, run);
  announce();
  db.leaveCheckpoints(true);
  run.ending = runImport(engine, run)
    .catch((error: unknown) => {
      status.stage = "failed";
      status.problems = [...status.problems, engine.secrets.remove(messageOf(error))];
    })
    .finally(() => {
      run.ending = null;
      clearInterval(timer);
      db.leaveCheckpoints(history.isImporting);
      announce();
    });
  return run;
}

async function runImport(engine: Engine, { status, cancel: { signal } }: Run): Promise<void> {
  const { db, history } = engine;
  function report(problem: string): void {
    if (status.problems.length < shownProblems) status.problems = [...status.problems, engine.secrets.remove(problem)];
    else status.moreProblems++;
  }
  const found = await survey(engine, status.agent);
  found.problems.forEach(report);
  const oldProjects = new Set(engine.projects.keys());
  const { behind, renamed } = await noteChanges(engine, found);
  const fresh = await addThreads(engine, status.agent, signal.aborted ? [] : found.fresh, report);
  const unread = new Set([...fresh, ...behind.filter(({ id }) => importOf(db, id)?.readStamp === null)]);
  Object.assign(status, { stage: "reading", total: fresh.length + behind.length });
  const pace = pacer(engine);

  await history.reader.use(() =>
    pLimit(sessionsAtOnce).map([...fresh, ...behind], async (thread) => {
      if (signal.aborted) return;
      const reportHere = (problem: string): void => report(`“${thread.record.title}”: ${problem}`);
      try {
        // Its background tasks would be stopped. The next import brings it up to date.
        if (thread.isWorking && !unread.has(thread)) throw new Error("It is at work.");
        const changed = await bringIn(thread, { report: reportHere, signal, pace });
        if (unread.has(thread)) status.imported++;
        else if (changed || renamed.has(thread)) status.updated++;
      } catch (error) {
        if (signal.aborted) return;
        if (engine.threads.has(thread.id)) reportHere(`It was left out. ${messageOf(error)}`);
      }
      status.done++;
    }),
  );
  // An engine that is quitting leaves them listed: each arrives when it is opened, or with the next import.
  if (!engine.stopping) await withdraw(engine, [...unread], oldProjects);
  if (!engine.stopping && status.total > 0) {
    await history.searcher.use(async (searcher) => {
      await searcher.checkpoint();
      await searcher.catchUp(lastChange(db));
    });
  }
  status.skipped = found.count - status.imported - status.updated;
  status.stage = signal.aborted ? "cancelled" : "done";
}

/** Stores how the changed sessions stand now. A title follows its session's unless the user has changed it. */
async function noteChanges(engine: Engine, found: Survey): Promise<{ behind: Thread[]; renamed: Set<Thread> }> {
  const changes = { behind: [] as Thread[], renamed: new Set<Thread>() };
  await inSlices(engine, found.behind, ({ session, record: { threadId } }) => {
    const thread = engine.threads.get(threadId);
    const record = importOf(engine.db, threadId);
    if (!thread || !record) return;
    writeImport(engine.db, { ...record, session });
    changes.behind.push(thread);
    if (thread.record.title !== record.session.title || thread.record.title === session.title) return;
    thread.update({ title: session.title });
    changes.renamed.add(thread);
  });
  return changes;
}

/** Now and then, holds all storing while the search's thread checkpoints the database and then indexes what came. */
function pacer({ db, history, report }: Engine): (length: number) => Promise<void> {
  let stored = 0;
  let checkpointed = Promise.resolve();
  return (length) => {
    stored += length;
    if (stored < lengthPerCheckpoint) return checkpointed;
    stored = 0;
    return (checkpointed = history.searcher.use(async (searcher) => {
      await searcher.checkpoint();
      searcher.catchUp(lastChange(db)).catch(report);
    }));
  };
}
