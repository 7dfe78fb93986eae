import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Check, CircleDashed, ShieldAlert, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { LandingPreview } from "#shared/landing.ts";
import type { CheckResult } from "#shared/races.ts";
import type { ThreadSummary } from "#shared/threads.ts";
import { api, orpc } from "../api/client.ts";
import { showTrustDialog } from "../projects/add.tsx";
import { openThread } from "../state/navigation.ts";
import { useOverview } from "../state/overview.ts";
import { Button } from "../ui/Button.tsx";
import { closeDialog } from "../ui/dialogs.tsx";
import { Spinner } from "../ui/Feedback.tsx";
import type { Actions } from "./actions.ts";
import { buildCheckFailurePrompt } from "./check-prompt.ts";

const pollIntervalMs = 500;

type ProjectCheck = NonNullable<LandingPreview["check"]>;
type CheckState = "untrusted" | "pending" | "running" | "finished" | "passed" | "failed";

const checkStates: Record<CheckState, { icon: ReactNode; label: string; color: string }> = {
  untrusted: { icon: <ShieldAlert />, label: "Not trusted", color: "text-warning" },
  pending: { icon: <CircleDashed />, label: "Runs before landing", color: "text-faint" },
  running: { icon: <Spinner />, label: "Running", color: "text-muted" },
  finished: { icon: <CircleDashed />, label: "Finished", color: "text-muted" },
  passed: { icon: <Check />, label: "Passed; Land reuses this result", color: "text-success" },
  failed: { icon: <X />, label: "Failed", color: "text-danger" },
};

function getCheckState({ checking }: ThreadSummary, { trusted, result }: ProjectCheck, isBusy: boolean): CheckState {
  if (checking) return "running";
  if (!trusted) return "untrusted";
  if (result?.status === "done") return "passed";
  return result?.status === "failed" && !isBusy ? "failed" : "pending";
}

/** `flex-col-reverse` keeps the last line in view as `output` grows. */
function CheckOutput({ output }: { output: string }): ReactNode {
  return (
    <pre
      tabIndex={0}
      className="flex max-h-32 flex-col-reverse overflow-auto border-t px-2.5 py-2 font-mono text-xs wrap-anywhere whitespace-pre-wrap text-muted"
    >
      {output.trimEnd() || "No output"}
    </pre>
  );
}

function LiveCheckOutput({ threadId }: { threadId: string }): ReactNode {
  const { data } = useQuery(
    orpc.races.entrant.queryOptions({ input: { thread: threadId }, gcTime: 0, refetchInterval: pollIntervalMs }),
  );
  return data?.check?.output && <CheckOutput output={data.check.output} />;
}

function CardFooter({ text, children }: { text: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex items-center gap-1.5 border-t px-2.5 py-2">
      <p className="min-w-0 flex-1 text-sm text-muted">{text}</p>
      {children}
    </div>
  );
}

interface CheckCardProps {
  thread: ThreadSummary;
  check: ProjectCheck;
  actions: Actions;
  /** Lands with `check: false`. Absent while something else blocks the landing. */
  onOverride?(): void;
  /** Opens the calling dialog again, because the trust dialog replaces it. */
  onTrusted(): void;
}

/** The project's check command and its state for the tree that would land. */
export function CheckCard({ thread, check, actions, onOverride, onTrusted }: CheckCardProps): ReactNode {
  const project = useOverview(({ projects }) => projects.find(({ id }) => id === thread.projectId));
  const isBusy = !!actions.doing;
  // `check.result` is read again only when the action ends, which a commit hook can delay long after the check.
  const [checkedAtWhenIdle, setCheckedAtWhenIdle] = useState(thread.checkedAt);
  const hasNewResult = checkedAtWhenIdle !== thread.checkedAt;
  if (hasNewResult && !isBusy) setCheckedAtWhenIdle(thread.checkedAt);
  const state = hasNewResult && !thread.checking ? "finished" : getCheckState(thread, check, isBusy);
  const { icon, label, color } = checkStates[state];
  const failure = state === "failed" ? check.result : null;

  async function sendFailure(result: CheckResult): Promise<void> {
    const prompt = { text: buildCheckFailurePrompt(result), images: [] };
    await api.threads.send({ thread: thread.id, prompt, followUp: "queue" });
    closeDialog();
    openThread(thread);
  }

  const overrideButton = (
    <Button size="sm" disabled={isBusy || !onOverride} onClick={onOverride}>
      Land anyway
    </Button>
  );
  return (
    <section aria-label="Check" className={clsx("shrink-0 rounded-lg border bg-panel", failure && "border-danger/25")}>
      <div className="flex items-center gap-2 px-2.5 py-2">
        <span className={clsx("flex", color)}>{icon}</span>
        <span className="font-medium">Check</span>
        <code title={check.command} className="min-w-0 flex-1 truncate text-[12px] text-muted">
          {check.command}
        </code>
        <output className={clsx("shrink-0 text-sm", color)}>
          {label}
          {failure?.exitCode !== undefined && ` with exit code ${failure.exitCode}`}
        </output>
      </div>
      {state === "running" && <LiveCheckOutput threadId={thread.id} />}
      {failure && (
        <>
          <CheckOutput output={failure.output} />
          <CardFooter text="Land runs it again.">
            {overrideButton}
            <Button size="sm" onClick={() => actions.start({ doing: "Sending", run: () => sendFailure(failure) })}>
              Ask the agent to fix it
            </Button>
          </CardFooter>
        </>
      )}
      {state === "untrusted" && project && (
        <CardFooter text="It runs only in a trusted project.">
          {overrideButton}
          <Button size="sm" disabled={isBusy} onClick={() => showTrustDialog(project, onTrusted)}>
            Trust project
          </Button>
        </CardFooter>
      )}
    </section>
  );
}
