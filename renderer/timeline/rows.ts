import { shallow } from "zustand/shallow";
import { type Item, isOpenRequest, type Prompt, type ToolCall, type Turn } from "#shared/timeline.ts";

/** One line of the virtual list. `depth` counts the folds and subagents around it. */
export type Row = { key: string } & (
  | { kind: "prompt"; number: number; origin: Turn["origin"]; prompt: Prompt; isUndelivered?: boolean }
  | { kind: "item"; item: Item; depth: number; open: boolean; streaming: boolean }
  | { kind: "fold"; items: Item[]; open: boolean }
  | { kind: "working"; since: number; waiting: boolean }
  | { kind: "end"; turn: Turn }
);

/** The rows that the user opened or closed, by key. */
export type Opened = Record<string, boolean>;

/** An edit's hunks can differ between the call and the request to approve it. */
function subject(call: ToolCall): string {
  if (call.kind === "command") return `command ${call.command}`;
  return JSON.stringify(call.kind === "edit" ? call.files.map((file) => file.path) : call);
}

/** An open request shows above the composer, and its call only there. A settled one shows if it adds something. */
function visibleItems(items: Item[]): Item[] {
  const asked = items
    .filter(isOpenRequest)
    .flatMap(({ request }) => (request.kind === "approval" ? subject(request.call) : []));
  return items.filter((item) => {
    if (item.kind === "text" || item.kind === "reasoning") return /\S/.test(item.text);
    if (item.kind === "tool")
      return item.status !== "running" || asked.length === 0 || !asked.includes(subject(item.call));
    if (item.kind !== "request" || item.request.kind === "plan") return true;
    if (item.request.kind === "questions") return item.answer !== undefined;
    return item.answer?.kind === "deny" && Boolean(item.answer.reason);
  });
}

function isFinishedWork(item: Item): boolean {
  return item.kind === "reasoning" || (item.kind === "tool" && item.status !== "running" && item.status !== "denied");
}

function turnRows(turn: Turn, opened: Opened): Row[] {
  const running = turn.status === "running";
  const items = visibleItems(turn.items);
  const ids = new Set(items.map((item) => item.id));
  const children = Map.groupBy(items, ({ parentId }) => (parentId && ids.has(parentId) ? parentId : null));
  const rows: Row[] = [
    {
      kind: "prompt",
      key: `${turn.id}`,
      number: turn.number,
      origin: turn.origin,
      prompt: turn.prompt,
      isUndelivered: turn.isUndelivered,
    },
  ];

  function addItem(item: Item, depth: number): void {
    const key = `${turn.id}/item/${item.id}`;
    const streaming = running && item === turn.items.at(-1);
    const open = opened[key] ?? (item.kind === "tool" && item.call.kind === "subagent" && item.status === "running");
    const own = children.get(item.id) ?? [];
    // A subagent's result repeats its last words, which have a row of their own.
    const repeats = item.kind === "tool" && item.status === "done" && own.at(-1)?.kind === "text";
    rows.push({ kind: "item", key, item: repeats ? { ...item, output: "" } : item, depth, open, streaming });
    if (open) for (const child of own) addItem(child, depth + 1);
  }

  function addWork(work: Item[], foldable: boolean): void {
    if (!foldable || work.filter((item) => item.kind === "tool").length < 2)
      return work.forEach((item) => addItem(item, 0));
    const key = `${turn.id}/fold/${work[0]!.id}`;
    // What the user opened to read does not fold away under them.
    const open = opened[key] ?? work.some((item) => opened[`${turn.id}/item/${item.id}`]);
    rows.push({ kind: "fold", key, items: work, open });
    if (open) for (const item of work) addItem(item, 1);
  }

  let work: Item[] = [];
  for (const item of children.get(null) ?? []) {
    if (isFinishedWork(item)) {
      work.push(item);
      continue;
    }
    // The latest steps stay in view until the agent moves on to speak.
    addWork(work, !running || item.kind === "text");
    work = [];
    addItem(item, 0);
  }
  addWork(work, !running);

  const waiting = turn.items.some(isOpenRequest);
  rows.push(
    running
      ? { kind: "working", key: `${turn.id}/working`, since: turn.startedAt, waiting }
      : { kind: "end", key: `${turn.id}/end`, turn },
  );
  return rows;
}

const cache = new WeakMap<Turn, { opened: Opened; rows: Row[] }>();

/** Only a turn that changed is laid out again. */
export function timelineRows(turns: Turn[], opened: Opened): Row[] {
  return turns.flatMap((turn) => {
    if (cache.get(turn)?.opened !== opened) cache.set(turn, { opened, rows: turnRows(turn, opened) });
    return cache.get(turn)!.rows;
  });
}

/** Whether two rows would draw the same. */
export function sameRow(a: Row, b: Row): boolean {
  return a === b || Object.entries(a).every(([name, value]) => shallow<unknown>(value, b[name as keyof Row]));
}
