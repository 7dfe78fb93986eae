import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { app, type BrowserWindow, type Rectangle, screen } from "electron";

interface Place {
  bounds?: Partial<Rectangle>;
  maximized?: boolean;
}

const file = (): string => join(app.getPath("userData"), "place.json");

/** Where the window was last, moved onto a screen if its own is gone. */
export function lastPlace(): Place {
  try {
    const { bounds, maximized } = JSON.parse(readFileSync(file(), "utf8")) as { bounds: Rectangle; maximized: boolean };
    const area = screen.getDisplayMatching(bounds).workArea;
    const [width, height] = [Math.min(bounds.width, area.width), Math.min(bounds.height, area.height)];
    const x = Math.max(area.x, Math.min(bounds.x, area.x + area.width - width));
    const y = Math.max(area.y, Math.min(bounds.y, area.y + area.height - height));
    return { bounds: { x, y, width, height }, maximized };
  } catch {
    return {};
  }
}

export function savePlace(window: BrowserWindow): void {
  try {
    writeFileSync(file(), JSON.stringify({ bounds: window.getNormalBounds(), maximized: window.isMaximized() }));
  } catch {
    // A full disk must not keep the window from closing.
  }
}
