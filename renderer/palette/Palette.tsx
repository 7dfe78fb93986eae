import { Dialog } from "@base-ui/react/dialog";
import fuzzysort from "fuzzysort";
import { ChevronRight, type LucideIcon, MessageSquare, Play, Search, SquarePen } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useState } from "react";
import { flushSync } from "react-dom";
import { commands } from "#shared/commands.ts";
import { openNewThread, openThread, useCurrentThread } from "../state/navigation.ts";
import { useOverview } from "../state/overview.ts";
import { useProjectActions } from "../terminal/store.tsx";
import { closeDialog } from "../ui/dialogs.tsx";
import { isSubmitKey } from "../ui/Input.tsx";
import type { Actions } from "./actions.tsx";
import { keysOf } from "./keys.ts";

interface Entry {
  label: string;
  icon: LucideIcon;
  detail?: string;
  keys?: string;
  run(): void;
}

const shownEntries = 60;
const recentThreads = 4;

function useEntries(actions: Actions): Entry[] {
  const { projects, threads } = useOverview();
  const current = useCurrentThread();
  const projectActions = useProjectActions(current);
  const names = new Map(projects.map(({ id, name }) => [id, name]));
  const jumps = [...threads.values()]
    .filter(({ id }) => id !== current?.id)
    .sort((a, b) => Number(a.status === "archived") - Number(b.status === "archived") || b.updatedAt - a.updatedAt)
    .map((thread) => ({
      label: thread.title,
      icon: MessageSquare,
      detail: `${names.get(thread.projectId)}${thread.status === "archived" ? " · archived" : ""}`,
      run: () => openThread(thread),
    }));
  return [
    ...jumps.slice(0, recentThreads),
    ...(actions.terminal ? projectActions : []).map(({ name, command, run }) => ({
      label: `Run ${name}`,
      icon: Play,
      detail: command,
      run,
    })),
    ...commands.flatMap(({ id, label }) => {
      const run = actions[id];
      return run && id !== "palette" ? { label, icon: ChevronRight, keys: keysOf(id), run } : [];
    }),
    ...(projects.length > 1 ? projects : []).map(({ id, name }) => ({
      label: `New thread in ${name}`,
      icon: SquarePen,
      run: () => openNewThread(id),
    })),
    ...jumps.slice(recentThreads),
  ];
}

export function Palette({ actions }: { actions: Actions }): ReactNode {
  const entries = useEntries(actions);
  const listId = useId();
  const [text, setText] = useState("");
  const [pointed, setPointed] = useState(0);
  const found = text.trim()
    ? fuzzysort.go(text, entries, { key: "label", limit: shownEntries, threshold: 0.3 }).map(({ obj }) => obj)
    : entries.slice(0, shownEntries);
  const active = Math.min(pointed, found.length - 1);
  const activeId = active >= 0 ? `${listId}-${active}` : undefined;
  useEffect(() => void document.getElementById(activeId ?? "")?.scrollIntoView({ block: "nearest" }), [activeId]);

  // The keyboard goes back at once, and not when the dialog gets round to it, so that an action can take it.
  const [origin] = useState(() => document.activeElement as HTMLElement | null);
  function close(): void {
    flushSync(closeDialog);
    origin?.focus();
  }

  function choose({ run }: Entry): void {
    close();
    run();
  }

  function onKeyDown(event: KeyboardEvent): void {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.nativeEvent.isComposing || found.length === 0) return;
    if (by) setPointed((active + by + found.length) % found.length);
    else if (isSubmitKey(event)) choose(found[active]!);
    else return;
    event.preventDefault();
  }

  return (
    <Dialog.Root open onOpenChange={close}>
      <Dialog.Portal>
        <Dialog.Backdrop className="fixed inset-0 bg-scrim" />
        <Dialog.Popup
          finalFocus={false}
          aria-label="Command palette"
          className="popup fixed top-[14vh] left-1/2 flex max-h-[min(28rem,76vh)] w-145 max-w-[92vw] -translate-x-1/2 flex-col overflow-hidden rounded-xl"
        >
          <div className="flex items-center gap-2.5 border-b px-4">
            <Search className="text-faint" />
            <input
              autoFocus
              role="combobox"
              aria-label="Command or thread"
              aria-controls={listId}
              aria-expanded={found.length > 0}
              aria-activedescendant={activeId}
              placeholder="Type a command or a thread's title"
              maxLength={200}
              value={text}
              onChange={(event) => {
                setText(event.target.value);
                setPointed(0);
              }}
              onKeyDown={onKeyDown}
              className="h-11 min-w-0 flex-1 text-md outline-none"
            />
          </div>
          {found.length === 0 && <output className="p-6 text-center text-muted">No command or thread matches.</output>}
          <ul id={listId} role="listbox" aria-label="Matches" hidden={active < 0} className="overflow-y-auto p-1.5">
            {found.map((entry, index) => (
              <li
                key={index}
                id={`${listId}-${index}`}
                role="option"
                aria-selected={index === active}
                onPointerMove={() => setPointed(index)}
                onClick={() => choose(entry)}
                className="popup-item h-8 scroll-my-1.5 gap-2.5 px-2.5 aria-selected:bg-active"
              >
                <entry.icon className="text-faint" />
                <span className="min-w-0 flex-1 truncate">{entry.label}</span>
                {entry.detail && <span className="max-w-2/5 truncate text-xs text-muted">{entry.detail}</span>}
                {entry.keys && <kbd>{entry.keys}</kbd>}
              </li>
            ))}
          </ul>
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
