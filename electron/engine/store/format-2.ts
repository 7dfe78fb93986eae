import type Sqlite from "better-sqlite3";
import { format2Tables } from "./format-2.sql.ts";
import type { Conversation, Intent, Operation, RecordedState } from "./schemas/operations.ts";

// Converts the turns, restores and pending landings of format 1 to the operation log. Format 1 recorded no git state,
// so `operations/format-1.ts` derives that from the checkpoints when it is needed.

type ResumeState = Conversation["resumeState"];

interface OldThread {
  id: string;
  folder: string;
  branch: string | null;
  memory: ResumeState;
}

interface OldTurn {
  id: number;
  parentId: number | null;
  status: string;
  startedAt: number;
  endedAt?: number;
  before?: string;
  after?: string;
  pruned?: boolean;
  inherited?: boolean;
  files?: { path: string; oldPath?: string }[];
}

interface OldRestore {
  id: number;
  kind: "restore" | "revert" | "undo" | "redo";
  label: string;
  at: number;
  undone: boolean;
  rebuildsMemory: boolean;
  pending: boolean;
  safety: string | null;
  target: string | null;
  paths: string[];
  conversation: { lastTurnId: number | null; memory: ResumeState } | null;
  undoes?: number;
}

interface OldLanding {
  pending: {
    safety: string;
    branch: string | null;
    position: { head: string | null; merging: string | null };
    movesBranch: boolean;
    update?: Intent["move"];
    advance?: Omit<NonNullable<Intent["advance"]>, "completion">;
  } | null;
  handedOver?: { at: number; merge: string; files: string[] };
}

type Row = Omit<Operation, "id" | "threadId" | "parentId">;

function readDocuments<Document>(db: Sqlite.Database, sql: string): (Document & { threadId: string })[] {
  // A row with malformed JSON must not keep the other threads from opening. The backup of format 1 keeps it.
  const rows = db.prepare(`SELECT * FROM (${sql}) WHERE json_valid(data)`).all() as { data: string }[];
  return rows.map(({ data, ...columns }) => Object.assign(JSON.parse(data), columns));
}

export function migrateToFormat2(db: Sqlite.Database): void {
  db.exec(format2Tables);
  const groupByThread = <Document>(sql: string): Map<string, Document[]> =>
    Map.groupBy(readDocuments<Document>(db, sql), ({ threadId }) => threadId);
  const turns = groupByThread<OldTurn>(
    `SELECT id, thread_id AS threadId, parent_id AS parentId, data FROM turns
     WHERE data ->> 'before' IS NOT NULL OR data ->> 'pruned' ORDER BY id`,
  );
  const restores = groupByThread<OldRestore>(
    "SELECT id, thread_id AS threadId, data FROM restores WHERE iif(json_valid(data), data ->> 'safety', NULL) IS NOT NULL ORDER BY id",
  );
  const landings = groupByThread<OldLanding>("SELECT thread_id AS threadId, data FROM landings");
  for (const thread of readDocuments<OldThread>(db, "SELECT data FROM threads")) {
    convertThread(db, thread, turns.get(thread.id) ?? [], restores.get(thread.id) ?? [], landings.get(thread.id)?.[0]);
  }
  renumberStates(db);
  db.exec("DROP TABLE restores; DROP TABLE landings; DELETE FROM settings WHERE key LIKE 'check:%'");
}

