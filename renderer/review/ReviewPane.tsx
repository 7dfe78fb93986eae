import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { CheckCheck, FileDiff, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { uncoveredReasons } from "#shared/changes.ts";
import type { ThreadSummary } from "#shared/threads.ts";
import { orpc } from "../api/client.ts";
import { LastRestore } from "../checkpoints/history.tsx";
import { plural } from "../format.ts";
import { lazyModule } from "../lazy.ts";
import { useThreadView } from "../state/threads.ts";
import { Button } from "../ui/Button.tsx";
import { EmptyState, Loading } from "../ui/Feedback.tsx";
import { ReviewFooter } from "./ReviewFooter.tsx";
import { ReviewHeader } from "./ReviewHeader.tsx";
import { openReview, type ReviewTarget, useReview } from "./store.ts";

/** Load it as soon as a diff is likely to be opened. */
export const diffViewer = lazyModule(() => import("./ReviewBody.tsx"));
const wholeThread: ReviewTarget = {};

export function ReviewPane({ thread }: { thread: ThreadSummary }): ReactNode {
  const viewer = diffViewer.useLoaded();
  const maximized = useReview((review) => review.maximized);
  const target = useReview(({ targets }) => targets[thread.id] ?? wholeThread);
  const finishedTurns = useThreadView(
    thread.id,
    ({ turns }) => turns.findLast((turn) => turn.status !== "running")?.number ?? 0,
  );
  const lastRestore = useThreadView(thread.id, ({ state }) => state.restores[0]?.id);
  // A restore can have set the chosen turns aside.
  const existing = (number?: number): number | undefined =>
    number && number <= (finishedTurns ?? 0) ? number : undefined;
  const turn = existing(target.turn);
  const scope = { turn, lastTurn: existing(target.lastTurn), unreviewed: target.unreviewed || undefined };
  const scopeKey = JSON.stringify(scope);

  const query = orpc.review.diff.queryOptions({ input: { thread: thread.id, ...scope } });
  const { data, error, refetch, isFetching } = useQuery({
    ...query,
    queryKey: [...query.queryKey, scopeKey, lastRestore, turn ?? `${finishedTurns} ${thread.updatedAt}`],
    enabled: finishedTurns !== undefined,
    // The same changes, read again, keep their place on the screen.
    placeholderData: (old, oldQuery) => (oldQuery?.queryKey.includes(scopeKey) ? old : undefined),
    refetchOnWindowFocus: !turn,
    gcTime: 0,
  });
  const diff = error ? undefined : data;

  function body(): ReactNode {
    if (error) {
      const retry = <Button onClick={() => refetch()}>Try again</Button>;
      return (
        <EmptyState icon={TriangleAlert} title="The changes could not be read" action={retry}>
          {error.message}
        </EmptyState>
      );
    }
    if (diff?.files.length === 0 && scope.unreviewed) {
      const showAll = <Button onClick={() => openReview(thread.id, wholeThread)}>Show the whole thread</Button>;
      return (
        <EmptyState icon={CheckCheck} title="Nothing new since your review" action={showAll}>
          Further changes will show here.
        </EmptyState>
      );
    }
    if (diff?.files.length === 0) {
      const turns = diff.lastTurn === turn ? `Turn ${turn}` : `Turns ${turn} to ${diff.lastTurn}`;
      return (
        <EmptyState icon={FileDiff} title="No changes">
          {turn ? `${turns} changed no files.` : "The files are the same as in the thread's base."}
        </EmptyState>
      );
    }
    if (!diff || !viewer) return <Loading label="Reading the changes" />;
    return <viewer.ReviewBody key={scopeKey} threadId={thread.id} diff={diff} target={target} />;
  }

  return (
    <div className={clsx("@container flex min-h-0 flex-1 flex-col bg-canvas", maximized && "fixed inset-0 z-20")}>
      <ReviewHeader
        {...{ thread, scope, diff }}
        finishedTurns={finishedTurns ?? 0}
        refreshing={isFetching}
        onRefresh={() => refetch()}
      />
      {body()}
      {diff && diff.uncovered.length > 0 && (
        <details className="border-t px-4 py-1.5 text-sm text-faint">
          <summary>{plural(diff.uncovered.length, "path")} not in the checkpoint, and not compared</summary>
          <p className="max-h-28 overflow-y-auto pl-3.5 wrap-anywhere whitespace-pre-wrap">
            {diff.uncovered.map(({ path, reason }) => `${path}: ${uncoveredReasons[reason]}`).join("\n")}
          </p>
        </details>
      )}
      {maximized && (
        <div className="border-t p-2 empty:hidden">
          <LastRestore threadId={thread.id} />
        </div>
      )}
      <ReviewFooter thread={thread} diff={diff} />
    </div>
  );
}
