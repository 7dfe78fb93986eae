import { Menu, type MenuItemConstructorOptions as Item, type ContextMenuParams } from "electron";
import { commands, menus } from "#shared/commands.ts";

const isMac = process.platform === "darwin";
const line: Item = { type: "separator" };

const standardItems: Partial<Record<string, Item[]>> = {
  File: [line, { role: isMac ? "close" : "quit" }],
  View: [line, { role: "zoomIn" }, { role: "zoomOut" }, { role: "resetZoom" }, { role: "togglefullscreen" }],
};

function buildMenu(run: (id: string) => void): Menu {
  const [file, ...rest] = menus.map((name): Item => {
    const items = commands
      .filter(({ menu }) => menu === name)
      .flatMap(({ id, label, keys, startsGroup }): Item[] => {
        const accelerator = keys?.[0]?.replace("Mod", "CmdOrCtrl");
        // The page handles the keys, since it knows when a terminal or a dialog should have them.
        const item = { id, label, accelerator, registerAccelerator: false, click: () => run(id) };
        return startsGroup ? [line, item] : [item];
      });
    return { label: name, submenu: [...items, ...(standardItems[name] ?? [])] };
  });
  const template: Item[] = [file!, { role: "editMenu" }, ...rest];
  return Menu.buildFromTemplate(
    isMac ? [{ role: "appMenu" }, ...template.toSpliced(-1, 0, { role: "windowMenu" })] : template,
  );
}

/** Makes the application's menu the first time. */
export function enableCommands(ids: string[], run: (id: string) => void): void {
  if (!Menu.getApplicationMenu()) Menu.setApplicationMenu(buildMenu(run));
  for (const { id } of commands) Menu.getApplicationMenu()!.getMenuItemById(id)!.enabled = ids.includes(id);
}

export function showTextMenu({ isEditable, selectionText, editFlags }: ContextMenuParams): void {
  const copy: Item = { role: "copy", enabled: editFlags.canCopy };
  const editing: Item[] = [
    { role: "undo", enabled: editFlags.canUndo },
    { role: "redo", enabled: editFlags.canRedo },
    line,
    { role: "cut", enabled: editFlags.canCut },
    copy,
    { role: "paste", enabled: editFlags.canPaste },
    line,
    { role: "selectAll" },
  ];
  if (isEditable || selectionText) Menu.buildFromTemplate(isEditable ? editing : [copy]).popup();
}
