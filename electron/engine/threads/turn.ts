import { setTimeout as sleep } from "node:timers/promises";
import { chosenModel } from "#shared/agents.ts";
import { messageOf } from "#shared/errors.ts";
import type { AgentEvent } from "#shared/events.ts";
import { addUsage, type Prompt } from "#shared/timeline.ts";
import type { AgentSession } from "../agents/agent.ts";
import { toMessage } from "../attachments.ts";
import { appendTurn, writeTurn } from "../store/turns.ts";
import { runCheck } from "./check.ts";
import { LiveTurn } from "./live-turn.ts";
import { briefing } from "./memory.ts";
import { requireImageSupport } from "./image-support.ts";
import { isAwaitingPaidUsageConsent, recordPaidUsage, showPaidUsageNotice } from "./paid-usage.ts";
import { withModeNotice } from "./permission-notices.ts";
import { setMode } from "./requests.ts";
import { saveEnding } from "./save-ending.ts";
import { connect, disconnect, releaseWhenIdle } from "./session.ts";
import { runSetupScript } from "./setup-script.ts";
import { stopDeadlineMs, stopThread } from "./stop.ts";
import type { Thread } from "./thread.ts";
import { setTitle } from "./title.ts";
import { checkpointAfter, checkpointBefore } from "./turn-checkpoints.ts";
import { toHeader, viewQueue } from "./view.ts";
import { ensureFolder } from "./workspace.ts";

// The life of a turn: checkpoint, deliver the prompt, record what the agent does, checkpoint again.

/** Starts the first queued message, unless something is in its way. */
export function runNext(thread: Thread): void {
  const { stopping } = thread.engine;
  if (thread.turn || thread.isLocked || thread.isArchived || !thread.queueFlows || stopping) return;
  const [next, ...queue] = viewQueue(thread);
  if (next?.delivery !== "queued" || isAwaitingPaidUsageConsent(thread)) return;
  start(thread, { id: next.id, prompt: next.prompt, origin: "user" });
  thread.announceState({ queue });
}

export function sessionOf(thread: Thread): Promise<AgentSession> {
  return connect(thread, (event) => onAgentEvent(thread, event));
}

function start(thread: Thread, message: { id?: number; prompt: Prompt; origin: "user" | "agent" }): void {
  thread.unsaved?.save();
  const { agent } = thread.record;
  const model = thread.record.model ?? chosenModel(thread.engine.agents.lastStatus(agent), thread.record)?.id ?? null;
  const header = { ...message, agent, model, startedAt: Date.now(), files: [], uncovered: [] };
  const turn = new LiveTurn(thread, appendTurn(thread.engine.db, thread.id, { ...header, status: "running" }));
  thread.turn = turn;
  thread.feed.emit({ type: "turn", turn: toHeader(turn.record) });
  showPaidUsageNotice(thread);
  turn.finished = run(thread, turn).catch(thread.engine.report);
}

function startAgentTurn(thread: Thread, reason: string): void {
  start(thread, { origin: "agent", prompt: { text: reason, images: [] } });
  if (isAwaitingPaidUsageConsent(thread)) stopThread(thread).catch(thread.engine.report);
}

async function run(thread: Thread, turn: LiveTurn): Promise<void> {
  const fail = (error: unknown): void => turn.end({ outcome: "failed", error: { message: messageOf(error) } });
  // A checkout can wait on the network for ever, and Stop must not.
  const giveUp = turn.ended.then(() => sleep(stopDeadlineMs, null, { ref: false }));
  const folder = Promise.all([ensureFolder(thread, giveUp), thread.check?.stop()]).then(() =>
    runSetupScript(thread, turn),
  );
  turn.checkpointed = folder.then(() => checkpointBefore(thread, turn));
  // The agent starts while the checkpoint is taken, and gets the prompt only once that is stored.
  if (!turn.delivered) folder.then(() => deliver(thread, turn)).catch(fail);
  await Promise.try(() => thread.update({ updatedAt: Date.now() }))
    .then(() => turn.checkpointed)
    .catch((error) => {
      if (turn.delivered) void disconnect(thread);
      fail(error);
    });
  await finish(thread, turn);
}

