import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { ThreadView } from "#shared/threads.ts";
import { type Answer, type Item, isOpenRequest, type RequestItem } from "#shared/timeline.ts";
import { orpc } from "../api/client.ts";
import { focusComposer } from "../composer/focus.ts";
import { clearDraft } from "../state/drafts.ts";
import { useThreadView } from "../state/threads.ts";
import { Approval } from "./Approval.tsx";
import { PlanReview } from "./PlanReview.tsx";
import { Questions } from "./Questions.tsx";

function openRequests({ turns }: ThreadView): (Item & RequestItem)[] {
  const turn = turns.at(-1);
  return turn?.status === "running" ? turn.items.filter(isOpenRequest) : [];
}

/** The oldest request that waits for the user. */
export function OpenRequest({ threadId, root }: { threadId: string; root: string }): ReactNode {
  const item = useThreadView(threadId, (view) => openRequests(view)[0]);
  const count = useThreadView(threadId, (view) => openRequests(view).length) ?? 0;
  const draftKey = `reply:${threadId}`;
  const reply = useMutation(orpc.threads.answer.mutationOptions({ onSuccess: () => clearDraft(draftKey) }));
  if (!item) return null;

  const { id, request } = item;
  const answering = {
    draftKey,
    more: count - 1,
    busy: reply.isPending,
    onAnswer(answer: Answer): void {
      reply.mutate({ thread: threadId, item: id, answer });
      focusComposer();
    },
  };
  if (request.kind === "plan") return <PlanReview key={id} {...answering} />;
  if (request.kind === "questions") return <Questions key={id} questions={request.questions} {...answering} />;
  return <Approval key={id} call={request.call} grant={request.grant} root={root} {...answering} />;
}
