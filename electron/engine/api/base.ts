import { implement, ORPCError, ValidationError } from "@orpc/server";
import { contract } from "#shared/api/contract.ts";
import { messageOf } from "#shared/errors.ts";
import { version } from "#shared/version.ts";
import type { Engine } from "../engine.ts";
import type { FlowControl } from "../feed.ts";
import { readyImported } from "../history/arrival.ts";
import { protocolVersion } from "../host/handshake.ts";
import { findProject } from "../projects/projects.ts";
import type { ProjectRecord } from "../store/projects.ts";
import { needsRelink, relinkIfNeeded } from "../threads/repair.ts";
import { findThread, type Thread } from "../threads/thread.ts";
import { agentRefusal, type Caller, isOpenToAgents } from "./callers.ts";

const staleMessage =
  "Skein was updated while its engine was running. Try again once its turns have ended, or run `skein quit`.";

export interface Context {
  engine: Engine;
  /** Asks whoever hosts the engine to stop it. */
  quit(): void;
  getCaller(): Promise<Caller>;
  /** The client's protocol version. */
  getProtocol(): number;
  /** The engine's files have been replaced since it started. */
  isStale(): boolean;
  flow?: FlowControl;
}

/** For a client in the engine's own process. */
export function createLocalContext(engine: Engine, caller: Caller = "window"): Context {
  return { engine, quit() {}, getCaller: async () => caller, getProtocol: () => protocolVersion, isStale: () => false };
}

async function authorize({ getCaller, getProtocol }: Context, path: readonly string[]): Promise<void> {
  // Any version can stop any other, which is how they come to agree.
  const isQuit = path.join(".") === "app.quit";
  if (getProtocol() !== protocolVersion && !isQuit) {
    const message = `This client and the running engine (Skein ${version}) are of different versions. Update the older one, or run \`skein quit\`.`;
    throw new ORPCError("FORBIDDEN", { message });
  }
  if (isOpenToAgents(path) || getProtocol() === 1) return;
  if ((await getCaller()) === "agent") throw new ORPCError("FORBIDDEN", { message: agentRefusal });
}

/** oRPC hides the message of a plain error, but ours are written for the user. */
export const api = implement(contract)
  .$context<Context>()
  .use(async ({ context, next, path }) => {
    const { engine } = context;
    await authorize(context, path);
    try {
      if (engine.stopping) throw new Error("Skein is quitting.");
      return await next();
    } catch (error) {
      const invalid = error instanceof ORPCError && error.cause instanceof ValidationError && error.cause.issues[0];
      if (!invalid) engine.report(error);
      const lacksModule = /Cannot find module/.test(messageOf(error)) && context.isStale();
      const cause = lacksModule ? staleMessage : invalid ? invalid.message : messageOf(error);
      throw new ORPCError("BAD_REQUEST", { message: engine.secrets.remove(cause) });
    }
  });

type Handler<Input, Output> = (options: {
  context: Context;
  input: Input;
  path: readonly string[];
  signal?: AbortSignal;
}) => Output;

/** These work on an imported thread even if its session can no longer be read. */
const needNoTurns = new Set(["get", "update", "archive", "previewDelete", "delete"]);

export function onThread<Input extends { thread: string }, Output>(
  handle: (thread: Thread, input: Input, signal: AbortSignal | undefined, context: Context) => Output,
): Handler<Input, Promise<Awaited<Output>>> {
  return async ({ context, input, signal, path }): Promise<Awaited<Output>> => {
    const thread = findThread(context.engine, input.thread);
    const arriving = needNoTurns.has(path.at(-1)!) ? undefined : readyImported(thread);
    if (arriving) await arriving;
    if (!thread.turn && !thread.isLocked && needsRelink(thread))
      await relinkIfNeeded(thread).catch(context.engine.report);
    return await handle(thread, input, signal, context);
  };
}

export function onProject<Input extends { project: string }, Output>(
  handle: (engine: Engine, project: ProjectRecord, input: Input, context: Context) => Output,
): Handler<Input, Output> {
  return ({ context, input }) => handle(context.engine, findProject(context.engine, input.project), input, context);
}
