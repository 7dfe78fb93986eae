import { setImmediate } from "node:timers/promises";
import { createFakeAgent } from "./fake-agent.ts";
import { useEngine } from "./harness.ts";

/** One real engine for a test file, whose turns the fake agent runs. */
export function useFakeEngine() {
  const agent = createFakeAgent();
  const it = useEngine([agent.definition]);

  /** Returns the thread's last turn, once nothing runs or is about to. */
  async function waitForIdle(id: string) {
    const thread = it.engine.threads.get(id);
    do {
      await thread.turn?.finished;
      await setImmediate();
      await setImmediate();
    } while (thread.turn || thread.isLocked);
    return (await it.api.threads.turns({ thread: id })).at(-1);
  }

  return Object.assign(it, {
    agent,
    waitForIdle,
    async runTurn(thread: string, action: Parameters<typeof agent.addPrompt>[0]) {
      await it.api.threads.send({ thread, prompt: { text: agent.addPrompt(action) } });
      return waitForIdle(thread);
    },
    async createThread(project: { id: string }, action: Parameters<typeof agent.addPrompt>[0], options = {}) {
      const { id } = await it.start(project, agent.addPrompt(action), { agent: "fake", ...options });
      await waitForIdle(id);
      return { ...(await it.api.threads.get({ thread: id })), thread: id };
    },
  });
}
