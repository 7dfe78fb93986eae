import { randomUUID } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import type { Prompt } from "#shared/timeline.ts";
import { toMessage } from "../attachments.ts";
import { deleteQueued, enqueue, type StoredMessage } from "../store/queue.ts";
import { requireImageSupport } from "./image-support.ts";
import type { LiveTurn } from "./live-turn.ts";
import { announceQueue, moveMessage, requireQueued, resumeQueue } from "./queue.ts";
import { stopThread } from "./stop.ts";
import type { Thread } from "./thread.ts";
import { runNext } from "./turn.ts";
import { requireFolder } from "./workspace.ts";

// A message is stored before anything else happens to it, and leaves the queue only as a turn or once the model has it.

const pausesQueue = ({ stopRequested, ending }: LiveTurn): boolean =>
  stopRequested || (ending !== null && ending.outcome !== "completed");

/** Returns the id of the message, which is that of its turn unless it joins the running one. */
export async function send(thread: Thread, prompt: Prompt, followUp?: "queue" | "steer"): Promise<number> {
  requireFolder(thread);
  requireImageSupport(thread, prompt);
  const { db, report } = thread.engine;
  const id = db.durably(() => enqueue(db, thread.id, prompt));
  const { turn } = thread;
  if (turn && !pausesQueue(turn)) {
    thread.queueFlows = true;
    const steers = (followUp ?? defaultFollowUp(thread)) === "steer" && canSteer(thread, turn);
    if (steers)
      steer(thread, turn, { id, prompt })
        .then(() => runNext(thread))
        .catch(report);
    else announceQueue(thread);
  } else {
    moveMessage(thread, id, 0);
    await turn?.finished;
    resumeQueue(thread);
  }
  return id;
}

export async function sendNow(thread: Thread, id: number): Promise<void> {
  requireFolder(thread);
  const message = requireQueued(thread, id);
  if (message.delivery === "steering") return;
  if (message.delivery === "editing") throw new Error("That message is being edited. Save or cancel the edit first.");
  requireImageSupport(thread, message.prompt);
  const { turn } = thread;
  moveMessage(thread, id, 0);
  if (turn && canSteer(thread, turn)) {
    thread.queueFlows = true;
    if (await steer(thread, turn, message)) return runNext(thread);
    if (pausesQueue(turn)) return;
  }
  if (turn && !turn.ending) await stopThread(thread);
  await turn?.finished;
  resumeQueue(thread);
}

function canSteer({ engine, record, connection }: Thread, turn: LiveTurn): boolean {
  const isSupported = engine.agents.definitions.some(
    ({ id, capabilities }) => id === record.agent && capabilities.steer,
  );
  return isSupported && connection !== null && turn.delivered && !turn.ending && !turn.stopRequested;
}

/** Returns whether the model got the message during `turn`. If not, it is still in the queue. */
async function steer(thread: Thread, turn: LiveTurn, { id, prompt }: StoredMessage): Promise<boolean> {
  const { db, home } = thread.engine;
  thread.steeringIds.add(id);
  announceQueue(thread);
  const delivered = thread.connection!.session.then((session) => session.steer?.(toMessage(home, prompt)));
  // An adapter's answer can trail the end of the turn by some microtasks, and an agent that hangs gives none.
  const steered = Promise.race([delivered.catch(() => false), turn.ended.then(() => setImmediate(false))])
    .then((isDelivered = false) => {
      if (isDelivered)
        db.transaction(() => {
          turn.rows.apply({ type: "item", item: { id: randomUUID(), kind: "steer", prompt } });
          turn.rows.save();
          deleteQueued(db, id);
        });
      return isDelivered;
    })
    .finally(() => {
      thread.steeringIds.delete(id);
      announceQueue(thread);
    });
  turn.steers.push(steered);
  return steered;
}

function defaultFollowUp({ engine, record }: Thread): "queue" | "steer" {
  const { followUp } = engine.settings;
  return followUp === "agent" ? (engine.agents.lastStatus(record.agent)?.followUp ?? "queue") : followUp;
}
