import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createRouterClient } from "@orpc/server";
import { afterAll, beforeAll, expect } from "vitest";
import type { Api } from "#shared/api/contract.ts";
import type { ThreadView } from "#shared/threads.ts";
import { isOpenRequest } from "#shared/timeline.ts";
import { gitIn, makeRepository } from "../../../e2e/support/command.ts";
import { createHome, type Home } from "../../../e2e/support/home.ts";
import { type ScriptedModel, startModel } from "../../../e2e/support/model.ts";
import { bash } from "../../../e2e/support/script.ts";
import type { AgentDefinition } from "../agents/agent.ts";
import { definitions } from "../agents/registry.ts";
import { createLocalContext } from "../api/base.ts";
import { router } from "../api/router.ts";
import type { Engine } from "../engine.ts";
import { findHome } from "../home.ts";
import { startEngine, stopEngine } from "../lifecycle.ts";

export const textOf = (...path: string[]) => readFileSync(join(...path), "utf8");

/** One real engine for a test file, reached through its API, with real agents on the scripted model. */
export function useEngine(extraAgents: AgentDefinition[] = [], homeOptions = {}) {
  let count = 0;
  const it = {
    api: undefined as Api,
    engine: undefined as Engine,
    home: undefined as Home,
    model: undefined as ScriptedModel,
    git: (cwd: string, ...args: string[]) => gitIn(it.home, cwd, ...args),

    async restart() {
      if (it.engine) await stopEngine(it.engine);
      const home = findHome(it.home.env.SKEIN_HOME);
      mkdirSync(home.root, { recursive: true });
      it.engine = await startEngine(home, it.home.env, [...definitions, ...extraAgents]);
      it.api = createRouterClient(router, { context: createLocalContext(it.engine) });
    },

    addProject: (files: Record<string, string> = { "a.txt": "a\n" }, subfolder = "") =>
      it.api.projects.add({ path: join(makeRepository(it.home, `repo-${++count}`, files), subfolder) }),

    /** A prompt to which the model answers by running this command. */
    running: (command: string) => it.model.on(`Do step <${++count}>`, [bash(command)]),

    async view(thread: string): Promise<ThreadView> {
      for await (const [first] of await it.api.threads.watch({ thread })) return first.view;
    },

    /** Waits until the thread has nothing running, and gives its last turn. */
    async settled(thread: string) {
      await expect.poll(() => it.engine.threads.get(thread).isWorking).toBe(false);
      return (await it.api.threads.turns({ thread })).at(-1);
    },

    async openRequest(thread: string) {
      await expect.poll(async () => (await it.api.threads.get({ thread })).status).toBe("waiting");
      return (await it.view(thread)).turns.at(-1).items.find(isOpenRequest);
    },

    start: (project: { id: string }, text: string, { mode = "full", ...place }: Record<string, unknown> = {}) =>
      it.api.threads.create({ project: project.id, agent: "claude", prompt: { text }, options: { mode }, ...place }),

    async say(thread: string, text: string) {
      await it.api.threads.send({ thread, prompt: { text } });
      return it.settled(thread);
    },

    /** A thread that has run one turn for each command. */
    async threadWith(project: { id: string }, [first, ...rest]: string[], options = {}) {
      const { id } = await it.start(project, it.running(first), options);
      await it.settled(id);
      for (const command of rest) await it.say(id, it.running(command));
      return { ...(await it.api.threads.get({ thread: id })), thread: id };
    },
  };

  beforeAll(async () => {
    it.model = await startModel();
    it.home = createHome(it.model.url, homeOptions);
    // Git reads the process's environment.
    for (const name of Object.keys(process.env)) if (!name.startsWith("VITEST")) delete process.env[name];
    Object.assign(process.env, it.home.env);
    await it.restart();
  });
  afterAll(async () => {
    await stopEngine(it.engine);
    it.model.close();
    it.home.remove();
    delete process.env.TMPDIR;
  });
  return it;
}
