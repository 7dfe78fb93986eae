import { spawn } from "node:child_process";
import { once } from "node:events";
import { parse } from "node:path";
import type { Api } from "#shared/api/contract.ts";
import { findHome, type Home } from "../engine/home.ts";
import { toApi } from "../engine/host/api.ts";
import type { StartReport } from "../engine/host/background.ts";
import { dialOr } from "../engine/host/dial.ts";
import { dialCompatible } from "../engine/host/negotiate.ts";
import { builtFile } from "./install.ts";

// oRPC checks whether each message is a form, which none is. The real class would load Node's whole HTTP client, and
// that takes as long as starting Node.
Object.assign(globalThis, { FormData: class NoForm {} });

/** Runs `work` against the data folder's engine, which is started in the background if there is none. */
export async function withEngine(work: (api: Api) => Promise<void>): Promise<void> {
  const home = findHome();
  let starting: Promise<null> | undefined;
  let startedAt = 0;
  const start = (): Promise<null> => {
    // A new engine gives way to one that is starting or exiting, so it may take another try.
    if (Date.now() - startedAt > 1000) starting = startEngine(home).finally(() => (startedAt = Date.now()));
    return starting!;
  };
  const port = await dialOr<never>(home, start, () => dialCompatible(home, "command"));
  let disconnection: Error | undefined;
  port.watchHeartbeat((error) => (disconnection = error));
  port.on("close", () => {
    disconnection ??= new Error("The engine stopped. Whatever it had accepted is kept: see `skein list`.");
  });
  try {
    await work(toApi(port));
  } catch (error) {
    if (disconnection) throw disconnection;
    if ((error as { code?: string }).code !== "NOT_FOUND") throw error;
    throw new Error("The running engine is older than this command. Try again once it is idle, or run `skein quit`.");
  } finally {
    port.close();
  }
}

async function startEngine(home: Home): Promise<null> {
  const engine = spawn(process.execPath, [builtFile("engine.js")], {
    // Not the current folder, which it would keep from being removed.
    cwd: parse(process.execPath).root,
    env: { ...process.env, SKEIN_HOME: home.root },
    detached: true,
    windowsHide: true,
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  const crashed = once(engine, "close").then(([code, signal]): [StartReport] => [
    { error: `The engine exited while starting (${signal ?? `code ${code}`}). See ${home.logs}.` },
  ]);
  const [{ error }] = await Promise.race([once(engine, "message") as Promise<[StartReport]>, crashed]);
  if (engine.connected) engine.disconnect();
  engine.unref();
  if (error) throw new Error(error);
  return null;
}
