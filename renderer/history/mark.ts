import { type RefObject, useEffect, useEffectEvent } from "react";
import { create } from "zustand";
import { rangesOf, type Spot } from "#shared/search.ts";
import type { Turn } from "#shared/timeline.ts";
import { perform } from "../api/client.ts";
import { loadEarlierTurns } from "../state/threads.ts";
import type { Row } from "../timeline/rows.ts";

/** A message to bring into view, and the text to mark there and in the messages around it. */
interface Mark extends Spot {
  threadId: string;
  /** Folded. */
  terms: string[];
  /** Which of the message's matches is meant, from 0. */
  nth: number;
  /** It goes with the next click in the conversation. */
  passing?: boolean;
}

const turnsPerLoad = 100;
/** Rows that come into view are measured only then, which moves the mark for a few frames. */
const settleFrames = 20;

const useMark = create<{ mark: Mark | null }>(() => ({ mark: null }));

export function setMark(mark: Mark): void {
  useMark.setState({ mark });
}

export function hasMark(threadId: string): boolean {
  return useMark.getState().mark?.threadId === threadId;
}

export function clearMark(threadId: string): void {
  if (hasMark(threadId)) useMark.setState({ mark: null });
}

/** A match can run across elements, as in highlighted code. */
function matchesIn(element: Element, terms: string[]): Range[] {
  const pieces: { node: Node; start: number }[] = [];
  let text = "";
  for (const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT); walker.nextNode();) {
    pieces.push({ node: walker.currentNode, start: text.length });
    text += walker.currentNode.textContent;
  }
  return rangesOf(text, terms).map(([start, end]) => {
    const first = pieces.findLast((piece) => piece.start <= start)!;
    const last = pieces.findLast((piece) => piece.start < end)!;
    const range = new Range();
    range.setStart(first.node, start - first.start);
    range.setEnd(last.node, end - last.start);
    return range;
  });
}

/** Returns what is meant: the match, or its whole message where it is not drawn, as in a link's address. */
function paint(scroller: HTMLElement, key: string, { terms, nth }: Mark): Range | undefined {
  const all = new Highlight();
  const current = Object.assign(new Highlight(), { priority: 1 });
  let meant: Range | undefined;
  for (const message of scroller.querySelectorAll<HTMLElement>("[data-message]")) {
    const matches = matchesIn(message, terms);
    for (const match of matches) all.add(match);
    if (message.dataset.message !== key) continue;
    meant = matches[nth] ?? matches.at(-1);
    if (meant) current.add(meant);
    else {
      (meant = new Range()).selectNodeContents(message.firstElementChild!);
      all.add(meant);
    }
  }
  CSS.highlights.set("match", all).set("current-match", current);
  return meant;
}

/** Scrolls each box around the range that hides it, such as a long prompt, a code block and the conversation. */
function reveal(range: Range, scroller: HTMLElement): void {
  for (let box = range.startContainer.parentElement; box && scroller.contains(box); box = box.parentElement) {
    const [target, frame] = [range.getBoundingClientRect(), box.getBoundingClientRect()];
    const margin = box === scroller ? frame.height / 8 : 0;
    if (target.top < frame.top + margin || target.top > frame.bottom - margin - 16)
      box.scrollTop += target.top - frame.top - frame.height / 3;
    if (target.left < frame.left || target.right > frame.right) box.scrollLeft += target.left - frame.left - 32;
  }
}

interface Timeline {
  threadId: string;
  turns: Turn[];
  rows: Row[];
  scroller: RefObject<HTMLElement | null>;
  stopFollowing(): void;
}

/** Loads, shows and paints the thread's mark. Returns the indexes of the rows that must be drawn for that. */
export function useMarkedRows({ threadId, turns, rows, scroller, stopFollowing }: Timeline): number[] | undefined {
  const mark = useMark(({ mark }) => (mark?.threadId === threadId ? mark : null));
  const missingTurns = mark ? turns[0]!.number - mark.turn : 0;
  const turn = mark && turns[-missingTurns];
  const key = turn && (mark.item === null ? `${turn.id}` : `${turn.id}/item/${mark.item}`);
  const leaveEnd = useEffectEvent(stopFollowing);

  useEffect(() => () => clearMark(threadId), [threadId]);

  useEffect(() => {
    if (missingTurns > 0) perform(() => loadEarlierTurns(threadId, Math.min(missingTurns + 2, turnsPerLoad)));
  }, [threadId, missingTurns]);

  useEffect(() => {
    const element = scroller.current;
    if (!mark || !key || !element) return;
    let framesLeft = settleFrames;
    let frame = 0;
    const schedule = (): void => void (frame ||= requestAnimationFrame(draw));
    const draw = (): void => {
      frame = 0;
      const meant = paint(element, key, mark);
      if (framesLeft-- <= 0) return;
      leaveEnd();
      if (meant) reveal(meant, element);
      schedule();
    };
    const observer = new MutationObserver(schedule);
    observer.observe(element, { childList: true, characterData: true, subtree: true });
    const listening = new AbortController();
    element.addEventListener("wheel", () => (framesLeft = 0), { passive: true, signal: listening.signal });
    element.addEventListener("pointerdown", () => mark.passing && clearMark(mark.threadId), {
      signal: listening.signal,
    });
    schedule();
    return () => {
      cancelAnimationFrame(frame);
      observer.disconnect();
      listening.abort();
      for (const name of ["match", "current-match"]) CSS.highlights.delete(name);
    };
  }, [mark, key, scroller]);

  const index = key ? rows.findIndex((row) => row.key === key) : -1;
  return index < 0 ? undefined : [index];
}
