import { clsx } from "clsx";
import { ChevronRight, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Busy } from "../ui/Busy.tsx";

export interface Disclosure {
  open: boolean;
  onToggle(): void;
}

interface LineProps extends Partial<Disclosure> {
  icon: LucideIcon;
  busy?: boolean;
  children: ReactNode;
}

/** A quiet one-line step of the agent's. With `onToggle` it opens to show more. */
export function Line({ icon: Icon, busy, open, onToggle, children }: LineProps): ReactNode {
  const mark = busy ? <Busy className="text-accent" /> : <Icon className="text-faint" />;
  if (!onToggle) {
    return (
      <div className="flex gap-2 py-1 text-sm text-muted">
        <span className="flex h-4.5 items-center">{mark}</span>
        <div className="min-w-0 wrap-anywhere whitespace-pre-wrap">{children}</div>
      </div>
    );
  }
  return (
    <button
      type="button"
      aria-expanded={open}
      onClick={onToggle}
      className="group -mx-1.5 flex h-6.5 max-w-[calc(100%+0.75rem)] items-center gap-2 rounded-md px-1.5 text-left text-sm whitespace-nowrap text-muted hover:bg-hover"
    >
      {mark}
      {children}
      <ChevronRight className={clsx("size-3 text-faint", open && "rotate-90")} />
    </button>
  );
}
