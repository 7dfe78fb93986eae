import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronDown, ChevronUp, Search, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { create } from "zustand";
import { fold, type Spot } from "#shared/search.ts";
import { api } from "../api/client.ts";
import { focusComposer } from "../composer/focus.ts";
import { useThreadView } from "../state/threads.ts";
import { IconButton } from "../ui/Button.tsx";
import { clearMark, setMark } from "./mark.ts";

/** Counts the requests, so that each one takes the keyboard. At 0 the bar is closed. */
const useRequests = create(() => ({ count: 0 }));

/** Opens the find bar of the thread in view. */
export function openFind(): void {
  useRequests.setState(({ count }) => ({ count: count + 1 }));
}

function closeFind(): void {
  useRequests.setState({ count: 0 });
}

function Bar({ threadId, request }: { threadId: string; request: number }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [text, setText] = useState("");
  const [chosen, setChosen] = useState<{ text: string; index: number }>();
  // A turn that starts, gains a row or ends, and a restore, can each change the matches.
  const revision = useThreadView(threadId, ({ turns }) => {
    const last = turns.at(-1);
    return `${last?.id} ${last?.status} ${last?.items.length}`;
  });
  const { data, error } = useQuery({
    queryKey: ["find", threadId, text, revision],
    queryFn: async () => ({ text, spots: text ? await api.history.find({ thread: threadId, text }) : [] }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const { text: found = "", spots = [] } = data ?? {};
  // The newest match is the nearest to where a thread opens.
  if (data && chosen?.text !== found) setChosen({ text: found, index: spots.length - 1 });
  const index = Math.max(0, Math.min(chosen?.index ?? 0, spots.length - 1));
  const { turn, item = null }: Partial<Spot> = spots[index] ?? {};
  const nth = index - spots.findIndex((spot) => spot.turn === turn && spot.item === item);

  useEffect(() => {
    input.current?.focus();
    input.current?.select();
  }, [request]);

  useEffect(() => {
    if (turn === undefined) return;
    setMark({ threadId, turn, item, nth, terms: [fold(found)] });
    return () => clearMark(threadId);
  }, [threadId, turn, item, nth, found, chosen]);

  function step(by: number): void {
    if (spots.length > 0) setChosen({ text: found, index: (index + by + spots.length) % spots.length });
  }

  function close(): void {
    closeFind();
    focusComposer();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Escape") close();
    else if (event.key === "Enter" && event.target === input.current) step(event.shiftKey ? -1 : 1);
    else return;
    event.stopPropagation();
  }

  const count = spots.length > 0 ? `${index + 1} of ${spots.length.toLocaleString("en")}` : "No matches";
  return (
    <search onKeyDown={onKeyDown} className="flex h-9 shrink-0 items-center gap-1 border-b bg-panel pr-2 pl-4">
      <Search className="text-faint" />
      <input
        ref={input}
        aria-label="Find in this thread"
        placeholder="Find in this thread"
        maxLength={1000}
        value={text}
        onChange={(event) => setText(event.target.value)}
        className="h-full min-w-0 flex-1 px-1.5 outline-none"
      />
      <output className="truncate px-2 text-sm text-faint tabular-nums">{error?.message ?? (found && count)}</output>
      <IconButton size="sm" label="Previous match" icon={ChevronUp} disabled={!turn} onClick={() => step(-1)} />
      <IconButton size="sm" label="Next match" icon={ChevronDown} disabled={!turn} onClick={() => step(1)} />
      <IconButton size="sm" label="Close find" icon={X} onClick={close} />
    </search>
  );
}

export function FindBar({ threadId }: { threadId: string }): ReactNode {
  const { count } = useRequests();
  useEffect(() => closeFind, []);
  return count > 0 && <Bar threadId={threadId} request={count} />;
}
