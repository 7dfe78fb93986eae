import { clsx } from "clsx";
import { Check, ChevronDown, CircleAlert, Play, Plus, SquareTerminal, X } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { create } from "zustand";
import { persist } from "zustand/middleware";
import type { TerminalTab } from "#shared/threads.ts";
import { api, perform } from "../api/client.ts";
import { focusComposer } from "../composer/focus.ts";
import { IconButton } from "../ui/Button.tsx";
import { Splitter } from "../ui/Splitter.tsx";
import { screenOf } from "./screen.ts";
import { hideTerminals, openTerminal, showTerminal, usePanels, useWantsFocus } from "./store.tsx";

const useHeight = create(persist(() => ({ height: 260 }), { name: "terminal-height" }));

function TabIcon({ action, exitCode }: TerminalTab): ReactNode {
  if (exitCode === 0) return <Check role="img" aria-label="Succeeded" className="text-success" />;
  if (exitCode) return <CircleAlert role="img" aria-label="Failed" className="text-danger" />;
  return action ? <Play role="img" aria-label="Running" className="text-accent" /> : <SquareTerminal />;
}

function Tab({ thread, tab, current }: { thread: string; tab: TerminalTab; current: boolean }): ReactNode {
  const close = (): void => perform(() => api.terminals.close({ thread, terminal: tab.id }));
  return (
    <li className={clsx("flex min-w-18 items-center rounded-md", current ? "bg-active" : "text-muted hover:bg-hover")}>
      <button
        type="button"
        aria-current={current}
        onClick={() => showTerminal(thread, tab.id)}
        className="flex h-6 min-w-0 items-center gap-1.5 rounded-md pl-2 text-sm font-medium"
      >
        <TabIcon {...tab} />
        <span className="max-w-40 truncate">{tab.title}</span>
      </button>
      <IconButton size="sm" label={`Close ${tab.title}`} icon={X} onClick={close} className="[&_svg]:size-3" />
    </li>
  );
}

function Screen({ thread, terminal }: { thread: string; terminal: string }): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const wantsFocus = useWantsFocus((wanted) => wanted.terminal === terminal);
  useEffect(() => screenOf(thread, terminal).attach(box.current!), [thread, terminal]);
  useEffect(() => {
    // The keyboard is free when the terminal that had it has just closed.
    if (wantsFocus || document.activeElement === document.body) screenOf(thread, terminal).focus();
    if (wantsFocus) useWantsFocus.setState({ terminal: undefined });
  }, [thread, terminal, wantsFocus]);
  return <div ref={box} className="mb-1 ml-4 min-h-0 flex-1 overflow-hidden contain-strict" />;
}

export function Panel({ thread, tabs }: { thread: string; tabs: TerminalTab[] }): ReactNode {
  const { height } = useHeight();
  const chosen = usePanels((panels) => panels[thread]?.active);
  const active = tabs.find(({ id }) => id === chosen) ?? tabs.at(-1)!;
  useEffect(() => () => void (document.activeElement === document.body && focusComposer()), []);
  return (
    <>
      <Splitter
        label="Resize the terminal"
        side="bottom"
        width={height}
        min={100}
        max={1600}
        onResize={(next) => useHeight.setState({ height: next })}
      />
      <section aria-label="Terminal" style={{ height }} className="flex max-h-[calc(100%-24rem)] min-h-25 flex-col">
        <div className="flex h-9 shrink-0 items-center gap-1 px-2">
          <ul className="flex min-w-0 gap-1 overflow-x-auto [scrollbar-width:none]">
            {tabs.map((tab) => (
              <Tab key={tab.id} thread={thread} tab={tab} current={tab === active} />
            ))}
          </ul>
          <IconButton size="sm" label="New terminal" icon={Plus} onClick={() => openTerminal(thread)} />
          <IconButton
            size="sm"
            label="Hide the terminal"
            icon={ChevronDown}
            onClick={() => hideTerminals(thread)}
            className="ml-auto"
          />
        </div>
        <Screen key={active.id} thread={thread} terminal={active.id} />
      </section>
    </>
  );
}
