import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";
import { messageOf } from "#shared/errors.ts";
import { limits } from "#shared/limits.ts";
import { version } from "#shared/version.ts";
import type { AgentHost } from "../agent.ts";
import type { Pooled } from "../process/pool.ts";
import { startProgram, unexpectedEnd } from "../process/program.ts";
import type { Supervised } from "../process/supervise.ts";
import type { Companion } from "./dialect.ts";
import type { Launch } from "./launch.ts";

export interface Listener {
  onUpdate(update: acp.SessionUpdate): void;
  onPermission(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionOutcome>;
  onGone(reason: Error): void;
}

const authRequired = -32000;
const answerTimeoutMs = 60_000;
/** How long a process whose output has ended gets to say why. */
const exitWaitMs = 1000;

export const isAuthError = (error: unknown): boolean =>
  error instanceof acp.RequestError && error.code === authRequired;

/** One process of an agent's, and the sessions that it serves. */
export class Server implements Pooled {
  readonly name: string;
  readonly agent: acp.ClientContext;
  readonly companion: Companion | undefined;
  readonly ready: Promise<acp.InitializeResponse>;
  readonly gone: Promise<void>;
  alive = true;
  readonly #process: Supervised;
  readonly #connection: acp.ClientConnection;
  readonly #listeners = new Map<string, Listener>();
  /** A session's commands can be announced before we have read its id. */
  readonly #early = new Map<string, acp.SessionUpdate>();

  constructor(host: AgentHost, name: string, start: Launch & { env: Record<string, string>; companion?: Companion }) {
    const { path, args, env, companion } = start;
    this.name = name;
    this.companion = companion;
    this.#process = startProgram(path, [...args, ...(companion?.args ?? [])], {
      cwd: host.folder,
      env: { ...host.env, ...env },
    });
    // Any other request is answered with an error, so that the agent does not wait for it.
    this.#connection = acp
      .client({ name: "skein" })
      .onNotification("session/update", ({ params }) => this.#hear(params))
      .onNotification(
        "_skein/event",
        (params) => params,
        ({ params }) => companion?.hear(params),
      )
      .onRequest("session/request_permission", async ({ params }) => ({
        outcome: (await this.#listeners.get(params.sessionId)?.onPermission(params)) ?? { outcome: "cancelled" },
      }))
      .connect(this.#openStream(host));
    this.agent = this.#connection.agent;
    this.gone = this.#process.exited.then((exit) => this.stop(unexpectedEnd(name, exit)));
    const clientInfo = { name: "skein", title: "Skein", version };
    this.ready = this.inTime(this.agent.request("initialize", { protocolVersion: acp.PROTOCOL_VERSION, clientInfo }));
  }

  listen(sessionId: string, listener: Listener): () => void {
    this.#listeners.set(sessionId, listener);
    const early = this.#early.get(sessionId);
    this.#early.delete(sessionId);
    if (early) listener.onUpdate(early);
    return () => void (this.#listeners.get(sessionId) === listener && this.#listeners.delete(sessionId));
  }

  /** Gives up on an answer that is overdue. */
  inTime<Result>(answer: Promise<Result>, timeoutMs = answerTimeoutMs): Promise<Result> {
    const late = Promise.withResolvers<never>();
    const timer = setTimeout(
      () => late.reject(new Error(`${this.name} did not answer within ${timeoutMs / 1000} s.`)),
      timeoutMs,
    );
    return Promise.race([answer, late.promise]).finally(() => clearTimeout(timer));
  }

  explain(error: unknown): unknown {
    if (isAuthError(error)) return new Error(`${this.name} is not signed in. Run it in a terminal and sign in there.`);
    return error instanceof acp.RequestError ? new Error(error.message.replace(/^Internal error: /, "")) : error;
  }

  stop(reason = new Error(`${this.name} was shut down.`)): Promise<void> {
    const listeners = [...this.#listeners.values()];
    this.alive = false;
    this.#listeners.clear();
    for (const listener of listeners) listener.onGone(reason);
    this.#connection.close(reason);
    this.companion?.dispose();
    return this.#process.stop();
  }

  /** Logs both ways, and leaves the closing to `stop`, which knows the reason. */
  #openStream(host: AgentHost): acp.Stream {
    const { stdin, stdout } = this.#process.child;
    const wire = acp.ndJsonStream(Writable.toWeb(stdin), Readable.toWeb(stdout) as ReadableStream<Uint8Array>, {
      maxMessageBytes: limits.protocolLineBytes,
    });
    const logged = (direction: "in" | "out"): TransformStream<acp.AnyMessage, acp.AnyMessage> =>
      new TransformStream({ transform: (message, next) => (host.log(direction, message), next.enqueue(message)) });
    const [incoming, outgoing] = [logged("in"), logged("out")];
    const keepOpen = { preventClose: true, preventAbort: true, preventCancel: true };
    const broken = (cause: unknown = "Its output ended."): void => {
      const reason = new Error(`The connection to ${this.name} broke. ${messageOf(cause)}`);
      const timer = setTimeout(() => void this.stop(reason), exitWaitMs);
      void this.#process.exited.then(() => clearTimeout(timer));
    };
    wire.readable.pipeTo(incoming.writable, keepOpen).then(() => broken(), broken);
    outgoing.readable.pipeTo(wire.writable, keepOpen).catch(broken);
    return { readable: incoming.readable, writable: outgoing.writable };
  }

  #hear({ sessionId, update }: acp.SessionNotification): void {
    const listener = this.#listeners.get(sessionId);
    if (listener) listener.onUpdate(update);
    else if (update.sessionUpdate === "available_commands_update") this.#early.set(sessionId, update);
  }
}
