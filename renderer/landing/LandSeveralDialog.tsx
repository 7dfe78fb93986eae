import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { type ReactNode, useState } from "react";
import { fileList } from "#shared/errors.ts";
import type { Outcome } from "#shared/landing.ts";
import type { CheckResult } from "#shared/races.ts";
import type { ThreadSummary } from "#shared/threads.ts";
import { api, orpc } from "../api/client.ts";
import { plural } from "../format.ts";
import { useOverview } from "../state/overview.ts";
import { Button } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { closeDialog, showDialog } from "../ui/dialogs.tsx";
import { useActions } from "./actions.ts";
import { ResolveButton } from "./BaseNotes.tsx";
import { CheckCard } from "./CheckCard.tsx";
import { editedMessage, editMessage, StrategyPicker, useStrategy } from "./choices.tsx";
import { FooterStart, Result } from "./Progress.tsx";

type Stage = Outcome["kind"] | "landing" | "checking" | "failed";

const stages: Partial<Record<Stage, { label: string; color: string }>> = {
  landing: { label: "Landing", color: "text-muted" },
  checking: { label: "Checking", color: "text-muted" },
  landed: { label: "Landed", color: "text-success" },
  nothing: { label: "Nothing to land", color: "text-faint" },
  conflict: { label: "Conflict", color: "text-warning" },
  "check-failed": { label: "Check failed", color: "text-danger" },
  failed: { label: "Not landed", color: "text-danger" },
};

/** Threads land in the order in which they were ticked. */
export function LandSeveralDialog({ first }: { first: ThreadSummary }): ReactNode {
  const threads = useOverview((overview) => overview.threads);
  const [listed] = useState(() =>
    [...threads.values()]
      .filter(({ projectId, status, inPlace }) => projectId === first.projectId && status !== "archived" && !inPlace)
      .sort((a, b) => a.updatedAt - b.updatedAt),
  );
  const [order, setOrder] = useState(first.inPlace ? [] : [first.id]);
  const [reached, setReached] = useState<Record<string, Stage>>({});
  const strategy = useStrategy(first.projectId);
  const actions = useActions();

  const [checkFailures, setCheckFailures] = useState<Record<string, CheckResult | null>>({});
  const trusted = useOverview(({ projects }) => projects.some(({ id, trusted }) => id === first.projectId && trusted));
  const checkCommand = useQuery(orpc.projects.readFile.queryOptions({ input: { project: first.projectId } })).data
    ?.check;

  /** Lands the threads in `order`. Those in `uncheckedThreads` skip the check. */
  async function landThreads(uncheckedThreads: string[], options: { signal: AbortSignal }): Promise<string> {
    let landed = 0;
    for (const thread of order) {
      const reach = (stage: Stage): void => setReached((old) => ({ ...old, [thread]: stage }));
      reach("landing");
      const input = { thread, strategy, message: editedMessage(thread), check: !uncheckedThreads.includes(thread) };
      const outcome = await api.landing.land(input, options).catch((error: unknown) => {
        reach("failed");
        throw error;
      });
      reach(outcome.kind);
      setCheckFailures((old) => ({ ...old, [thread]: outcome.kind === "check-failed" ? outcome.check : null }));
      if (outcome.kind === "landed") landed++;
      else if (outcome.kind !== "nothing") {
        const cause =
          outcome.kind === "conflict"
            ? `conflicts with ${outcome.branch} in:${fileList(outcome.files)}`
            : "did not pass the check.";
        const progress = landed > 0 ? `Landed ${plural(landed, "thread")}. ` : "";
        throw new Error(`${progress}“${threads.get(thread)?.title}” ${cause}`);
      }
      editMessage(thread, undefined);
      setOrder((old) => old.filter((id) => id !== thread));
    }
    return `Landed ${plural(landed, "thread")}.`;
  }

  const conflicted = threads.get(order.find((id) => reached[id] === "conflict") ?? "");
  const startLanding = (uncheckedThreads: string[]): void =>
    actions.start({ doing: "Landing", run: (options) => landThreads(uncheckedThreads, options) });
  // A thread leaves `order` when it has landed, so the first one is running, has failed or is next.
  const currentThread = threads.get(order[0] ?? "");
  const canLand = order.length > 0 && !actions.doing && (trusted || !checkCommand);
  return (
    <Dialog
      title="Land several threads"
      description="In the order you tick them, each is updated from its base, checked with the project's check command and landed. The first failure stops the rest."
      onClose={() => actions.doing || closeDialog()}
      onSubmit={() => canLand && startLanding([])}
      footer={
        <>
          <FooterStart actions={actions} isChecking={currentThread?.checking} />
          <Button type="submit" variant="primary" disabled={!canLand}>
            {order.length > 0 ? `Land ${plural(order.length, "thread")}` : "Land"}
          </Button>
        </>
      }
    >
      <Result actions={actions} next={conflicted && <ResolveButton thread={conflicted} actions={actions} />} />
      {checkCommand && currentThread && (
        <CheckCard
          key={currentThread.id}
          thread={currentThread}
          check={{ command: checkCommand, trusted, result: checkFailures[currentThread.id] ?? null }}
          actions={actions}
          // Overriding one thread's failure leaves the check on for the others.
          onOverride={() => startLanding(trusted ? [currentThread.id] : order)}
          onTrusted={() => showDialog(<LandSeveralDialog first={first} />)}
        />
      )}
      <ul aria-label="Threads" className="max-h-64 shrink-0 overflow-y-auto rounded-lg border bg-panel py-1">
        {listed.map(({ id, title, baseBranch }) => {
          const place = order.indexOf(id) + 1;
          const isIdle = threads.get(id)?.status === "idle";
          const stage = threads.get(id)?.checking ? stages.checking : reached[id] && stages[reached[id]];
          return (
            <li key={id}>
              <label className="flex h-7.5 items-center gap-2 px-2.5 hover:bg-hover">
                <input
                  type="checkbox"
                  checked={place > 0}
                  disabled={!!actions.doing || (!isIdle && !place)}
                  onChange={() => setOrder(place ? order.toSpliced(place - 1, 1) : [...order, id])}
                />
                <span className="w-4 shrink-0 text-center text-sm font-medium text-accent">{place || ""}</span>
                <span className="min-w-0 flex-1 truncate">{title}</span>
                <span className={clsx("max-w-40 truncate text-sm", stage ? stage.color : "text-faint")}>
                  {stage ? stage.label : isIdle ? baseBranch : "Running"}
                </span>
              </label>
            </li>
          );
        })}
      </ul>
      <StrategyPicker projectId={first.projectId} />
    </Dialog>
  );
}
