import { excerptOf, findInTurn, type Hit, type Spot, termsOf } from "#shared/search.ts";
import type { Engine } from "../engine.ts";
import { findProject } from "../projects/projects.ts";
import { lastChange } from "../store/imports.ts";
import { listThreads, type Thread } from "../threads/thread.ts";

export async function search(
  engine: Engine,
  { text, project, limit }: { text: string; project?: string; limit: number },
): Promise<{ hits: Hit[]; more: boolean }> {
  const { db, history } = engine;
  const terms = termsOf(text);
  const threads = listThreads(engine, project && findProject(engine, project).id);
  const query = { terms, threads: project ? threads.map(({ id }) => id) : undefined, limit: limit + 1 };
  const found = await history.searcher.use(async (searcher) => {
    if (terms.length > 0) return searcher.search(lastChange(db), query);
    await searcher.catchUp(lastChange(db));
    return [];
  });
  // A fork that is still being made has turns, but is not listed yet.
  const messages = found.filter((hit) => engine.threads.get(hit.thread)?.record.spare === false);
  const shown = new Set(messages.map((hit) => hit.thread));
  const titles = threads.flatMap(({ id, record }): Hit[] => {
    const excerpt = terms.length > 0 && !shown.has(id) && excerptOf(record.title, terms);
    return excerpt ? [{ thread: id, turn: 1, item: null, where: "title", excerpt: record.title }] : [];
  });
  // Titles come first, but do not crowd out the messages.
  const hits = [...titles.slice(0, Math.max(limit - messages.length, Math.ceil(limit / 5))), ...messages];
  return { hits: hits.slice(0, limit), more: titles.length + messages.length > limit };
}

export async function find(thread: Thread, phrase: string): Promise<Spot[]> {
  // The rows of a running turn are whole only in memory.
  const running = thread.turn && { ...thread.turn.record, items: thread.turn.rows.items };
  const before = running?.number ?? Infinity;
  const stored = await thread.engine.history.searcher.use((searcher) => searcher.find(thread.id, before, phrase));
  return running ? [...stored, ...findInTurn(running, phrase)] : stored;
}
