import { type CommandId, commands } from "#shared/commands.ts";

export const isMac = window.desktop.platform === "darwin";

const macSigns: Record<string, string> = { Mod: "⌘", Ctrl: "⌃", Shift: "⇧" };
const punctuation: Record<string, string> = {
  Backquote: "`",
  BracketLeft: "[",
  BracketRight: "]",
  Comma: ",",
  Period: ".",
  Slash: "/",
};

export function formatKeys(keys: string): string {
  if (!isMac) return keys.replace("Mod", "Ctrl");
  const parts = keys.replace("Mod+Shift", "Shift+Mod").split("+");
  return parts.map((part) => macSigns[part] ?? part).join("");
}

export function keysOf(id: CommandId): string | undefined {
  const keys = commands.find((command) => command.id === id)?.keys?.[0];
  return keys && formatKeys(keys);
}

export function commandFor(event: KeyboardEvent): CommandId | undefined {
  const { key, code, ctrlKey, metaKey, shiftKey } = event;
  if (event.isComposing || event.altKey || (metaKey && !isMac)) return undefined;
  // On a layout that lacks the character, as a Cyrillic one does, the key in its place stands in.
  const isForeign = key === "Dead" || /[^ -~]/.test(key);
  const name = isForeign ? (punctuation[code] ?? code.replace("Key", "")) : key.length > 1 ? key : key.toUpperCase();
  const pressed = [metaKey && "Mod", ctrlKey && "Ctrl", shiftKey && "Shift", name].filter(Boolean).join("+");
  // Ctrl with a character, and the function keys, mean something to a shell.
  const isShells = !metaKey && !shiftKey && name !== "`" && name !== "Tab";
  if (isShells && (event.target as Element).closest(".xterm")) return undefined;
  const matches = (keys: string): boolean => (isMac ? keys : keys.replace("Mod", "Ctrl")) === pressed;
  return commands.find(({ keys }) => keys?.some(matches))?.id;
}
