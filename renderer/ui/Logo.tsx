import type { ReactNode } from "react";

/** Strands that run side by side and cross. */
export function Logo({ className }: { className: string }): ReactNode {
  return (
    <svg viewBox="0 0 24 24" aria-hidden className={className} fill="none" strokeWidth="1.9" strokeLinecap="round">
      <rect width="24" height="24" rx="6.5" className="fill-accent-fill" />
      <g className="stroke-on-fill">
        <path d="M5.5 16.5c7 0 6-9 13-9" />
        <path d="M5.5 7.5c7 0 6 4.5 13 4.5M5.5 12c7 0 6 4.5 13 4.5" opacity=".6" />
      </g>
    </svg>
  );
}
