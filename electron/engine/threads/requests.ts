import { randomUUID } from "node:crypto";
import type { Answer, Mode, Request } from "#shared/timeline.ts";
import { projectFolders } from "../agents/project.ts";
import { projectFileName } from "../projects/project-file.ts";
import type { LiveTurn, OpenRequest } from "./live-turn.ts";
import { decide, grantFor, type Permissions } from "./policy.ts";
import type { Thread } from "./thread.ts";

const tooLate: Answer = { kind: "deny", reason: "The turn has ended." };

function permissionsOf(thread: Thread): Permissions {
  const { mode, grants, inPlace, root } = thread.record;
  // Every agent's, because a fork or a later thread can use another agent. Whatever the trust, which can be given later.
  const names = new Set([projectFileName, ...thread.engine.agents.definitions.flatMap(({ trustFiles }) => trustFiles)]);
  const guarded = { names: [...names], directories: projectFolders(thread.cwd) };
  return { mode, grants, guarded, folder: inPlace ? thread.cwd : root };
}

/** Answers an agent's request by the thread's policy, or else waits for the user. */
export async function ask(thread: Thread, turn: LiveTurn | null, asked: Request, signal: AbortSignal): Promise<Answer> {
  await turn?.checkpointed.catch(() => {});
  if (!turn?.record.before || turn.ending || signal.aborted) return tooLate;
  const permissions = permissionsOf(thread);
  const decided = asked.kind === "approval" && decide(asked.call, permissions);
  if (decided) return decided;

  const request = asked.kind === "approval" ? { ...asked, grant: grantFor(asked.call, permissions) } : asked;
  const item = { id: randomUUID(), kind: "request", request } as const;
  return new Promise((resolve) => {
    const settle: OpenRequest["settle"] = (answer) => {
      if (!turn.requests.delete(item.id)) return;
      resolve(answer.kind === "withdrawn" ? tooLate : answer);
      turn.rows.apply({ type: "item", item: { ...item, answer } });
      turn.noteActivity();
      thread.announce();
    };
    turn.requests.set(item.id, { request, settle });
    signal.addEventListener("abort", () => settle({ kind: "withdrawn" }), { once: true });
    turn.rows.apply({ type: "item", item });
    thread.announce();
  });
}

export function answerRequest(thread: Thread, itemId: string, answer: Answer): void {
  const open = thread.turn?.requests.get(itemId);
  if (!open) throw new Error("The agent is no longer waiting for this answer.");
  const { request } = open;
  const fits =
    request.kind === "questions"
      ? answer.kind === "answers" && answer.answers.length === request.questions.length
      : answer.kind === "allow";
  if (!fits && answer.kind !== "deny") throw new Error("That is not an answer to what the agent asked.");

  open.settle(answer);
  if (answer.kind !== "allow") return;
  if (request.kind === "plan" && thread.record.mode === "plan") setMode(thread, thread.record.modeAfterPlan);
  if (request.kind === "approval" && request.grant && answer.always) {
    setGrants(thread, [...thread.record.grants, request.grant]);
  }
}

export function setMode(thread: Thread, mode: Mode): void {
  thread.update(mode === "plan" ? { mode } : { mode, modeAfterPlan: mode });
  reconsider(thread);
}

export function setGrants(thread: Thread, grants: string[]): void {
  thread.update({ grants });
  thread.announceState({ grants });
  reconsider(thread);
}

/** A wider mode or a new grant also answers what is already waiting. */
function reconsider(thread: Thread): void {
  for (const { request, settle } of thread.turn?.requests.values() ?? []) {
    const answer = request.kind === "approval" && decide(request.call, permissionsOf(thread));
    if (answer) settle(answer);
  }
}
