import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { dirname, join } from "node:path";
import type { Api } from "#shared/api/contract.ts";
import { findHome } from "../../electron/engine/home.ts";
import { toApi } from "../../electron/engine/host/api.ts";
import { dialOr } from "../../electron/engine/host/dial.ts";
import { cliPath } from "../support/command.ts";
import { processesIn } from "../support/processes.ts";
import { expect, type Skein } from "../support/window.ts";

/** The built engine, in the background or inside the window, and the ways to kill it and its parts. */
export class Stage {
  api: Api;
  readonly #skein: Skein;
  #host: ChildProcess;
  #closed: Promise<unknown>;

  constructor(skein: Skein) {
    this.#skein = skein;
  }

  async start(where: "background" | "window") {
    const { env } = this.#skein.home;
    if (where === "window") await this.#skein.launch();
    const engine = join(dirname(cliPath), "engine.js");
    this.#host = this.#skein.app?.process() ?? spawn(process.execPath, [engine], { env, stdio: "ignore" });
    this.#closed = once(this.#host, "exit");
    this.api = toApi(await dialOr<never>(findHome(env.SKEIN_HOME), async () => null));
  }

  async stop() {
    this.#host.kill("SIGTERM");
    await this.#closed;
    this.#skein.app = undefined;
  }

  /** Has the page show this thread, so that it has something to lose. */
  async show(title: string) {
    if (!this.#skein.app) await this.stop().then(() => this.start("window"));
    const row = `[...document.querySelectorAll("nav li")].find((row) => row.innerText.includes(${JSON.stringify(title)}))`;
    const open = `${row}?.querySelector("button").click(), Boolean(${row})`;
    await expect.poll(() => this.#skein.inPage(open)).toBe(true);
  }

  /** The next engine starts at once, as it does when a window takes over, while the last one's children still go. */
  async killEngine() {
    this.#host.kill("SIGKILL");
    await this.#closed;
    this.#skein.app = undefined;
    const left = processesIn(this.#skein.home);
    await this.start("background");
    await this.#expectGone(left);
  }

  async killAgents() {
    const family = processesIn(this.#skein.home).filter(({ isSupervised }) => isSupervised);
    for (const { pid } of family.filter(({ parent }) => parent === this.#host.pid)) {
      await Promise.try(process.kill, pid, "SIGKILL").catch(() => {});
    }
    await this.#expectGone(family);
    return family.length > 0;
  }

  async #expectGone(processes: { identity: string }[]) {
    const identities = new Set(processes.map(({ identity }) => identity));
    const orphans = () => processesIn(this.#skein.home).filter(({ identity }) => identities.has(identity));
    await expect.poll(orphans, { message: "orphan processes" }).toEqual([]);
  }
}
