import type { CommandId } from "./commands.ts";

/** What only the shell can do for the page, offered as `window.desktop`. Everything else goes through the API. */
export interface Desktop {
  platform: string;
  /** Asks for a port to the engine, which arrives as a `message` event on the window with the data `engine-port`. */
  connect(): void;
  pickFolder(): Promise<string | null>;
  /** Saves the text where the user says, suggesting that name. */
  saveText(name: string, text: string): Promise<void>;
  revealPath(path: string): void;
  setTheme(theme: "system" | "light" | "dark"): void;
  /** How many threads need the user. Like a notification, it shows only while the window is not in front. */
  setBadge(count: number): void;
  notify(threadId: string, title: string, body: string): void;
  /** Calls back when a notification is clicked. */
  onOpenThread(listener: (threadId: string) => void): () => void;
  /** The other commands are greyed out in the menus. */
  enableCommands(ids: string[]): void;
  onCommand(listener: (id: CommandId) => void): () => void;
  /** Calls back with each folder that `skein DIR` names. Returns a function that ends the calls. */
  onOpenFolder(listener: (path: string) => void): () => void;
}
