import { useMutation } from "@tanstack/react-query";
import { ArrowDown, MessageSquareDashed } from "lucide-react";
import { memo, type ReactNode, useCallback, useLayoutEffect, useRef, useState } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import type { Turn } from "#shared/timeline.ts";
import { useMarkedRows } from "../history/mark.ts";
import { loadEarlierTurns, useThreadView } from "../state/threads.ts";
import { IconButton } from "../ui/Button.tsx";
import { EmptyState, Loading, Spinner } from "../ui/Feedback.tsx";
import { useReadingPlace } from "./place.ts";
import { type Opened, timelineRows } from "./rows.ts";
import { TimelineRow } from "./TimelineRow.tsx";

const atBottomPx = 32;
const loadEarlierPx = 800;
/** A low guess would have several screens of answers drawn on opening, only to be measured and dropped. */
const guessedRowPx = 180;

interface TimelineProps {
  threadId: string;
  /** Paths show relative to this folder. */
  root: string;
}

/** `end` is the offset at which the last row is in view. */
function measure({ scrollTop, scrollHeight, clientHeight }: HTMLElement): { offset: number; end: number } {
  return { offset: scrollTop, end: scrollHeight - clientHeight };
}

function Rows({ threadId, root, turns }: TimelineProps & { turns: Turn[] }): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const position = useRef({ following: true, offset: 0, end: 0 });
  const opening = useRef(false);
  const [away, setAway] = useState(false);
  const [opened, setOpened] = useState<Opened>({});
  const earlier = useMutation({ mutationFn: () => loadEarlierTurns(threadId) });
  const rows = timelineRows(turns, opened);
  const stopFollowing = (): void => void (position.current.following = false);
  const marked = useMarkedRows({ threadId, turns, rows, scroller, stopFollowing });
  const list = useRef<VirtualizerHandle>(null);
  const notePlace = useReadingPlace({ threadId, turns, rows, list, stopFollowing });

  // The list must know of the one render in which rows are added at its start.
  const first = turns[0]!;
  const [start, setStart] = useState({ number: first.number, prependedIn: null as Turn[] | null });
  if (start.number !== first.number)
    setStart({ number: first.number, prependedIn: first.number < start.number ? turns : null });

  function follow(): void {
    const element = scroller.current!;
    // Not `scrollToIndex`, which holds on to its target for as long as rows keep growing, against the user's scrolling.
    element.scrollTop = element.scrollHeight;
    position.current = { following: true, ...measure(element) };
  }

  // A prompt of the user's, or a restore, brings the end into view.
  const lastPrompt = turns.findLast((turn) => turn.origin === "user")?.id;
  useLayoutEffect(follow, [lastPrompt]);

  function onScroll(): void {
    const { offset, end } = measure(scroller.current!);
    const last = position.current;
    const nearEnd = end - offset < atBottomPx;
    // Rows that grow or fold move the view too. Only the user moves it up while the end stays where it was.
    const following =
      offset < last.offset && end === last.end ? false : last.following || (nearEnd && offset > last.offset);
    position.current = { following, offset, end };
    setAway(!following && !nearEnd);
    notePlace(!following && !nearEnd);
    if (offset < loadEarlierPx && first.number > 1 && !earlier.isPending) earlier.mutate();
  }

  function onResize(): void {
    if (!scroller.current) return;
    const { offset, end } = measure(scroller.current);
    // A row that was just opened stays where it is, even if that leaves the end out of view.
    if (opening.current && end - offset >= 1) position.current.following = false;
    opening.current = false;
    if (position.current.following) follow();
    else setAway(end - offset >= atBottomPx);
  }

  const onOpen = useCallback((key: string, open: boolean) => {
    opening.current = open;
    setOpened((old) => ({ ...old, [key]: open }));
  }, []);

  return (
    <div className="relative min-h-0 flex-1">
      <section
        ref={scroller}
        aria-label="Conversation"
        tabIndex={0}
        onWheel={({ deltaY }) => {
          if (deltaY < 0 && position.current.offset > 0) position.current.following = false;
        }}
        className="h-full overflow-y-auto outline-none contain-strict [overflow-anchor:none] [scrollbar-gutter:stable_both-edges]"
      >
        <Virtualizer
          ref={list}
          data={rows}
          shift={start.prependedIn === turns}
          keepMounted={marked}
          itemSize={guessedRowPx}
          bufferSize={300}
          onScroll={onScroll}
          onResize={onResize}
        >
          {(row) => <TimelineRow key={row.key} row={row} threadId={threadId} root={root} onOpen={onOpen} />}
        </Virtualizer>
      </section>
      {earlier.isPending && <Spinner className="absolute top-3 left-1/2 text-faint" />}
      {away && (
        <IconButton
          label="Jump to the latest"
          variant="secondary"
          icon={ArrowDown}
          onClick={follow}
          className="absolute bottom-2 left-1/2 -translate-x-1/2 rounded-full! shadow-card hover:bg-panel!"
        />
      )}
    </div>
  );
}

export const Timeline = memo(function Timeline(props: TimelineProps): ReactNode {
  const turns = useThreadView(props.threadId, (view) => view.turns);
  if (!turns) return <Loading label="Opening the thread" />;
  if (turns.length > 0) return <Rows {...props} turns={turns} />;
  return (
    <section aria-label="Conversation" className="flex min-h-0 flex-1 overflow-hidden">
      <EmptyState icon={MessageSquareDashed} title="No turns">
        Send a message to begin.
      </EmptyState>
    </section>
  );
});
