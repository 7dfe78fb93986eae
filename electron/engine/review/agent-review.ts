import { relative, resolve, sep } from "node:path";
import { messageOf } from "#shared/errors.ts";
import { reduceItems } from "#shared/reducer.ts";
import type { AgentReview, Span } from "#shared/review.ts";
import type { Answer, Item, Request } from "#shared/timeline.ts";
import { describeError } from "#shared/transcript.ts";
import { describeFiles } from "../git/review/files.ts";
import { readHunks } from "../git/review/hunks.ts";
import { addOwnCursor } from "../store/imports.ts";
import { changeReview, readReview } from "../store/review.ts";
import { readTurns } from "../store/turns.ts";
import { filesOf } from "../threads/compare.ts";
import { decide } from "../threads/policy.ts";
import type { Thread } from "../threads/thread.ts";
import { requireFolder } from "../threads/workspace.ts";
import { addComment } from "./comments.ts";
import { isWorthReading, parseReport, reviewRequest } from "./findings.ts";

const taskCharacters = 20_000;
const refusal: Answer = { kind: "deny", reason: "This is a read-only review. Read files, then give your findings." };

/** Only reading and searching inside the folder pass. */
function answer(request: Request, folder: string): Answer {
  const call = request.kind === "approval" ? request.call : null;
  if (call?.kind !== "read" && call?.kind !== "search") return refusal;
  const permissions = { mode: "plan" as const, folder, grants: [], guarded: { names: [], directories: [] } };
  return decide({ kind: "read", path: call.path ?? folder }, permissions) ?? refusal;
}

/** One turn in a session of its own, in which none of the project's hooks or servers run. */
async function consult(thread: Thread, agent: string, text: string, signal: AbortSignal): Promise<string> {
  const { engine, record } = thread;
  signal.throwIfAborted();
  const ended = Promise.withResolvers<string | null>();
  signal.addEventListener("abort", () => ended.resolve("It was cancelled."));
  let items: Item[] = [];
  const program = await engine.agents.load(agent);
  const opening = program.open({
    cwd: record.root,
    projectPath: thread.project.root,
    trusted: false,
    env: {},
    resume: null,
    wantsTitle: false,
    ask: async (request) => answer(request, record.root),
    emit(event) {
      if (event.type === "item" || event.type === "delta" || event.type === "item.removed")
        items = reduceItems(items, event);
      // Keeps the session out of the history that Skein imports.
      if (event.type === "cursor") Promise.try(addOwnCursor, engine.db, agent, event.cursor).catch(engine.report);
      if (event.type !== "turn.ended" && event.type !== "closed") return;
      const completed = event.type === "turn.ended" && event.outcome === "completed";
      ended.resolve(completed ? null : event.error ? describeError(event.error) : "It stopped before it was done.");
    },
  });
  let isOpen = false;
  opening
    .then(async (session) => {
      isOpen = true;
      // Outside its plan mode, an agent runs what the user's own allow rules cover without asking.
      if (!signal.aborted) await session.send({ text, images: [] }, { model: null, effort: null, planning: true });
    })
    .catch((error) => ended.resolve(messageOf(error)));
  const failure = await ended.promise;
  const closed = opening.then((session) => session.close()).catch(engine.report);
  // A session that is still opening runs nothing yet, and may hang for long.
  if (isOpen) await closed;
  if (failure !== null) throw new Error(failure);
  return items.flatMap((item) => (item.kind === "text" && !item.parentId ? [item.text] : [])).join("\n\n");
}

/** Stores the findings as comments, and returns the summary. */
async function review(thread: Thread, span: Span, agent: string, signal: AbortSignal): Promise<string> {
  const { db, agents, secrets } = thread.engine;
  const { root } = thread.record;
  const files = await describeFiles(root, span.from, span.to, filesOf(thread, span));
  const readable = files.filter(isWorthReading);
  const hunks = await readHunks(root, span, readable);
  const turns = readTurns(db, thread.id, { before: span.lastTurn + 1 }).filter(({ origin }) => origin === "user");
  const task = turns.map(({ prompt }) => prompt.text).join("\n\n");
  const byPath = new Map(readable.map(({ path }, index) => [path, hunks[index]!]));
  const request = reviewRequest(task.slice(-taskCharacters), root, files, byPath);
  const said = secrets.remove(await consult(thread, agent, request, signal));
  const report = parseReport(said);
  if (!report) throw new Error(`Its answer had no list of findings. It said:\n${said}`);

  const author = agents.definition(agent).name;
  for (const { path, line, endLine, comment } of report.findings) {
    const file = { path: relative(root, resolve(root, path)).replaceAll(sep, "/") };
    const finding = { file, side: "new", text: comment, author, suggested: true } as const;
    // A finding on lines that do not exist is still a finding.
    await addComment(thread, span, { ...finding, start: line, end: line && Math.max(line, endLine) }).catch(() =>
      addComment(thread, span, { ...finding, start: 0, end: 0 }),
    );
  }
  return report.summary || (report.findings.length === 0 ? "No findings." : "");
}

export function startAgentReview(thread: Thread, span: Span, agent: string): void {
  requireFolder(thread);
  if (thread.reviewer) throw new Error("An agent is already reviewing this thread. Cancel that review first.");
  const { db, agents, secrets, report } = thread.engine;
  const { name } = agents.definition(agent);
  const cancel = new AbortController();
  const note = (status: AgentReview["status"], text: string): void =>
    changeReview(db, thread.id, { agentReview: { agent: name, status, text } });
  note("running", "");
  const finished = review(thread, span, agent, cancel.signal)
    .then(
      (summary) => note("done", summary),
      (error) => note("failed", secrets.remove(messageOf(error))),
    )
    .catch(report)
    .finally(() => (thread.reviewer = null));
  thread.reviewer = { stop: () => (cancel.abort(), finished) };
}

export async function dismissAgentReview(thread: Thread): Promise<void> {
  await thread.reviewer?.stop();
  changeReview(thread.engine.db, thread.id, { agentReview: undefined });
}

export function agentReviewOf(thread: Thread): AgentReview | null {
  const { agentReview = null } = readReview(thread.engine.db, thread.id);
  if (agentReview?.status !== "running" || thread.reviewer) return agentReview;
  return { ...agentReview, status: "failed", text: "Skein stopped before the review was done." };
}
