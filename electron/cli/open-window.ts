import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { builtFile } from "./install.ts";

/** Starts the app, which hands the folder to a window that is already open. */
export async function openWindow(folder: string | undefined): Promise<void> {
  if (process.platform === "linux" && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    throw new Error("There is no display on which to open the window. `skein --help` lists what works without one.");
  }
  const appFolder = builtFile("../..");
  // In the installed app, this command already runs on Electron.
  const electron = process.versions.electron ? process.execPath : fetchElectron();
  const args = [
    appFolder,
    ...(folder ? [`--project=${folder}`] : []),
    // Chromium refuses to start its sandbox as root.
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ];
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
  const window = spawn(electron, args, { env, detached: true, stdio: "ignore" });
  await once(window, "spawn");
  window.unref();
}

/** The npm package downloads the program on first use. */
function fetchElectron(): string {
  try {
    return createRequire(builtFile("cli.js"))("electron");
  } catch {
    throw new Error(
      "The window needs Electron, which could not be downloaded. Check the network connection and try again. `skein --help` lists what works without it.",
    );
  }
}
