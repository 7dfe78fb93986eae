import { readFile } from "node:fs/promises";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Port } from "#shared/api/control.ts";
import type { Home } from "../home.ts";
import { type Greeting, type Hello, helloPrefix, protocolVersion } from "./handshake.ts";
import { socketPort } from "./port.ts";

const retryMs = 25;
const connectTimeoutMs = 60_000;
/** An engine sends a heartbeat every two seconds. */
const responseTimeoutSeconds = 15;

export interface Connection extends Port {
  /** Null for an engine of the first release. */
  greeting: Greeting | null;
  /** Closes the connection once the engine has been silent for too long, after calling `onTimeout`. */
  watchHeartbeat(onTimeout: (error: Error) => void): void;
}

/** Counts ticks and not time, so that a client which was itself suspended reads before it gives up. */
function startResponseTimer(onTimeout: () => void): { reset(): void; stop(): void } {
  let silentSeconds = 0;
  const timer = setInterval(() => ++silentSeconds === responseTimeoutSeconds && onTimeout(), 1000).unref();
  return { reset: () => (silentSeconds = 0), stop: () => clearInterval(timer) };
}

function createTimeoutError(pid: number | string): Error {
  const engine = pid ? `The engine (process ${pid})` : "The engine";
  return new Error(
    `${engine} has not answered for ${responseTimeoutSeconds} seconds. Resume or end that process, and try again.`,
  );
}

/** A connection to the engine that owns the data directory, or null if none listens. Throws if it does not answer. */
export async function dial(home: Home, client: Hello["client"] = "command"): Promise<Connection | null> {
  const [address = "", pid = ""] = await Promise.all(
    [home.address, home.pid].map((file) => readFile(file, "utf8").catch(() => "")),
  );
  if (!address) return null;
  const socket = connect(address);
  const port = socketPort(socket);
  const firstLine = Promise.withResolvers<string | null>();
  const greetingTimer = startResponseTimer(() => {
    firstLine.reject(createTimeoutError(pid));
    socket.destroy();
  });
  // An engine that is just exiting accepts the connection but never greets.
  port.on("close", () => firstLine.resolve(null));
  port.on("message", ({ data }) => firstLine.resolve(data));
  const line = await firstLine.promise.finally(greetingTimer.stop);
  if (line === null) return null;

  const greeting: Greeting | null = line ? JSON.parse(line) : null;
  const markers = Object.keys(process.env).filter((name) => name.startsWith("SKEIN_SUPERVISED_"));
  const hello: Hello = { protocol: protocolVersion, client, pid: process.pid, markers };
  if (greeting) port.postMessage(helloPrefix + JSON.stringify(hello));
  return {
    ...port,
    greeting,
    watchHeartbeat(onTimeout) {
      if (!greeting) return;
      const timer = startResponseTimer(() => {
        onTimeout(createTimeoutError(greeting.pid));
        socket.destroy();
      });
      socket.on("data", timer.reset).on("close", timer.stop);
    },
  };
}

/** Reaches the owner, or else what `own` makes of the free directory. `own` gives null if another got there first. */
export async function dialOr<Owned>(
  home: Home,
  own: () => Promise<Owned | null>,
  connectToOwner: () => Promise<Connection | null> = () => dial(home),
): Promise<Connection | Owned> {
  const deadline = Date.now() + connectTimeoutMs;
  while (Date.now() < deadline) {
    const reached = (await connectToOwner()) ?? (await own());
    if (reached) return reached;
    await sleep(retryMs);
  }
  const pid = await readFile(home.pid, "utf8").catch(() => "unknown");
  throw new Error(`Another Skein (process ${pid}) holds ${home.root} but does not answer. End it and try again.`);
}
