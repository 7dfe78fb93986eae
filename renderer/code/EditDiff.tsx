import type { ReactNode } from "react";
import { lazyModule } from "../lazy.ts";

const diffs = lazyModule(() => import("./diffs.tsx"));
/** A longer edit shows as plain text here. The review pane highlights any length. */
const maxCharacters = 60_000;

export function EditDiff({ path, hunks }: { path: string; hunks: string }): ReactNode {
  const loaded = diffs.useLoaded();
  if (loaded && hunks.length <= maxCharacters) return <loaded.InlineDiff path={path} hunks={hunks} />;
  return <pre className="px-3 py-2 text-[12px] leading-5 wrap-anywhere whitespace-pre-wrap text-muted">{hunks}</pre>;
}
