import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { emptySessionState } from "#shared/agents.ts";
import type { AgentEvent } from "#shared/events.ts";
import { reduceItems } from "#shared/reducer.ts";
import type { Answer, Item, Request } from "#shared/timeline.ts";
import { createHome, type Home, writeFiles } from "../../../../e2e/support/home.ts";
import { startModel } from "../../../../e2e/support/model.ts";
import type { Reply } from "../../../../e2e/support/script.ts";
import type { Agent, AgentDefinition, Message, SessionOptions, TurnOptions } from "../agent.ts";

/** Waits for a condition. The limit only catches a hang. */
export async function until<Value>(check: () => Value) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(10)) {
    const value = check();
    if (value) return value;
  }
  throw new Error(`Still waiting for ${check}`);
}

export type Bench = Awaited<ReturnType<typeof startBench>>;

/** A real agent in a throw-away home, talking to a scripted model. `prepare` may change the home before it loads. */
export async function startBench(
  definition: AgentDefinition,
  {
    homeOptions,
    prepare,
  }: { homeOptions?: Parameters<typeof createHome>[1]; prepare?(home: Home, url: string): void } = {},
) {
  const model = await startModel();
  const home = createHome(model.url, homeOptions);
  prepare?.(home, model.url);
  const folder = join(home.root, "adapter");
  mkdirSync(folder, { mode: 0o700 });
  const secrets: string[] = [];
  const agents: Agent[] = [];

  /** Another instance on the same home, as after a restart of the app. */
  async function load(env: Record<string, string> = {}) {
    const log = (direction, message) => process.env.SKEIN_TEST_LOG && console.log(direction, JSON.stringify(message));
    const agent = await definition.load({
      folder,
      env: { ...home.env, ...env },
      log,
      keepSecret: (key) => secrets.push(key),
    });
    agents.push(agent);
    return agent;
  }

  function project(files: Record<string, string | Uint8Array> = {}) {
    const cwd = mkdtempSync(join(home.root, "project-"));
    execFileSync("git", ["init", "--quiet"], { cwd, env: home.env });
    writeFiles(cwd, files);
    return cwd;
  }

  /** Scripts the answers to a new prompt. The # keeps a file that an agent names after it from bringing them again. */
  const script = (...replies: Reply[]) => model.on(`prompt#${randomUUID().slice(0, 13)}`, ...replies);

  async function close() {
    await Promise.all(agents.map((agent) => agent.dispose()));
    model.close();
    home.remove();
  }

  return { agent: await load(), model, home, folder, secrets, load, project, script, close };
}

export interface RecordedTurn extends Partial<Omit<AgentEvent & { type: "turn.ended" }, "type">> {
  /** Set if the agent started the turn. */
  reason?: string;
  items: Item[];
  requests: Request[];
}

export interface ThreadOptions extends Partial<Omit<SessionOptions, "emit" | "ask">> {
  cwd: string;
  /** Allows everything by default. */
  answer?(request: Request, signal: AbortSignal): Answer | Promise<Answer>;
}

export type Thread = Awaited<ReturnType<typeof openThread>>;

/** Plays the engine's part for one session, and notes every breach of the contract in `breaches`. */
export async function openThread(agent: Agent, { answer = () => ({ kind: "allow" }), ...options }: ThreadOptions) {
  const seen = {
    events: [] as AgentEvent[],
    turns: [] as RecordedTurn[],
    state: { ...emptySessionState },
    cursor: undefined as string | undefined,
    breaches: [] as string[],
  };
  let running: RecordedTurn | undefined;
  let closed = false;

  function begin(reason?: string) {
    if (running) seen.breaches.push("a turn started during another");
    seen.turns.push((running = { reason, items: [], requests: [] }));
    return running;
  }

  function emit(event: AgentEvent) {
    seen.events.push(event);
    if (closed) seen.breaches.push(`${event.type} after the session closed`);
    if (event.type === "state") Object.assign(seen.state, event.state);
    else if (event.type === "cursor") seen.cursor = event.cursor;
    else if (event.type === "turn.started") begin(event.reason);
    else if (event.type === "title" || event.type === "planning") return;
    else if (event.type === "closed") {
      closed = true;
      if (running) Object.assign(running, { outcome: "failed", error: event.error });
      running = undefined;
    } else if (!running) seen.breaches.push(`${event.type} outside a turn`);
    else if (event.type === "turn.ended") {
      Object.assign(running, event);
      running = undefined;
    } else running.items = reduceItems(running.items, event);
  }

  async function ask(request: Request, signal: AbortSignal) {
    if (running) running.requests.push(request);
    else seen.breaches.push("a request outside a turn");
    return answer(request, signal);
  }

  const defaults = { projectPath: options.cwd, trusted: false, env: {}, resume: null, wantsTitle: false };
  const session = await agent.open({ ...defaults, ...options, emit, ask });

  /** Resolves once the turn has begun. The turn that it gives fills up as events arrive. */
  async function start(prompt: string | Message, turnOptions: Partial<TurnOptions> = {}) {
    const turn = begin();
    const message = typeof prompt === "string" ? { text: prompt, images: [] } : prompt;
    await session.send(message, { model: null, effort: null, planning: false, ...turnOptions }).catch((error) => {
      seen.turns.pop();
      running = undefined;
      throw error;
    });
    return turn;
  }

  return Object.assign(seen, {
    cwd: options.cwd,
    session,
    start,
    run: async (...args: Parameters<typeof start>) => ended(await start(...args)),
    async close() {
      await session.close();
      closed = true;
    },
  });
}

export async function ended(turn: RecordedTurn) {
  await until(() => turn.outcome);
  return turn;
}

export const toolsOf = (turn: RecordedTurn) => turn.items.filter((item) => item.kind === "tool");

export const textOf = (turn: RecordedTurn) =>
  turn.items.flatMap((item) => (item.kind === "text" && !item.parentId ? item.text : [])).join("\n");
