import { answerText, type Turn } from "#shared/timeline.ts";
import { isGoBack, isInForce, readHistory } from "../operations/history.ts";
import { readTurnOperation } from "../store/operations.ts";
import type { Operation } from "../store/schemas/operations.ts";
import type { Memory } from "../store/threads.ts";
import type { TurnRecord } from "../store/turns.ts";
import type { LiveTurn } from "./live-turn.ts";
import type { Thread } from "./thread.ts";
import { viewTurns } from "./view.ts";

const digestLength = 60_000;
const partLength = 4000;

/** A memory of exactly these turns: a fork from the last point that the agent has, and a digest of the rest. */
export function memoryOf(turns: TurnRecord[], agent: string): Memory {
  const known = turns.findLast((turn) => turn.rewindPoint && turn.agent === agent);
  return {
    resume: known?.rewindPoint ? { cursor: known.rewindPoint, fork: true } : null,
    digestFrom: known === turns.at(-1) ? null : (known?.number ?? 0) + 1,
  };
}

/** What the agent has to be told ahead of this turn's prompt. Usually nothing. */
export function briefing(thread: Thread, turn: LiveTurn): string {
  const { number, prompt } = turn.record;
  // An agent sees a command only at the very start of a message, so the briefing waits for the next one.
  if (/^\/[\w:-]+(\s|$)/.test(prompt.text)) return "";
  const parts = describeFileChanges(thread, turn.record.parentId);
  const { digestFrom } = thread.record.memory;
  if (digestFrom !== null && digestFrom < number) {
    parts.unshift(digest(viewTurns(thread, { before: number, limit: number - digestFrom })));
    const { name } = thread.engine.agents.definition(thread.record.agent);
    const range = digestFrom === number - 1 ? `turn ${digestFrom}` : `turns ${digestFrom} to ${number - 1}`;
    turn.rows.notice("info", `${name} has no memory of its own of ${range}, so it was given a digest instead.`);
  }
  return parts.map((part) => part && `${part}\n\n`).join("");
}

/** Notes on the files that Skein changed since turn `previousTurnId`, which the agent remembers as they were. */
function describeFileChanges({ engine, id, record }: Thread, previousTurnId: number | null): string[] {
  const sinceId = (previousTurnId && readTurnOperation(engine.db, previousTurnId)?.id) || 0;
  const entries = readHistory(engine.db, id).filter(
    (entry) => entry.id > sinceId && !entry.movesConversation && isInForce(entry),
  );
  const describe = (sentence: string, selected: Operation[]): string => {
    const paths = [...new Set(selected.flatMap((entry) => entry.paths))];
    return paths.length > 0 ? `<note>${sentence}: ${clip(paths.join(", "))}</note>` : "";
  };
  const isMerge = ({ kind }: Operation): boolean => kind === "update" || kind === "land";
  return [
    describe("The user has put back earlier versions of these files", entries.filter(isGoBack)),
    describe(
      `Changes of ${record.baseBranch ?? "the base branch"} were merged into these files`,
      entries.filter(isMerge),
    ),
    describe(
      "A commit hook changed these files",
      entries.filter(({ kind }) => kind === "commit"),
    ),
  ];
}

/** The newest turns that fit, for an agent that did not see them. */
function digest(turns: Turn[]): string {
  const kept: string[] = [];
  let length = 0;
  for (const turn of turns.toReversed()) {
    const steering = turn.items.flatMap((item) => (item.kind === "steer" ? [item.prompt.text] : []));
    const lines = [
      `Turn ${turn.number} (${turn.status})`,
      `User: ${clip([turn.prompt.text, ...steering].join("\n"))}`,
      `Agent: ${clip(answerText(turn))}`,
      `Files changed: ${clip(turn.files.map((file) => file.path).join(", ")) || "none"}`,
    ].join("\n");
    length += lines.length;
    kept.unshift(length > digestLength ? `(Turns up to ${turn.number} are left out.)` : lines);
    if (length > digestLength) break;
  }
  const intro = "These turns of this conversation are missing from your context. The folder already holds their work.";
  return `<earlier-turns>\n${intro}\n\n${kept.join("\n\n")}\n</earlier-turns>`;
}

function clip(text: string): string {
  if (text.length <= partLength) return text;
  return `${text.slice(0, partLength / 2)} […] ${text.slice(-partLength / 2)}`.toWellFormed();
}
