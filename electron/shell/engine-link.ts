import { existsSync } from "node:fs";
import { app } from "electron";
import type { Port } from "#shared/api/control.ts";
import type { Home } from "../engine/home.ts";
import { type Connection, dial, dialOr } from "../engine/host/dial.ts";
import type { Owner } from "../engine/host/owner.ts";
import { quitWith } from "./quit.ts";
import { currentWindow } from "./window.ts";

/** The window's engine: our own in this process, or the one that already owned the data folder. */
export class EngineLink {
  readonly #home: Home;
  readonly #fail: (error: unknown) => void;
  /** Null stands for another process's engine. */
  #owner: Promise<Owner | null> = Promise.resolve(null);

  constructor(home: Home, fail: (error: unknown) => void) {
    this.#home = home;
    this.#fail = fail;
  }

  /** Settles once an engine answers. If none can start, `fail` has been told by then. */
  async start(): Promise<void> {
    const own = async (): Promise<Owner | null> => (await import("../engine/host/owner.ts")).own(this.#home, "window");
    const connect = async (): Promise<Connection | null> =>
      existsSync(this.#home.address)
        ? (await import("../engine/host/negotiate.ts")).dialCompatible(this.#home, "window")
        : null;
    this.#owner = dialOr(this.#home, own, connect).then((found) =>
      "serve" in found ? this.#host(found) : this.#follow(found),
    );
    await this.#owner.catch(this.#fail);
  }

  async serve(page: Port): Promise<void> {
    const owner = await this.#owner;
    if (owner) return owner.serve(page);
    const remote = await dial(this.#home, "window");
    page.on("message", ({ data }) => remote?.postMessage(data));
    page.on("close", () => remote?.close());
    remote?.on("message", ({ data }) => page.postMessage(data));
  }

  #host(owner: Owner): Owner {
    quitWith(owner);
    return owner;
  }

  /** The open port keeps that engine from exiting as idle. If it quits we do too; if it crashes we take over. */
  #follow(port: Port): null {
    port.on("close", () => {
      if (!existsSync(this.#home.address)) return app.quit();
      void this.start();
      currentWindow()?.reload();
    });
    return null;
  }
}
