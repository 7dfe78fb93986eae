import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { FileDiff, Hand, Trophy } from "lucide-react";
import type { ReactNode } from "react";
import { chosenModel } from "#shared/agents.ts";
import type { CheckResult, Entrant } from "#shared/races.ts";
import type { ThreadSummary } from "#shared/threads.ts";
import { describeError } from "#shared/transcript.ts";
import { api, orpc } from "../api/client.ts";
import { useAgent } from "../api/queries.ts";
import { formatDuration, formatUsage, plural } from "../format.ts";
import { diffViewer } from "../review/ReviewPane.tsx";
import { openSettings } from "../settings/store.ts";
import { openThread } from "../state/navigation.ts";
import { useMarkAsRead } from "../state/unread.ts";
import { ActionDialog } from "../ui/ActionDialog.tsx";
import { Button } from "../ui/Button.tsx";
import { showDialog } from "../ui/dialogs.tsx";
import { Callout, EmptyState, ErrorNote, Loading, Spinner } from "../ui/Feedback.tsx";
import { DiffStat } from "../ui/FileLine.tsx";
import { Popover } from "../ui/Popover.tsx";

const pollMs = 1000;
const noTarget = {};
const verdicts = { done: "Passed", failed: "Failed", stopped: "Stopped", denied: "Not run", running: "Running" };

function Fact({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <div className="min-w-0">
      <dt className="text-xs text-faint">{name}</dt>
      <dd className="flex h-6 items-center gap-1.5 whitespace-nowrap">{children}</dd>
    </div>
  );
}

function Check({ thread, check }: { thread: ThreadSummary; check: CheckResult | null }): ReactNode {
  const file = useQuery(orpc.projects.readFile.queryOptions({ input: { project: thread.projectId } })).data;
  const run = useMutation({ mutationFn: () => api.races.check({ thread: thread.id }) });
  const runButton = (
    <Button size="sm" busy={run.isPending} disabled={thread.status !== "idle"} onClick={() => run.mutate()}>
      {check ? "Run again" : "Run check"}
    </Button>
  );
  if (!check && file?.check) return runButton;
  if (!check) {
    return (
      <Button size="sm" onClick={() => openSettings("project")}>
        Set a command
      </Button>
    );
  }
  const color = { "text-success!": check.status === "done", "text-danger!": check.status === "failed" };
  const verdict = (
    <Button size="sm" variant="ghost" className={clsx("-ml-2 text-base", color)}>
      {check.status === "running" && <Spinner />}
      {verdicts[check.status]}
      {check.status === "failed" && check.exitCode ? `, exit ${check.exitCode}` : ""}
    </Button>
  );
  return (
    <Popover title={check.command} trigger={verdict}>
      <pre
        tabIndex={0}
        className="flex max-h-72 flex-col-reverse overflow-auto rounded-md bg-panel p-2 font-mono text-xs whitespace-pre-wrap"
      >
        {check.output.trimEnd() || "No output"}
      </pre>
      {runButton}
    </Popover>
  );
}

function Changes({ thread, entrant: { changes } }: { thread: ThreadSummary; entrant: Entrant }): ReactNode {
  const viewer = diffViewer.useLoaded();
  if (thread.status === "waiting") {
    const answer = <Button onClick={() => openThread(thread)}>Answer</Button>;
    return <EmptyState icon={Hand} title="Waiting for you" action={answer} />;
  }
  if (thread.status === "running" && !changes) return <Loading label="Working" />;
  if (!changes?.files.length) return <EmptyState icon={FileDiff} title="No changes" />;
  if (!viewer) return <Loading label="Reading the changes" />;
  return (
    <viewer.DiffList key={changes.to} threadId={thread.id} comparison={changes} target={noTarget} diffStyle="unified" />
  );
}

export function EntrantColumn({ thread, canWin }: { thread: ThreadSummary; canWin: boolean }): ReactNode {
  useMarkAsRead(thread);
  const agent = useAgent(thread.agent);
  const name = agent?.name ?? thread.agent;
  const query = orpc.races.entrant.queryOptions({ input: { thread: thread.id } });
  const { data: entrant, error } = useQuery({
    ...query,
    queryKey: [...query.queryKey, thread.status, thread.updatedAt, thread.checking, thread.checkedAt],
    placeholderData: keepPreviousData,
    refetchInterval: thread.status === "running" || thread.checking ? pollMs : false,
  });
  const keep = (): void =>
    showDialog(
      <ActionDialog
        title={`Keep the work of ${name}`}
        description="Its rivals are stopped and archived. You can unarchive them with all their files."
        confirm="Keep"
        action={() => api.races.keep({ thread: thread.id })}
        onDone={() => openThread(thread)}
      />,
    );
  const files = entrant?.changes?.files ?? [];
  return (
    <section aria-label={name} className="@container flex min-w-80 flex-1 basis-0 flex-col">
      <div className="flex h-40 shrink-0 flex-col gap-2.5 border-b p-4 pt-3 @max-md:h-56">
        <div className="flex items-center gap-2">
          <div className="min-w-0 flex-1 items-center gap-2 *:truncate @md:flex">
            <h2 className="shrink-0 text-md font-semibold">{name}</h2>
            <p className="text-faint">{thread.status === "archived" ? "Archived" : chosenModel(agent, thread)?.name}</p>
          </div>
          <Button size="sm" onClick={() => openThread(thread)}>
            Open
          </Button>
          {canWin && (
            <Button size="sm" variant="primary" icon={Trophy} onClick={keep}>
              Keep this one
            </Button>
          )}
        </div>
        <ErrorNote error={error} />
        {entrant && (
          <dl className="grid grid-cols-[3fr_2fr] justify-between gap-x-2 gap-y-1 @md:grid-cols-[repeat(4,auto)]">
            <Fact name="Changes">
              {plural(files.length, "file")}
              <DiffStat files={files} />
            </Fact>
            <Fact name="Time">{formatDuration(entrant.durationMs)}</Fact>
            <Fact name="Tokens">{formatUsage(entrant.usage)}</Fact>
            <Fact name="Check">
              <Check thread={thread} check={entrant.check} />
            </Fact>
          </dl>
        )}
        <div tabIndex={0} className="min-h-0 overflow-y-auto wrap-anywhere whitespace-pre-wrap text-muted">
          {entrant?.error ? <Callout tone="error">{describeError(entrant.error)}</Callout> : entrant?.answer}
        </div>
      </div>
      {entrant && <Changes thread={thread} entrant={entrant} />}
    </section>
  );
}
