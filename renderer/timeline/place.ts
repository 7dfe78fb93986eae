import { type RefObject, useEffect, useEffectEvent, useState } from "react";
import type { VirtualizerHandle } from "virtua";
import type { Turn } from "#shared/timeline.ts";
import { perform } from "../api/client.ts";
import { hasMark } from "../history/mark.ts";
import { loadEarlierTurns } from "../state/threads.ts";
import type { Row } from "./rows.ts";

/** The row at the top of the view. Pixels alone would not do, as rows are measured only once they are drawn. */
interface Place {
  turn: number;
  row: string;
  offset: number;
  /** A newer turn than this is what the user comes back for, so the place is then dropped. */
  lastTurnId: number;
}

interface Timeline {
  threadId: string;
  turns: Turn[];
  rows: Row[];
  list: RefObject<VirtualizerHandle | null>;
  stopFollowing(): void;
}

const turnsPerLoad = 100;

/** Returns to where the thread was being read, also after a restart. Call the result on each scroll. */
export function useReadingPlace({ threadId, turns, rows, list, stopFollowing }: Timeline): (away: boolean) => void {
  const key = `place:${threadId}`;
  const lastTurnId = turns.at(-1)!.id;
  const [wanted, setWanted] = useState(() => {
    const place = JSON.parse(localStorage.getItem(key) ?? "null") as Place | null;
    return place?.lastTurnId === lastTurnId && !hasMark(threadId) ? place : null;
  });
  const missingTurns = wanted ? turns[0]!.number - wanted.turn : 0;

  const goBack = useEffectEvent(({ turn, row, offset }: Place) => {
    const index = rows.findIndex((each) => each.key === row);
    // The row may have been inside a fold, which is closed now.
    const prompt = rows.findIndex((each) => each.kind === "prompt" && each.number === turn);
    stopFollowing();
    list.current?.scrollToIndex(index < 0 ? prompt : index, { offset: index < 0 ? 0 : offset });
    setWanted(null);
  });
  useEffect(() => {
    if (missingTurns > 0) return perform(() => loadEarlierTurns(threadId, Math.min(missingTurns + 2, turnsPerLoad)));
    if (!wanted) return;
    const frame = requestAnimationFrame(() => goBack(wanted));
    return () => cancelAnimationFrame(frame);
  }, [threadId, wanted, missingTurns]);

  return (away) => {
    if (wanted || !list.current) return;
    if (!away) return localStorage.removeItem(key);
    const { scrollOffset } = list.current;
    const index = list.current.findItemIndex(scrollOffset);
    const prompt = rows.slice(0, index + 1).findLast((each) => each.kind === "prompt");
    if (!prompt || !rows[index]) return;
    const offset = scrollOffset - list.current.getItemOffset(index);
    const place: Place = { turn: prompt.number, row: rows[index].key, offset, lastTurnId };
    localStorage.setItem(key, JSON.stringify(place));
  };
}
