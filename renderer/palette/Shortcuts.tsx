import type { ReactNode } from "react";
import { commands, menus } from "#shared/commands.ts";
import { Dialog } from "../ui/Dialog.tsx";
import { closeDialog } from "../ui/dialogs.tsx";
import { formatKeys, isMac } from "./keys.ts";

type Group = [title: string, shortcuts: { label: string; keys?: string[] }[]];

const clipboard = isMac ? "Mod" : "Mod+Shift";

const groups: Group[] = [
  ...menus.map((menu): Group => [menu, commands.filter((command) => command.menu === menu && command.keys)]),
  [
    "In a message",
    [
      { label: "Send", keys: ["Enter"] },
      { label: "New line", keys: ["Shift+Enter"] },
      { label: "Name a file", keys: ["@"] },
      { label: "The agent's commands", keys: ["/"] },
    ],
  ],
  [
    "In a terminal",
    [
      { label: "Copy", keys: [`${clipboard}+C`] },
      { label: "Paste", keys: [`${clipboard}+V`] },
    ],
  ],
];

export function Shortcuts(): ReactNode {
  return (
    <Dialog title="Keyboard shortcuts" size="lg" onClose={closeDialog}>
      <div role="group" aria-label="Shortcuts" tabIndex={0} className="flex-1 overflow-y-auto px-5 pt-4 outline-none">
        <div className="columns-2 gap-10">
          {groups.map(([title, shortcuts]) => (
            <section key={title} className="break-inside-avoid pb-4">
              <h3 className="mb-1 text-sm font-medium text-faint">{title}</h3>
              <dl>
                {shortcuts.map(({ label, keys }) => (
                  <div key={label} className="flex h-7 items-center justify-between gap-3">
                    <dt className="truncate">{label}</dt>
                    <dd className="flex gap-1">
                      {keys?.map((each) => (
                        <kbd key={each}>{formatKeys(each)}</kbd>
                      ))}
                    </dd>
                  </div>
                ))}
              </dl>
            </section>
          ))}
        </div>
      </div>
    </Dialog>
  );
}
