import "./engine/agents/process/search-path.ts";
import { enableCompileCache } from "node:module";
import { app, dialog } from "electron";
import { messageOf } from "#shared/errors.ts";
import { findHome } from "./engine/home.ts";
import { prepareHome } from "./engine/host/folder.ts";
import { answerDesktopCalls, folderIn, openFolder } from "./shell/desktop.ts";
import { EngineLink } from "./shell/engine-link.ts";
import { openWindow } from "./shell/window.ts";

const home = findHome();
enableCompileCache(home.compiled);
// One window for each data folder: Electron keys its single-instance lock on this path.
app.setPath("userData", home.window);

// The spell checker would download its dictionaries, even for a window that has it turned off.
app.on("session-created", (session) => session.setSpellCheckerLanguages([]));

function fail(error: unknown): void {
  console.error(messageOf(error));
  dialog.showErrorBox("Skein cannot start", messageOf(error));
  app.exit(1);
}

if (app.requestSingleInstanceLock({ folder: folderIn(process.argv) })) {
  const engine = new EngineLink(home, fail);
  answerDesktopCalls(engine);
  openFolder(folderIn(process.argv));
  app.on("second-instance", (_event, _argv, _cwd, data) => {
    openWindow();
    openFolder((data as { folder?: string }).folder);
  });
  app.on("window-all-closed", () => process.platform === "darwin" || app.quit());
  void app.whenReady().then(async () => {
    openWindow();
    app.on("activate", openWindow);
    // The page loads in its own process while this one starts the engine.
    await engine.start();
    if (app.isPackaged) (await import("./shell/updates.ts")).watchForUpdates(home);
  });
} else {
  // The lock is also refused when it cannot be written.
  Promise.try(prepareHome, home).then(
    () => app.quit(),
    (error) => app.whenReady().then(() => fail(error)),
  );
}
