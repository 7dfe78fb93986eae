import type { ReactNode } from "react";
import type { TerminalTab } from "#shared/threads.ts";
import { lazyModule } from "../lazy.ts";
import { useThreadView } from "../state/threads.ts";
import { usePanels } from "./store.tsx";

const panel = lazyModule(() => import("./Panel.tsx"));

function LazyPanel(props: { thread: string; tabs: TerminalTab[] }): ReactNode {
  const loaded = panel.useLoaded();
  return loaded && <loaded.Panel {...props} />;
}

/** Loads xterm only once there is a terminal to show. */
export function TerminalPane({ thread }: { thread: string }): ReactNode {
  const open = usePanels((panels) => panels[thread]?.open);
  const tabs = useThreadView(thread, ({ state }) => state.terminals);
  return open && tabs?.length ? <LazyPanel thread={thread} tabs={tabs} /> : null;
}
