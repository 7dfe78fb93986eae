import { readFileSync } from "node:fs";
import { join } from "node:path";
import { app, Notification, shell } from "electron";
import { toApi } from "../engine/host/api.ts";
import { dial } from "../engine/host/dial.ts";
import type { Home } from "../engine/home.ts";
import { newerRelease } from "./releases.ts";

const intervalMs = 24 * 60 * 60 * 1000;

/** Looks for a newer release now and once a day. Only a release build has an address to ask. */
export function watchForUpdates(home: Home): void {
  const manifest = JSON.parse(readFileSync(join(app.getAppPath(), "package.json"), "utf8"));
  const address: string | undefined = manifest.updateUrl;
  if (!address) return;
  /** Held, because one that is collected loses its click. */
  let notice: Notification | undefined;

  async function check(address: string): Promise<void> {
    const port = await dial(home);
    const settings = port && (await toApi(port).app.settings().finally(port.close));
    const release = settings?.checkForUpdates && (await newerRelease(address, app.getVersion()));
    if (!release) return;
    const title = `Skein ${release.version} is available`;
    if (notice?.title === title) return;
    notice = new Notification({ title, body: "Click to open its download page.", silent: true });
    notice.on("click", () => void shell.openExternal(release.page)).show();
  }

  const checkQuietly = (): void => void check(address).catch(() => {});
  checkQuietly();
  setInterval(checkQuietly, intervalMs).unref();
}
