import { Check, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { describeOutcome, type LandingPreview } from "#shared/landing.ts";
import { describeUndoConflict, describeUndoMethod } from "#shared/landing-undo.ts";
import { api } from "../api/client.ts";
import { Button } from "../ui/Button.tsx";
import { Callout } from "../ui/Feedback.tsx";
import type { Actions } from "./actions.ts";

interface LastLandingProps {
  threadId: string;
  landing: NonNullable<LandingPreview["lastLanding"]>;
  actions: Actions;
  /** A button that follows "Undo landing". */
  children?: ReactNode;
}

/** The thread's latest landing, and how an undo would change its branch. */
export function LastLanding({ threadId, landing, actions, children }: LastLandingProps): ReactNode {
  async function undoLanding(options: { signal: AbortSignal }): Promise<string> {
    const outcome = await api.landing.undo({ thread: threadId }, options);
    if (outcome.kind === "conflict") throw new Error(describeUndoConflict(outcome));
    return describeOutcome(outcome);
  }
  const buttons = (
    <>
      <Button
        size="sm"
        icon={Undo2}
        disabled={!!actions.doing}
        onClick={() => actions.start({ doing: "Undoing the landing", run: undoLanding })}
      >
        Undo landing
      </Button>
      {children}
    </>
  );
  return (
    <Callout icon={Check} action={buttons}>
      <output>{describeOutcome({ kind: "landed", branch: landing.branch, commit: landing.commit })}</output>
      <p className="text-sm text-muted">{describeUndoMethod(landing)}</p>
    </Callout>
  );
}
