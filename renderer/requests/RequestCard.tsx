import { Hand } from "lucide-react";
import type { ReactNode } from "react";
import type { Answer } from "#shared/timeline.ts";

export interface Answering {
  /** Names the draft in which a typed reply is kept. */
  draftKey: string;
  /** How many requests wait behind this one. */
  more: number;
  busy: boolean;
  onAnswer(answer: Answer): void;
}

interface RequestCardProps {
  label: string;
  title: ReactNode;
  more: number;
  busy: boolean;
  onSubmit(): void;
  footer: ReactNode;
  children?: ReactNode;
}

export function RequestCard({ label, title, more, busy, onSubmit, footer, children }: RequestCardProps): ReactNode {
  return (
    <form
      aria-label={label}
      className="flex min-h-0 flex-col rounded-xl border border-warning/45 bg-raised shadow-card"
      onClickCapture={(event) => {
        // The second half of a double click must not answer the request that has just taken this one's place.
        if (event.detail < 2 || !(event.target instanceof HTMLButtonElement)) return;
        event.preventDefault();
        event.stopPropagation();
      }}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      <header className="flex shrink-0 items-start gap-2 px-3 py-2.5 font-medium">
        <Hand className="mt-0.75 text-warning" />
        <h2 aria-live="polite" className="min-w-0 flex-1 wrap-anywhere">
          {title}
        </h2>
        {more > 0 && <span className="shrink-0 text-sm font-normal text-faint">{more} more waiting</span>}
      </header>
      {children}
      <fieldset disabled={busy} className="flex min-w-0 shrink-0 flex-wrap items-end justify-end gap-1.5 p-3 pt-2.5">
        {footer}
      </fieldset>
    </form>
  );
}
