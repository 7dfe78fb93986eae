import type { ItemEvent, ThreadEvent } from "./events.ts";
import type { ThreadView } from "./threads.ts";
import type { Item } from "./timeline.ts";

// Whatever an event leaves alone keeps its identity, so the window redraws only the row that changed.
// Searches run from the end, where a stream does its work.

export function reduceItems(items: Item[], event: ItemEvent): Item[] {
  if (event.type === "item.removed") return items.filter((item) => item.id !== event.id);
  const id = event.type === "item" ? event.item.id : event.id;
  const index = items.findLastIndex((item) => item.id === id);
  const old = items[index];
  const next: Item =
    event.type === "item"
      ? event.item
      : { id, kind: event.kind, text: old?.kind === event.kind ? old.text + event.text : event.text };
  return old ? items.with(index, next) : [...items, next];
}

export function reduceThread(view: ThreadView | undefined, event: ThreadEvent): ThreadView | undefined {
  if (event.type === "snapshot") return event.view;
  if (!view) return undefined;
  if (event.type === "thread") return { ...view, thread: event.thread };
  if (event.type === "state") return { ...view, state: { ...view.state, ...event.state } };

  const turnId = event.type === "turn" ? event.turn.id : event.turnId;
  const index = view.turns.findLastIndex((turn) => turn.id === turnId);
  const old = view.turns[index];
  if (event.type === "turn") {
    const turn = { ...event.turn, items: old?.items ?? [] };
    return { ...view, turns: old ? view.turns.with(index, turn) : [...view.turns, turn] };
  }
  return old ? { ...view, turns: view.turns.with(index, { ...old, items: reduceItems(old.items, event) }) } : view;
}
