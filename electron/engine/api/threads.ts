import type { AgentSession } from "../agents/agent.ts";
import { archive, relocate, unarchive } from "../threads/archive.ts";
import { continueLastTurn } from "../threads/continue.ts";
import { createThreads, prepareThread, wake } from "../threads/create.ts";
import { deleteThread, previewDelete } from "../threads/delete.ts";
import { forkThread } from "../threads/fork.ts";
import { send, sendNow } from "../threads/messages.ts";
import { editMessage, holdMessage, moveMessage, removeMessage, resumeQueue } from "../threads/queue.ts";
import { changeOptions } from "../threads/options.ts";
import { answerRequest, setGrants } from "../threads/requests.ts";
import { withModeNotice } from "../threads/permission-notices.ts";
import { rebuild } from "../threads/rebuild.ts";
import { previewRerun, rerun } from "../threads/rerun.ts";
import { rerunSetupScript } from "../threads/rerun-setup.ts";
import { stopThread } from "../threads/stop.ts";
import { listThreads, type Thread } from "../threads/thread.ts";
import { setTitle } from "../threads/title.ts";
import { sessionOf } from "../threads/turn.ts";
import { viewThread, viewTurns } from "../threads/view.ts";
import { requireFolder } from "../threads/workspace.ts";
import { api as root, onThread } from "./base.ts";

const api = root.threads;

function liveSession(thread: Thread): Promise<AgentSession> {
  requireFolder(thread);
  if (thread.isLocked) throw new Error("The thread is busy. Try again in a moment.");
  return thread.connection?.session ?? sessionOf(thread);
}

export const threads = {
  list: api.list.handler(({ context, input }) => listThreads(context.engine, input.project).map((t) => t.summary)),
  get: api.get.handler(onThread((thread) => thread.summary)),
  watch: api.watch.handler(
    onThread((thread, _, signal, { flow }) =>
      thread.feed.watch(() => [{ type: "snapshot", view: viewThread(thread) }], signal, flow),
    ),
  ),
  turns: api.turns.handler(onThread((thread, range) => viewTurns(thread, range))),

  // Getting ready is only ever a head start: the prompt that follows reports what is wrong.
  prepare: api.prepare.handler(({ context: { engine }, input }) => prepareThread(engine, input).catch(engine.report)),
  wake: api.wake.handler(
    onThread(async (thread) => {
      const isReady = thread.record.folder === "ready" && !thread.turn && !thread.isLocked;
      if (isReady) await wake(thread).catch(thread.engine.report);
    }),
  ),
  create: api.create.handler(async ({ context, input: { prompt, agent, options, ...place } }) => {
    const [thread] = await createThreads(context.engine, place, prompt, [{ agent, ...options }]);
    return thread!.summary;
  }),
  fork: api.fork.handler(onThread(async (thread, { turn, agent }) => (await forkThread(thread, turn, agent)).summary)),
  update: api.update.handler(
    onThread(async (thread, { model, effort, mode, title, pinned, unread }, _signal, { getCaller }) => {
      if (model) await thread.engine.agents.requireReady(thread.record.agent, model);
      withModeNotice(thread, await getCaller(), () => changeOptions(thread, { model, effort, mode }));
      thread.update({ pinned: pinned ?? thread.record.pinned, unread: unread ?? thread.record.unread });
      if (title) await setTitle(thread, title);
    }),
  ),

  send: api.send.handler(
    onThread(async (thread, input) => ({ turnId: await send(thread, input.prompt, input.followUp) })),
  ),
  continue: api.continue.handler(onThread(async (thread) => ({ turnId: await continueLastTurn(thread) }))),
  stop: api.stop.handler(onThread(stopThread)),
  keepWaiting: api.keepWaiting.handler(onThread((thread) => thread.turn?.noteActivity())),
  answer: api.answer.handler(
    onThread(async (thread, { item, answer }, _signal, { getCaller }) =>
      withModeNotice(thread, await getCaller(), () => answerRequest(thread, item, answer)),
    ),
  ),
  revokeGrant: api.revokeGrant.handler(
    onThread((thread, { grant }) =>
      setGrants(
        thread,
        thread.record.grants.filter((other) => other !== grant),
      ),
    ),
  ),
  previewRerun: api.previewRerun.handler(onThread((thread, { turn }) => previewRerun(thread, turn))),
  rerun: api.rerun.handler(onThread((thread, input) => rerun(thread, input.turn, input))),
  cancelTask: api.cancelTask.handler(
    onThread(async (thread, { task }) => (await liveSession(thread)).cancelTask?.(task)),
  ),
  goal: api.goal.handler(onThread(async (thread, { action }) => (await liveSession(thread)).goal?.(action))),

  queue: {
    edit: api.queue.edit.handler(onThread((thread, { id, text }) => editMessage(thread, id, text))),
    hold: api.queue.hold.handler(onThread((thread, { id }, signal) => holdMessage(thread, id, signal!))),
    move: api.queue.move.handler(onThread((thread, { id, toIndex }) => moveMessage(thread, id, toIndex))),
    remove: api.queue.remove.handler(onThread((thread, { id }) => removeMessage(thread, id))),
    resume: api.queue.resume.handler(onThread(resumeQueue)),
    sendNow: api.queue.sendNow.handler(onThread((thread, { id }) => sendNow(thread, id))),
  },

  setup: api.setup.handler(onThread((thread, _input, signal) => rerunSetupScript(thread, signal))),
  archive: api.archive.handler(onThread(archive)),
  unarchive: api.unarchive.handler(onThread(unarchive)),
  rebuild: api.rebuild.handler(onThread(rebuild)),
  relocate: api.relocate.handler(onThread((thread, { path }) => relocate(thread, path))),
  previewDelete: api.previewDelete.handler(onThread(previewDelete)),
  delete: api.delete.handler(onThread(deleteThread)),
};
