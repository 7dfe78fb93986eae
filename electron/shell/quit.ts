import { app, dialog } from "electron";
import type { Owner } from "../engine/host/owner.ts";
import { currentWindow } from "./window.ts";

/** Ties the app's end to that of the engine inside it: each waits for the other, and running turns get a question. */
export function quitWith(owner: Owner): void {
  let isAsking = false;

  async function ask(titles: string[]): Promise<void> {
    const options: Electron.MessageBoxOptions = {
      type: "warning",
      message:
        titles.length === 1 ? "Quit while a thread is running?" : `Quit while ${titles.length} threads are running?`,
      detail: `${titles.slice(0, 10).join("\n")}\n\nQuitting stops the agents. What they have done so far is kept.`,
      buttons: ["Stop and quit", "Keep running"],
      defaultId: 1,
      cancelId: 1,
    };
    const window = currentWindow();
    const { response } = await (window ? dialog.showMessageBox(window, options) : dialog.showMessageBox(options));
    if (response === 0) void owner.stop();
  }

  function askFirst(event: Electron.Event): void {
    const running = [...owner.engine.threads.values()].filter((thread) => thread.turn);
    if (running.length === 0 || owner.engine.stopping) return;
    event.preventDefault();
    if (isAsking) return;
    isAsking = true;
    void ask(running.map((thread) => thread.record.title)).finally(() => (isAsking = false));
  }

  function stopFirst(event: Electron.Event): void {
    event.preventDefault();
    void owner.stop();
  }

  app.on("before-quit", askFirst).on("will-quit", stopFirst);
  // Except on macOS, the app ends with its window.
  if (process.platform !== "darwin") currentWindow()?.on("close", askFirst);
  // An idle engine stops while `will-quit` is still being handled, and Electron ignores a quit until that is over.
  void owner.stopped.then(() => setImmediate(() => app.off("will-quit", stopFirst).quit()));
}
