import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../ui/Button.tsx";
import { closeDialog } from "../ui/dialogs.tsx";
import { Callout, Spinner } from "../ui/Feedback.tsx";
import type { Actions } from "./actions.ts";

/** How the last action ended, with a button for what may come `next`. A hook may print pages, so a failure scrolls. */
export function Result({ actions: { error, done }, next }: { actions: Actions; next?: ReactNode }): ReactNode {
  if (!error)
    return (
      done && (
        <Callout icon={Check} action={next}>
          <output>{done}</output>
        </Callout>
      )
    );
  return (
    <Callout tone="error" action={next}>
      <div className="max-h-40 overflow-y-auto">{error.message}</div>
    </Callout>
  );
}

interface FooterStartProps {
  actions: Actions;
  /** The running action is waiting for the project's check command. */
  isChecking?: boolean;
  /** The last action ended without an error, but did not land. */
  isIncomplete?: boolean;
  children?: ReactNode;
}

/** The footer up to its main button. While an action runs, it says so in place of `children`, and can stop it. */
export function FooterStart({ actions, isChecking, isIncomplete, children }: FooterStartProps): ReactNode {
  const { doing, stop, last, error } = actions;
  return (
    <>
      <div className="flex min-w-0 flex-1 items-center gap-2">
        {doing ? (
          <output className="flex items-center gap-2 text-muted">
            <Spinner />
            {isChecking ? "Running the check" : doing}
          </output>
        ) : (
          children
        )}
      </div>
      <Button onClick={doing ? stop : closeDialog}>
        {doing ? "Stop" : last && !error && !isIncomplete ? "Done" : "Cancel"}
      </Button>
    </>
  );
}
