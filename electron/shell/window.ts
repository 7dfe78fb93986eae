import { join } from "node:path";
import { app, BrowserWindow, nativeTheme, shell } from "electron";
import { lastPlace, savePlace } from "./place.ts";

const externalProtocols = new Set(["http:", "https:", "mailto:"]);

let quitting = false;
app.on("before-quit", () => (quitting = true));

export function currentWindow(): BrowserWindow | undefined {
  return BrowserWindow.getAllWindows()[0];
}

/** Opens the one window, or brings it to the front. */
export function openWindow(): void {
  const open = currentWindow();
  if (open?.isMinimized()) open.restore();
  if (open) return open.show();

  const built = join(app.getAppPath(), "out");
  const place = lastPlace();
  const window = new BrowserWindow({
    title: "Skein",
    width: 1440,
    height: 900,
    ...place.bounds,
    minWidth: 720,
    minHeight: 480,
    autoHideMenuBar: true,
    backgroundColor: nativeTheme.shouldUseDarkColors ? "#131316" : "#ffffff",
    // The spell checker would download its dictionaries.
    webPreferences: {
      preload: join(built, "preload/preload.cjs"),
      sandbox: true,
      contextIsolation: true,
      spellcheck: false,
    },
  });
  if (place.maximized) window.maximize();
  window.on("close", (event) => {
    savePlace(window);
    // There the app runs on without a window, and it is the page that tells of threads that need the user.
    if (process.platform !== "darwin" || quitting) return;
    event.preventDefault();
    app.hide();
  });
  const { webContents } = window;
  // Elsewhere the icon is part of the program's file. Setting it earlier would hold up the page's first calls.
  if (process.platform === "linux")
    window.once("ready-to-show", () => window.setIcon(join(app.getAppPath(), "resources/icon.png")));
  webContents.on("context-menu", async (_, target) => (await import("./menus.ts")).showTextMenu(target));
  webContents.on("will-navigate", (event) => event.url === webContents.getURL() || event.preventDefault());
  webContents.setWindowOpenHandler(({ url }) => {
    if (externalProtocols.has(URL.parse(url)?.protocol ?? "")) void shell.openExternal(url);
    return { action: "deny" };
  });
  webContents.session.setPermissionRequestHandler((_, permission, grant) =>
    grant(permission === "clipboard-sanitized-write"),
  );
  // The engine holds all state, so a page that crashed loses nothing by loading again.
  webContents.on("render-process-gone", (_, { reason }) => {
    // A reload from inside this event crashes Electron itself.
    if (reason !== "clean-exit") setTimeout(() => webContents.isDestroyed() || webContents.reload());
  });
  void window.loadFile(join(built, "renderer/index.html"));
}
