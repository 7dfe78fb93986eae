import { app, ipcMain, Notification } from "electron";
import { currentWindow, openWindow } from "./window.ts";

/** Notifications and the dock badge, both only while the window is not in front. */
export function answerAttentionCalls(): void {
  /** By thread. One that is not held here is collected, and its click is lost. */
  const shown = new Map<string, Notification>();
  let count = 0;
  const isInFront = (): boolean => currentWindow()?.isFocused() ?? false;
  const updateBadge = (): void => void app.setBadgeCount(isInFront() ? 0 : count);

  ipcMain.on("set-badge", (_, threads) => {
    count = Number(threads) || 0;
    updateBadge();
  });
  ipcMain.on("notify", ({ sender }, thread, title, body) => {
    if (isInFront()) return;
    shown.get(thread)?.close();
    const notification = new Notification({ title: String(title), body: String(body) });
    notification.on("click", () => {
      openWindow();
      sender.send("open-thread", thread);
    });
    shown.set(thread, notification);
    notification.show();
  });
  app.on("browser-window-blur", updateBadge);
  app.on("browser-window-focus", () => {
    updateBadge();
    shown.forEach((notification) => notification.close());
  });
}
