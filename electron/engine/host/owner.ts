import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { RPCHandler } from "@orpc/server/message-port";
import { z } from "zod";
import { controlMessages, type Port } from "#shared/api/control.ts";
import { wireOptions } from "#shared/api/wire.ts";
import { version } from "#shared/version.ts";
import { userEnvironment } from "../agents/process/environment.ts";
import { startEngineWatchdog, supervisedMarker, terminateMarked } from "../agents/process/supervise.ts";
import { definitions } from "../agents/registry.ts";
import type { Caller } from "../api/callers.ts";
import { router } from "../api/router.ts";
import type { Engine } from "../engine.ts";
import type { Home } from "../home.ts";
import { isWorking, startEngine, stopEngine } from "../lifecycle.ts";
import { addFlowControl } from "./flow-control.ts";
import { computeProgramFingerprint, type Greeting, type Hello, helloPrefix, protocolVersion } from "./handshake.ts";
import { identifyCaller } from "./identify.ts";
import { lockHome } from "./lock.ts";
import { socketPort } from "./port.ts";

const heartbeatMs = 2000;
/** Longer than an agent gets to obey Stop. Whatever still runs then is ended by force. */
const stopTimeoutMs = 8000;
const helloSchema = z.object({
  protocol: z.number(),
  client: z.enum(["window", "command"]),
  pid: z.int().positive(),
  markers: z.array(z.string()),
}) satisfies z.ZodType<Hello>;

// macOS allows 104 bytes and Linux 108.
const longestSocketPath = 100;

/** The engine that owns a data folder, with the socket through which others reach it. */
export interface Owner {
  engine: Engine;
  /** When a client was last connected. */
  lastServedAt(): number;
  /** Serves the window that hosts the engine. */
  serve(port: Port): void;
  /** Its program's files have been replaced since it started. */
  isStale(): boolean;
  stop(): Promise<void>;
  /** Settles once it has stopped, whoever asked for that. */
  stopped: Promise<void>;
}

/** Starts the engine, or gives null if the folder has an owner. */
export async function own(home: Home, host: "window" | "background"): Promise<Owner | null> {
  const unlock = lockHome(home);
  if (!unlock) return null;
  writeFileSync(home.pid, String(process.pid));
  const fingerprint = computeProgramFingerprint();
  const isStale = (): boolean => computeProgramFingerprint() !== fingerprint;
  const [env] = await Promise.all([userEnvironment(), terminateLeftovers(home)]);
  writeFileSync(home.marker, supervisedMarker);
  const cancelWatchdog = startEngineWatchdog();
  // Git is looked up on our own PATH, which is bare when the app is started from the Dock.
  Object.assign(process.env, env);
  const engine = await startEngine(home, env, definitions);
  // One failed write in a timer must not take every running turn with it.
  process.on("unhandledRejection", engine.report).on("uncaughtException", engine.report);

  const clients = new Set<Port>();
  let lastLeftAt = Date.now();
  const handler = new RPCHandler(router, wireOptions);
  const quit = Promise.withResolvers<void>();
  /** Without `caller`, the client says who it is in its hello. */
  function serve(rawPort: Port, caller?: Promise<Caller>): void {
    let hello: Hello | undefined;
    let heartbeat: NodeJS.Timeout | undefined;
    const { port, flow } = addFlowControl(rawPort, (message) => {
      if (hello || caller || !message.startsWith(helloPrefix)) return;
      hello = helloSchema.parse(JSON.parse(message.slice(helloPrefix.length)));
      heartbeat = setInterval(() => flow.isCongested() || port.postMessage(controlMessages.heartbeat), heartbeatMs);
    });
    clients.add(port);
    port.on("close", () => {
      clearInterval(heartbeat);
      clients.delete(port);
      lastLeftAt = Date.now();
    });
    const getCaller = (): Promise<Caller> => (caller ??= identifyCaller(hello!));
    const getProtocol = (): number => hello?.protocol ?? (caller ? protocolVersion : 1);
    handler.upgrade(port, { context: { engine, quit: quit.resolve, flow, getCaller, getProtocol, isStale } });
  }

  function greet(socket: Socket): void {
    const canRestart = host === "background" && clients.size === 0 && !isWorking(engine);
    const greeting: Greeting = { protocol: protocolVersion, version, pid: process.pid, isStale: isStale(), canRestart };
    serve(socketPort(socket));
    socket.write(`${JSON.stringify(greeting)}\n`);
  }

  const address = socketAddress(home);
  const server = createServer(greet);
  await once(server.listen(address), "listening");
  if (process.platform !== "win32") chmodSync(address, 0o600);
  writeFileSync(home.address, address, { mode: 0o600 });

  const stopped = quit.promise.then(async () => {
    server.close();
    const stopping = stopEngine(engine).catch(engine.report);
    await Promise.race([stopping, sleep(stopTimeoutMs, undefined, { ref: false })]);
    await terminateMarked(supervisedMarker);
    // With its git gone, what hung can store its failure. Whatever still cannot is recovered at the next start.
    await Promise.race([stopping, sleep(1000, undefined, { ref: false })]);
    cancelWatchdog();
    // A client that finds the address gone knows that the engine quit and did not crash.
    for (const file of [home.address, home.marker, home.pid]) rmSync(file, { force: true });
    if (address.startsWith(join(tmpdir(), "skein-socket-"))) rmSync(dirname(address), { recursive: true, force: true });
    unlock();
    for (const port of clients) port.close();
  });
  const stop = (): Promise<void> => (quit.resolve(), stopped);
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, stop);
  const lastServedAt = (): number => (clients.size > 0 ? Date.now() : lastLeftAt);
  return { engine, serve: (port) => serve(port, Promise.resolve("window")), isStale, stop, stopped, lastServedAt };
}

/** The watchdog of an engine that was killed may still be at work, and a hook must not commit after recovery. */
async function terminateLeftovers(home: Home): Promise<void> {
  const marker = existsSync(home.marker) ? readFileSync(home.marker, "utf8") : "";
  // An engine that one of them started would end itself.
  if (/^SKEIN_SUPERVISED_[0-9a-f]{24}$/.test(marker) && !process.env[marker]) await terminateMarked(marker);
}

function socketAddress(home: Home): string {
  if (process.platform === "win32") return `\\\\.\\pipe\\skein-${randomUUID()}`;
  const path = join(home.root, "engine.sock");
  if (Buffer.byteLength(path) > longestSocketPath) return join(mkdtempSync(join(tmpdir(), "skein-socket-")), "socket");
  rmSync(path, { force: true });
  return path;
}
