export const menus = ["File", "Go", "View", "Thread", "Help"] as const;

export interface Command {
  label: string;
  menu: (typeof menus)[number];
  /** As Electron writes accelerators, with `Mod` for ⌘ on macOS and Ctrl elsewhere. The first is the one shown. */
  keys?: string[];
  /** Has a line above it in its menu. */
  startsGroup?: boolean;
}

/** The one list behind the palette, the shortcuts, the cheat sheet and the menus. The page gives each its action. */
const list = {
  newThread: { menu: "File", label: "New thread", keys: ["Mod+N"] },
  addProject: { menu: "File", label: "Add project", keys: ["Mod+O"] },
  importHistory: { menu: "File", label: "Import history" },
  settings: { menu: "File", label: "Settings", keys: ["Mod+,"], startsGroup: true },
  agentSettings: { menu: "File", label: "Set up agents" },
  projectSettings: { menu: "File", label: "Project settings" },

  palette: { menu: "Go", label: "Command palette", keys: ["Mod+K", "Mod+Shift+P"] },
  nextForYou: { menu: "Go", label: "Next thread that needs you", keys: ["Mod+J"], startsGroup: true },
  nextThread: { menu: "Go", label: "Next thread", keys: ["Mod+]", "Ctrl+Tab"] },
  previousThread: { menu: "Go", label: "Previous thread", keys: ["Mod+[", "Ctrl+Shift+Tab"] },
  composer: { menu: "Go", label: "Write a message", keys: ["Mod+L"] },
  filter: { menu: "Go", label: "Filter threads", keys: ["Mod+Shift+L"], startsGroup: true },
  search: { menu: "Go", label: "Search every thread", keys: ["Mod+Shift+F"] },
  find: { menu: "Go", label: "Find in this thread", keys: ["Mod+F"] },

  review: { menu: "View", label: "Show or hide the review", keys: ["Mod+D"] },
  race: { menu: "View", label: "Compare the race" },
  usage: { menu: "View", label: "Usage", keys: ["Mod+U"] },
  terminal: { menu: "View", label: "Show or hide the terminal", keys: ["Ctrl+`"], startsGroup: true },
  newTerminal: { menu: "View", label: "New terminal", keys: ["Mod+Shift+T"] },
  lightTheme: { menu: "View", label: "Light theme", startsGroup: true },
  darkTheme: { menu: "View", label: "Dark theme" },
  systemTheme: { menu: "View", label: "System theme" },

  stop: { menu: "Thread", label: "Stop the turn", keys: ["Mod+."] },
  restore: { menu: "Thread", label: "Restore to before the last turn" },
  land: {
    menu: "Thread",
    label: "Land, commit, push or open a pull request",
    keys: ["Mod+Shift+M"],
    startsGroup: true,
  },
  landSeveral: { menu: "Thread", label: "Land several threads" },
  editor: { menu: "Thread", label: "Open in editor", keys: ["Mod+E"], startsGroup: true },
  reveal: { menu: "Thread", label: "Show folder" },
  export: { menu: "Thread", label: "Export as Markdown" },
  rename: { menu: "Thread", label: "Rename thread", keys: ["F2"], startsGroup: true },
  pin: { menu: "Thread", label: "Pin or unpin thread" },
  archive: { menu: "Thread", label: "Archive thread" },
  unarchive: { menu: "Thread", label: "Unarchive thread" },
  delete: { menu: "Thread", label: "Delete thread" },

  shortcuts: { menu: "Help", label: "Keyboard shortcuts", keys: ["Mod+/", "F1"] },
} satisfies Record<string, Command>;

export type CommandId = keyof typeof list;

export const commands = Object.entries<Command>(list).map(([id, command]) => ({ ...command, id: id as CommandId }));