async function deliver(thread: Thread, turn: LiveTurn): Promise<void> {
  if (turn.ending) return;
  const [session] = await Promise.all([sessionOf(thread), turn.checkpointed]);
  await turn.interlude?.promise;
  if (turn.ending) return;
  const { model, effort, mode } = thread.record;
  // The model can have changed since the message was queued.
  requireImageSupport(thread, turn.record.prompt);
  const message = toMessage(thread.engine.home, turn.record.prompt);
  const brief = briefing(thread, turn);
  turn.delivered = true;
  await session
    .send({ ...message, text: brief + message.text }, { model, effort, planning: mode === "plan" })
    .catch((error: unknown) => {
      turn.isRejected = true;
      throw error;
    });
  if (brief) thread.update({ memory: { ...thread.record.memory, digestFrom: null } });
}

export async function finish(thread: Thread, turn: LiveTurn): Promise<void> {
  const { db, secrets } = thread.engine;
  const { outcome, error, usage, rewindPoint } = await turn.ended;
  const endedAt = Date.now();
  const [checkpoint] = await Promise.all([checkpointAfter(thread, turn), Promise.allSettled(turn.steers)]);
  const { todos, goal, context } = thread.session;
  if (thread.turn === turn) thread.turn = null;
  if (outcome !== "completed") thread.queueFlows = false;
  const ending = { status: outcome, endedAt, usage, error: error && secrets.remove(error), ...checkpoint };
  // A session that still awaits its digest does not know the turns before this one.
  const memory = { rewindPoint: thread.record.memory.digestFrom === null ? rewindPoint : undefined };
  turn.record = { ...turn.record, ...ending, ...memory, session: { todos, goal, context } };
  if (!turn.delivered || turn.isRejected) turn.record.isUndelivered = true;
  saveEnding(thread, turn, () => {
    turn.rows.close();
    writeTurn(db, turn.record);
    thread.update({
      lastOutcome: outcome,
      unread: true,
      updatedAt: endedAt,
      usage: addUsage(thread.record.usage, usage),
    });
    turn.announce();
    thread.announceState({ usage: thread.record.usage });
  });
  db.settle();
  releaseWhenIdle(thread);
  runNext(thread);
  thread.engine.radar.refresh(thread);
  const isReadyToCompare = thread.record.race && outcome === "completed" && !thread.turn && thread.project.trusted;
  if (isReadyToCompare) runCheck(thread).catch(thread.engine.report);
}

function onAgentEvent(thread: Thread, event: AgentEvent): void {
  const turn = thread.turn?.ending ? null : thread.turn;
  turn?.noteActivity();
  switch (event.type) {
    case "item":
    case "delta":
    case "item.removed":
      return turn?.rows.apply(event);
    case "turn.started":
      if (!turn) return startAgentTurn(thread, event.reason);
      if (!turn.delivered) turn.interlude = Promise.withResolvers();
      return;
    case "turn.ended":
      if (turn?.delivered) return turn.end(event);
      return turn?.interlude?.resolve();
    case "cursor":
      return thread.update({ memory: { ...thread.record.memory, resume: { cursor: event.cursor, fork: false } } });
    case "state":
      return thread.updateSession(thread.engine.secrets.remove(event.state));
    case "title":
      if (!thread.record.titled) setTitle(thread, event.title).catch(thread.engine.report);
      return;
    case "planning":
      return withModeNotice(thread, "agent", () => setMode(thread, "plan"));
    case "billing":
      recordPaidUsage(thread, event.isPaidUsage);
      return thread.engine.threads.forEach((other) => runNext(other));
    case "closed":
      // The checkpoint waits for the end of any command that the agent left behind.
      return void disconnect(thread).then(() => turn?.end({ outcome: "failed", error: event.error }));
  }
}