function convertThread(
  db: Sqlite.Database,
  thread: OldThread,
  turns: OldTurn[],
  restores: OldRestore[],
  landing: OldLanding | undefined,
): void {
  const insert = db.prepare("INSERT INTO operations VALUES (NULL, ?, ?, ?, ?)");
  let parentId: number | null = null;
  const append = ({ turnId, ...data }: Row): number =>
    (parentId = Number(insert.run(thread.id, parentId, turnId, JSON.stringify(data)).lastInsertRowid));

  const { handedOver } = landing ?? {};
  const resolvingTurn = turns.find(
    ({ status, startedAt }) => status === "completed" && startedAt >= (handedOver?.at ?? 0),
  );
  const resolvedAt = resolvingTurn?.endedAt ?? Infinity;

  // Until `renumberStates`, a sequence is a time in milliseconds: all that format 1 has to order states by.
  let lastSequence: number | null = null;
  let tipTurnId: number | null = null;
  const sequencesBySnapshot = new Map<string, number>();
  const toState = (snapshot: string | undefined, at: number, source?: string): RecordedState => {
    const sequence = Math.max(at, (lastSequence ?? 0) + 1);
    const parentSequence = sequencesBySnapshot.get(source ?? "") ?? lastSequence;
    if (snapshot) sequencesBySnapshot.set(snapshot, sequence);
    lastSequence = sequence;
    const files = snapshot ? { snapshot } : { snapshot: "", isPruned: true };
    const isUnresolved = handedOver && at >= handedOver.at && at < resolvedAt;
    const format1Git = isUnresolved
      ? { delegatedMerge: { commit: handedOver.merge, files: handedOver.files } }
      : undefined;
    return { sequence, parentSequence, ...files, git: null, format1Git, tipTurnId, resumeState: thread.memory };
  };

  const newIds = new Map<number | undefined, number>();
  const getTime = (entry: OldTurn | OldRestore): number => ("at" in entry ? entry.at : entry.startedAt);
  for (const entry of [...turns, ...restores].sort((a, b) => getTime(a) - getTime(b))) {
    const at = getTime(entry);
    if ("startedAt" in entry) {
      tipTurnId = entry.parentId;
      const before = toState(entry.before, at);
      tipTurnId = entry.id;
      const after = entry.after || entry.pruned ? toState(entry.after, entry.endedAt ?? at) : null;
      const paths = (entry.files ?? []).flatMap(({ path, oldPath }) => (oldPath ? [path, oldPath] : [path]));
      append({ kind: "turn", label: "", turnId: entry.id, at, before, after, paths, isInherited: entry.inherited });
      continue;
    }
    const { label, paths, conversation, safety, target, pending } = entry;
    const before = toState(safety!, at);
    if (conversation) Object.assign(before, { tipTurnId: conversation.lastTurnId, resumeState: conversation.memory });
    const id = append({
      kind: label.startsWith("Took in the changes of ") ? "update" : entry.kind,
      label,
      turnId: null,
      at,
      before,
      after: pending ? null : toState(target ?? safety!, at, target ?? undefined),
      intent: pending ? { restore: { paths, snapshot: safety!, baseline: null } } : undefined,
      paths,
      movesConversation: conversation !== null,
      requiresSummary: entry.rebuildsMemory,
      undoes: newIds.get(entry.undoes),
      isUndone: entry.undone,
    });
    newIds.set(entry.id, id);
  }

  const common = { turnId: null, at: Date.now(), after: null, paths: [] };
  if (landing?.pending) {
    const { safety, branch, position, movesBranch, update, advance } = landing.pending;
    const completion = { git: advance && { baseTip: advance.to, forkPoint: advance.to, baseline: advance.to } };
    const intent = { move: update, movesHead: movesBranch, advance: advance && { ...advance, completion } };
    const before = { ...toState(safety, common.at), format1Git: { ...position, branch } };
    append({
      ...common,
      kind: movesBranch ? "land" : "commit",
      label: "Files changed while committing",
      before,
      intent,
    });
  }
  const kind = ({ archiving: "archive", unarchiving: "unarchive" } as const)[thread.folder];
  if (kind) append({ ...common, kind, label: "", before: null, intent: {} });
}

/** Replaces the times in `sequence` and `parentSequence` with their rank among all threads. */
function renumberStates(db: Sqlite.Database): void {
  const operations = readDocuments<Row & { id: number }>(db, "SELECT id, data FROM operations");
  const states = operations.flatMap(({ before, after }) => [before, after]).filter((state) => state !== null);
  const times = [...new Set(states.map(({ sequence }) => sequence))].sort((a, b) => a - b);
  const ranks = new Map<number | null, number>(times.map((time, index) => [time, index + 1]));
  for (const state of states) {
    state.sequence = ranks.get(state.sequence)!;
    state.parentSequence = ranks.get(state.parentSequence) ?? null;
  }
  const update = db.prepare("UPDATE operations SET data = ? WHERE id = ?");
  for (const { id, ...data } of operations) update.run(JSON.stringify(data), id);
  db.prepare("UPDATE state_sequence SET value = ?").run(times.length);
}
