// The floor for start-up time and memory: a window of Skein's size that shows one line.
import { app, BrowserWindow } from "electron";

app.whenReady().then(() => new BrowserWindow({ width: 1440, height: 900 }).loadFile("index.html"));
