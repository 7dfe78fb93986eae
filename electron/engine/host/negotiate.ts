import { lstatSync } from "node:fs";
import { join } from "node:path";
import { version } from "#shared/version.ts";
import type { Home } from "../home.ts";
import { toApi } from "./api.ts";
import { type Connection, dial } from "./dial.ts";
import { type Hello, protocolVersion } from "./handshake.ts";

/** Stops the engine, and resolves once it has closed the connection. */
export function quitEngine(connection: Connection): Promise<void> {
  return new Promise((resolve, reject) => {
    connection.watchHeartbeat(reject);
    connection.on("close", resolve);
    // It may be on its way out already, or close before its answer gets here.
    toApi(connection)
      .app.quit()
      .catch((error) => error.code === "FORBIDDEN" && reject(error));
  });
}

/** An engine of the first release does not say whether it is idle, or whether a window hosts it. */
async function canRestartFirstRelease(connection: Connection, home: Home, client: Hello["client"]): Promise<boolean> {
  const windowLocks = ["SingletonLock", "lockfile"].map((name) => join(home.window, name));
  if (client === "command" && windowLocks.some((lock) => lstatSync(lock, { throwIfNoEntry: false }))) return false;
  const threads = await toApi(connection).threads.list({});
  return threads.every(({ status, checking }) => !checking && status !== "running" && status !== "waiting");
}

/**
 * As `dial`, but an outdated engine that is idle is stopped, and the result is then null so that the caller starts a
 * new one. A busy one is used if it has this client's protocol. Otherwise this throws.
 */
export async function dialCompatible(home: Home, client: Hello["client"]): Promise<Connection | null> {
  const connection = await dial(home, client);
  if (!connection) return null;
  const { greeting } = connection;
  const protocol = greeting?.protocol ?? 1;
  const isOlder =
    !greeting || protocol < protocolVersion || greeting.version.localeCompare(version, "en", { numeric: true }) < 0;
  const isOutdated = isOlder || greeting.isStale;
  if (isOutdated && (greeting ? greeting.canRestart : await canRestartFirstRelease(connection, home, client))) {
    await quitEngine(connection).finally(connection.close);
    return null;
  }
  if (protocol === protocolVersion) return connection;
  connection.close();
  const engine = greeting ? `The engine (Skein ${greeting.version}, process ${greeting.pid})` : "The engine";
  throw new Error(
    protocol > protocolVersion
      ? `${engine} is newer than this ${client} (Skein ${version}). Update Skein.`
      : `${engine} is older than this ${client}, and is in use. Try again once its turns have ended and its window is closed, or run \`skein quit\`.`,
  );
}
