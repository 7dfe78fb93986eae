import { contextBridge, ipcRenderer } from "electron";
import type { Desktop } from "#shared/desktop.ts";

// A port cannot cross the context bridge, but it can be posted to the page.
ipcRenderer.on("engine-port", (event) => window.postMessage("engine-port", "*", event.ports));

function listen<Value>(channel: string, listener: (value: Value) => void): () => void {
  const relay = (_: unknown, value: Value): void => listener(value);
  ipcRenderer.on(channel, relay);
  return () => void ipcRenderer.off(channel, relay);
}

const desktop: Desktop = {
  platform: process.platform,
  connect: () => ipcRenderer.send("connect"),
  pickFolder: () => ipcRenderer.invoke("pick-folder"),
  saveText: (name, text) =>
    ipcRenderer
      .invoke("save-text", name, text)
      .then((error?: string) => (error ? Promise.reject(new Error(error)) : undefined)),
  revealPath: (path) => ipcRenderer.send("reveal-path", path),
  setTheme: (theme) => ipcRenderer.send("set-theme", theme),
  setBadge: (count) => ipcRenderer.send("set-badge", count),
  notify: (threadId, title, body) => ipcRenderer.send("notify", threadId, title, body),
  onOpenThread: (listener) => listen("open-thread", listener),
  enableCommands: (ids) => ipcRenderer.send("enable-commands", ids),
  onCommand: (listener) => listen("command", listener),
  onOpenFolder(listener) {
    const take = (): void => void ipcRenderer.invoke("take-folder").then((path?: string) => path && listener(path));
    take();
    return listen("folder-waiting", take);
  },
};

contextBridge.exposeInMainWorld("desktop", desktop);
