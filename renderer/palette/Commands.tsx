import { useEffect, useEffectEvent } from "react";
import { type CommandId, commands } from "#shared/commands.ts";
import { perform } from "../api/client.ts";
import { useCurrentProject, useCurrentThread, useNavigation } from "../state/navigation.ts";
import { showDialog } from "../ui/dialogs.tsx";
import { type Actions, actionsFor } from "./actions.tsx";
import { commandFor } from "./keys.ts";

const loadPalette = (): Promise<typeof import("./Palette.tsx")> => import("./Palette.tsx");
// Ahead of time, or the letters typed right after the shortcut would go to the composer.
requestIdleCallback(loadPalette);

/** Mounted once. It connects the keyboard and the native menus to the actions. */
export function Commands(): null {
  const project = useCurrentProject();
  const thread = useCurrentThread();
  const racing = useNavigation((navigation) => Boolean(navigation.racing && thread?.race));
  const actions: Actions = {
    ...actionsFor({ project, thread, racing }),
    palette: () => perform(() => loadPalette().then(({ Palette }) => showDialog(<Palette actions={actions} />))),
    shortcuts: () => perform(() => import("./Shortcuts.tsx").then(({ Shortcuts }) => showDialog(<Shortcuts />))),
  };

  const run = useEffectEvent((id: CommandId) => actions[id]?.());
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const id = commandFor(event);
    if (!id) return;
    // On macOS a key that the page leaves alone would go on to the menu.
    event.preventDefault();
    event.stopPropagation();
    if (!document.querySelector("[role=dialog][data-open]")) actions[id]?.();
  });
  useEffect(() => window.desktop.onCommand((id) => run(id)), []);
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKeyDown(event);
    window.addEventListener("keydown", listener, true);
    return () => window.removeEventListener("keydown", listener, true);
  }, []);

  const enabled = commands.flatMap(({ id }) => (actions[id] ? id : [])).join(" ");
  useEffect(() => {
    const waiting = requestIdleCallback(() => window.desktop.enableCommands(enabled.split(" ")), { timeout: 500 });
    return () => cancelIdleCallback(waiting);
  }, [enabled]);
  return null;
}
