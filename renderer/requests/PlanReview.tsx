import type { ReactNode } from "react";
import { changeDraft, useDraft } from "../state/drafts.ts";
import { Button } from "../ui/Button.tsx";
import { submitOnEnter, Textarea } from "../ui/Input.tsx";
import { type Answering, RequestCard } from "./RequestCard.tsx";

/** The plan itself is in the conversation, where it has room. */
export function PlanReview({ draftKey, onAnswer, ...card }: Answering): ReactNode {
  const feedback = useDraft(draftKey).text;
  const hasFeedback = feedback.trim() !== "";
  return (
    <RequestCard
      {...card}
      label="Plan review"
      title="Go ahead with this plan?"
      onSubmit={() => hasFeedback && onAnswer({ kind: "deny", reason: feedback })}
      footer={
        <>
          <Textarea
            aria-label="Feedback"
            placeholder="What should change?"
            className="flex-1 basis-40 py-1!"
            value={feedback}
            onChange={({ target }) => changeDraft(draftKey, () => ({ text: target.value }))}
            onKeyDown={submitOnEnter}
          />
          <Button type="submit" disabled={!hasFeedback}>
            Send feedback
          </Button>
          <Button
            variant="primary"
            onClick={() => onAnswer({ kind: "allow", note: hasFeedback ? feedback : undefined })}
          >
            Approve plan
          </Button>
        </>
      }
    />
  );
}
