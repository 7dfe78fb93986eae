import { useEffect } from "react";
import { create } from "zustand";
import { reduceThread } from "#shared/reducer.ts";
import type { ThreadView } from "#shared/threads.ts";
import { api } from "../api/client.ts";

const turnsPerPage = 30;

/** The threads that are being watched, by id. */
const useThreads = create<Record<string, { view?: ThreadView; error?: Error }>>(() => ({}));

async function watchThread(id: string, signal: AbortSignal): Promise<void> {
  try {
    for await (const events of await api.threads.watch({ thread: id }, { signal })) {
      if (signal.aborted) return;
      useThreads.setState((threads) => ({ [id]: { view: events.reduce(reduceThread, threads[id]?.view) } }));
    }
  } catch (error) {
    if (!signal.aborted) useThreads.setState({ [id]: { error: error as Error } });
  }
}

/** Keeps the thread's view current while the component is mounted. Returns what ended that, if anything did. */
export function useWatchedThread(id: string): Error | undefined {
  useEffect(() => {
    const watching = new AbortController();
    void watchThread(id, watching.signal);
    return () => {
      watching.abort();
      useThreads.setState(({ [id]: _closed, ...others }) => others, true);
    };
  }, [id]);
  return useThreads((threads) => threads[id]?.error);
}

/** Part of a watched thread. Select narrowly: the whole view changes with every delta. */
export function useThreadView<Part>(id: string, select: (view: ThreadView) => Part): Part | undefined {
  return useThreads((threads) => {
    const view = threads[id]?.view;
    return view && select(view);
  });
}

export function threadViewNow(id: string): ThreadView | undefined {
  return useThreads.getState()[id]?.view;
}

export async function loadEarlierTurns(id: string, limit = turnsPerPage): Promise<void> {
  const first = threadViewNow(id)?.turns[0];
  if (!first) return;
  const earlier = await api.threads.turns({ thread: id, before: first.number, limit });
  const view = threadViewNow(id);
  // A restore may have replaced the turns meanwhile.
  if (view?.turns[0]?.id !== first.id) return;
  useThreads.setState({ [id]: { view: { ...view, turns: [...earlier, ...view.turns] } } });
}
