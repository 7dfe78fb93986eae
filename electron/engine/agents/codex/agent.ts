import type { AgentProbe } from "#shared/agents.ts";
import { messageOf } from "#shared/errors.ts";
import type { Agent, AgentHost, AgentSession, SessionOptions } from "../agent.ts";
import { oneAnswer } from "../conversation.ts";
import { ProcessPool } from "../process/pool.ts";
import { findProgram } from "../process/program.ts";
import { isSignedIn, listModels, listSkills, toCommands } from "./catalog.ts";
import { Server } from "./server.ts";
import { Session } from "./session.ts";

const program = { name: "Codex", command: "codex", variable: "SKEIN_CODEX_PATH" };
/** The protocol is still changing, and with it what Codex runs unasked. Older releases were never tried. */
const oldestVersion = "0.177.0";

export function createAgent(host: AgentHost): Agent {
  const pool = new ProcessPool<Server>(0);

  async function start(): Promise<Server> {
    const path = await findProgram(host.env, program);
    return (await pool.acquire(Symbol(), () => new Server(host, path))).server;
  }

  async function briefly<Result>(work: (server: Server) => Promise<Result>): Promise<Result> {
    const server = await start();
    return work(server).finally(() => server.stop());
  }

  async function probe(): Promise<AgentProbe> {
    const found: AgentProbe = { version: null, path: null, problem: null, models: [], connections: [] };
    try {
      found.path = await findProgram(host.env, program);
      found.models = await briefly(async (server) => {
        found.version = await server.ready;
        if (found.version.localeCompare(oldestVersion, "en", { numeric: true }) < 0) {
          throw new Error(`Codex ${found.version} is too old: Skein needs ${oldestVersion} or later. Update it.`);
        }
        if (!(await isSignedIn(server))) throw new Error('Codex is not signed in. Run "codex login" in a terminal.');
        return listModels(server);
      });
    } catch (error) {
      found.problem = messageOf(error);
    }
    return found;
  }

  async function open(options: SessionOptions, textOnly = false): Promise<AgentSession> {
    const server = await start();
    const session = new Session(server, options);
    await session.open(textOnly).catch(async (error: unknown) => {
      await session.close();
      throw error;
    });
    return session;
  }

  return {
    probe,
    commands: ({ cwd }) => briefly(async (server) => toCommands(await listSkills(server, cwd))),
    open,
    generateText: (prompt, model, signal) =>
      oneAnswer((options) => open(options, true), { cwd: host.folder, prompt, model, signal }),
    async connect() {},
    async disconnect() {},
    dispose: () => pool.dispose(),
  };
}
