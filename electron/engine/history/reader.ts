import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Item } from "#shared/timeline.ts";
import type { History, PastSession, PastTurn } from "../agents/history.ts";
import { definitions } from "../agents/registry.ts";
import { Secrets } from "../secrets.ts";
import type { TurnRecord } from "../store/turns.ts";
import { capped, settle } from "../threads/rows.ts";
import { toTitle } from "../threads/title.ts";
import type { Job } from "./workers.ts";

/** About as much as the engine stores in a millisecond or two. */
const batchLength = 128 * 1024;
const piecesPerBatch = 100;
const utf8 = new TextEncoder();

export type ImportedTurn = Omit<TurnRecord, "id" | "number" | "parentId" | "agent"> & { source: string };

/** A turn comes first, then its rows as the JSON to store, then its end. */
export type Piece =
  | { type: "turn"; turn: ImportedTurn }
  | { type: "item"; id: string; json: Uint8Array<ArrayBuffer> }
  | { type: "end" }
  | { type: "problem"; text: string };

interface Batch {
  pieces: Piece[];
  /** Of its rows together. */
  length: number;
  done: boolean;
}

/** The half of an import that runs in a worker thread: all that reads, parses or converts. */
export class Reader {
  readonly #job: Job;
  readonly #secrets: Secrets;
  readonly #histories = new Map<string, Promise<History>>();
  readonly #open = new Map<string, AsyncGenerator<Piece>>();

  constructor(job: Job) {
    this.#job = job;
    this.#secrets = new Secrets(job.env);
  }

  /** Learns the keys that the engine knows, and those that the agents' settings hold by now. */
  async learnSecrets(values: string[]): Promise<void> {
    for (const value of values) this.#secrets.add(value);
    this.#histories.clear();
    await Promise.allSettled(definitions.filter(({ history }) => history).map(({ id }) => this.#history(id)));
  }

  /** Newest first. */
  async list(agent: string): Promise<{ sessions: PastSession[]; problems: string[] }> {
    const problems: string[] = [];
    const sessions = await (await this.#history(agent)).list((problem) => problems.push(problem));
    for (const session of sessions) session.title = toTitle(this.#secrets.remove(session.title)) || "Untitled";
    return { sessions: sessions.sort((a, b) => b.updatedAt - a.updatedAt), problems };
  }

  async sessionsOf(agent: string, cursors: string[]): Promise<(string | undefined)[]> {
    const history = await this.#history(agent);
    return cursors.map((cursor) => history.sessionOf(cursor));
  }

  /** The next pieces of the session, which is opened under `handle` by the first call. */
  async pull(handle: string, agent: string, session: PastSession): Promise<Batch> {
    const source = this.#open.get(handle) ?? this.#pieces(agent, session);
    this.#open.set(handle, source);
    const pieces: Piece[] = [];
    let length = 0;
    while (length < batchLength && pieces.length < piecesPerBatch) {
      const next = await source.next();
      if (next.done) return { pieces, length, done: true };
      pieces.push(next.value);
      if (next.value.type === "item") length += next.value.json.length;
    }
    return { pieces, length, done: false };
  }

  async release(handle: string): Promise<void> {
    const source = this.#open.get(handle);
    this.#open.delete(handle);
    await source?.return(undefined);
  }

  async close(): Promise<void> {
    for (const handle of this.#open.keys()) await this.release(handle);
  }

  #history(agent: string): Promise<History> {
    return this.#histories.getOrInsertComputed(agent, () => {
      const folder = join(this.#job.home.agents, agent);
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const host = { folder, env: this.#job.env, log() {}, keepSecret: (value: string) => this.#secrets.add(value) };
      return definitions.find(({ id }) => id === agent)!.history!(host);
    });
  }

  async *#pieces(agent: string, session: PastSession): AsyncGenerator<Piece> {
    const problems: Piece[] = [];
    const turns = (await this.#history(agent)).read(session, (text) => problems.push({ type: "problem", text }));
    for await (const turn of turns) {
      yield { type: "turn", turn: this.#secrets.remove(toRecord(turn)) };
      for (const item of turn.items) yield { type: "item", id: item.id, json: utf8.encode(this.#toJson(settle(item))) };
      yield { type: "end" };
    }
    yield* problems;
  }

  /** Output is most of a history, so it is masked as plain text rather than copied with the rest of its row. */
  #toJson(item: Item): string {
    const secrets = this.#secrets;
    if (item.kind !== "tool") return JSON.stringify(secrets.remove(item));
    return JSON.stringify(capped({ ...secrets.remove({ ...item, output: "" }), output: secrets.remove(item.output) }));
  }
}

function toRecord({ id, prompt, items, todos, ...turn }: PastTurn): ImportedTurn {
  const source = `${id} ${items.length} ${turn.status} ${turn.endedAt}`;
  const session = { todos, goal: null, context: null };
  return { ...turn, source, session, imported: true, prompt: { text: prompt, images: [] }, files: [], uncovered: [] };
}
