import { clsx } from "clsx";
import { type ReactNode, useSyncExternalStore } from "react";

const beatMs = 400;
const dots = [0, 1, 2];
const listeners = new Set<() => void>();
let [lit, timer] = [0, 0];

function beat(): void {
  lit = (lit + 1) % dots.length;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  if (listeners.add(listener).size === 1) timer = window.setInterval(beat, beatMs);
  return () => {
    listeners.delete(listener);
    if (listeners.size === 0) clearInterval(timer);
  };
}

/** For work that can take hours. A CSS animation would keep the window drawing sixty frames a second all that time. */
export function Busy({ className }: { className?: string }): ReactNode {
  const current = useSyncExternalStore(subscribe, () => lit);
  return (
    <span className={clsx("inline-flex size-3.5 shrink-0 items-center justify-between contain-strict", className)}>
      {dots.map((dot) => (
        <span
          key={dot}
          className={clsx("size-[3.5px] rounded-full bg-current", dot !== current && "motion-safe:opacity-35")}
        />
      ))}
    </span>
  );
}
