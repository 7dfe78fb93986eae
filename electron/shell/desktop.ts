import { writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { dialog, ipcMain, Menu, MessageChannelMain, nativeTheme, shell } from "electron";
import { messageOf } from "#shared/errors.ts";
import { answerAttentionCalls } from "./attention.ts";
import type { EngineLink } from "./engine-link.ts";
import { currentWindow, openWindow } from "./window.ts";

const folderFlag = "--project=";

/** Kept until the page, which may still be loading, asks for it. */
let waitingFolder: string | undefined;

export function folderIn(argv: string[]): string | undefined {
  return argv.find((argument) => argument.startsWith(folderFlag))?.slice(folderFlag.length);
}

export function openFolder(folder: string | undefined): void {
  waitingFolder = folder;
  currentWindow()?.webContents.send("folder-waiting");
}

/** The main process's half of `window.desktop`. */
export function answerDesktopCalls(engine: EngineLink): void {
  ipcMain.on("connect", ({ sender }) => {
    const { port1, port2 } = new MessageChannelMain();
    sender.postMessage("engine-port", null, [port2]);
    void engine.serve(port1).then(() => port1.start());
  });
  ipcMain.handle("take-folder", () => {
    const folder = waitingFolder;
    waitingFolder = undefined;
    return folder;
  });
  ipcMain.handle("pick-folder", async () => {
    const picked = await dialog.showOpenDialog(currentWindow()!, { properties: ["openDirectory", "createDirectory"] });
    return picked.filePaths[0] ?? null;
  });
  ipcMain.handle("save-text", async (_, name, text) => {
    const { filePath: path } = await dialog.showSaveDialog(currentWindow()!, { defaultPath: basename(String(name)) });
    // Electron would put the channel's name in front of a thrown error's message.
    return path && writeFile(path, String(text)).catch((error) => `The file could not be saved: ${messageOf(error)}`);
  });
  answerAttentionCalls();
  // Spares the start the making of Electron's own menu. Ours comes once the page is up.
  Menu.setApplicationMenu(null);
  ipcMain.on("enable-commands", async (_, ids: string[]) =>
    (await import("./menus.ts")).enableCommands(ids, (id) => {
      openWindow();
      currentWindow()?.webContents.send("command", id);
    }),
  );
  ipcMain.on("reveal-path", (_, path) => shell.showItemInFolder(String(path)));
  ipcMain.on(
    "set-theme",
    (_, theme) => (nativeTheme.themeSource = theme === "light" || theme === "dark" ? theme : "system"),
  );
}
