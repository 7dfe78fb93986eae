import { useQuery } from "@tanstack/react-query";
import {
  Archive,
  ArrowUpFromLine,
  ChevronDown,
  GitCommitHorizontal,
  GitMerge,
  GitPullRequest,
  ListOrdered,
} from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { describeOutcome, type LandingPreview, type Outcome } from "#shared/landing.ts";
import type { CheckResult } from "#shared/races.ts";
import type { ThreadSummary } from "#shared/threads.ts";
import { api, orpc, perform, queryClient } from "../api/client.ts";
import { plural } from "../format.ts";
import { useOverview } from "../state/overview.ts";
import { Button } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { closeDialog, showDialog } from "../ui/dialogs.tsx";
import { ErrorNote, Loading } from "../ui/Feedback.tsx";
import { FileLine } from "../ui/FileLine.tsx";
import { Menu, MenuItem, MenuSeparator } from "../ui/Menu.tsx";
import { NameList } from "../ui/NameList.tsx";
import { type Action, useActions } from "./actions.ts";
import { BaseNote, BasePicker } from "./BaseNotes.tsx";
import { CheckCard } from "./CheckCard.tsx";
import { editMessage, StrategyPicker, useStrategy } from "./choices.tsx";
import { LastLanding } from "./LastLanding.tsx";
import { LandSeveralDialog } from "./LandSeveralDialog.tsx";
import { MessageField, useMessage } from "./MessageField.tsx";
import { FooterStart, Result } from "./Progress.tsx";
import { PullRequestCard, usePullRequest } from "./PullRequestCard.tsx";

export function LandDialog({ threadId }: { threadId: string }): ReactNode {
  const thread = useOverview(({ threads }) => threads.get(threadId));
  return thread && <Landing thread={thread} />;
}

function describeWork({ inPlace }: ThreadSummary, { commits, hasUncommitted, files, base }: LandingPreview): string {
  if (files.length === 0) return base ? `${base} has all of this thread's work.` : "This thread has changed nothing.";
  if (inPlace) return "Commits the files that this thread changed in your checkout, and no others.";
  const parts = [commits > 0 && plural(commits, "commit"), hasUncommitted && "the uncommitted work"].filter(Boolean);
  return `Lands ${parts.join(" and ") || "the thread's changes"}. You can carry on in the thread afterwards.`;
}

function Landing({ thread }: { thread: ThreadSummary }): ReactNode {
  const input = { thread: thread.id };
  const { data: preview, error, refetch } = useQuery(orpc.landing.preview.queryOptions({ input, gcTime: 0 }));
  const actions = useActions();
  const isBusy = !!actions.doing;
  // `preview.check.result` is null if the tree has changed since, as when the failing check itself edits a file.
  const [checkFailure, setCheckFailure] = useState<CheckResult | null>(null);
  // The user may leave to stash or fix a file, and come back.
  useEffect(() => {
    const look = (): void => void (isBusy || refetch().then(() => setCheckFailure(null)));
    window.addEventListener("focus", look);
    return () => window.removeEventListener("focus", look);
  }, [isBusy, refetch]);
  const strategy = useStrategy(thread.projectId);
  const hasWork = !!preview?.files.length;
  const message = useMessage(thread, hasWork);
  const pullRequest = usePullRequest(thread.id, typeof preview?.unpushed === "number");
  const isProposed = pullRequest?.state === "open" || pullRequest?.state === "draft";
  const hasMessage = message.text.trim() !== "";
  const canLandUnchecked = hasWork && hasMessage && !isBlocked(preview) && !isBusy;
  const canLand = canLandUnchecked && preview.check?.trusted !== false;
  const committing = { ...input, message: message.text };

  // A message that has been used serves until the dialog closes. The next commit gets a new one.
  const [isUsed, setUsed] = useState(false);
  useEffect(() => () => void (isUsed && editMessage(thread.id, undefined)), [isUsed, thread.id]);
  const action = (doing: string, run: Action["run"]) => (): void =>
    actions.start({ doing, run: (options) => run(options).then((done) => (setUsed(true), done)) });
  const told = (outcome: Outcome): string => {
    if (outcome.kind === "conflict") throw new Error(describeOutcome(outcome));
    return describeOutcome(outcome);
  };
  async function runLanding(check: boolean, options: { signal: AbortSignal }): Promise<string | void> {
    setCheckFailure(null);
    const outcome = await api.landing.land({ ...committing, strategy, check }, options);
    if (outcome.kind === "check-failed") {
      if (outcome.check.status !== "failed") return "Not landed, because the check was stopped.";
      return setCheckFailure(outcome.check);
    }
    const text = told(outcome);
    setUsed(true);
    // `LastLanding` reports a landing, with its undo.
    return outcome.kind === "landed" ? undefined : text;
  }
  const land = (check: boolean): void =>
    actions.start({ doing: "Landing", run: (options) => runLanding(check, options) });
  const commit = action("Committing", (options) => api.landing.commit(committing, options).then(told));
  const push = (force: boolean): (() => void) =>
    action("Pushing", async (options) => {
      const { branch, remote } = await api.landing.push({ ...committing, force }, options);
      void queryClient.invalidateQueries({ queryKey: orpc.landing.pullRequest.key() });
      return `Pushed ${branch} to ${remote}.`;
    });
  const propose = (draft: boolean): (() => void) =>
    action("Opening a pull request", async (options) => {
      const opened = await api.landing.openPullRequest({ ...committing, draft }, options);
      queryClient.setQueryData(orpc.landing.pullRequest.queryKey({ input }), opened);
    });

  const canPropose = hasWork && hasMessage && !!preview?.remote && !thread.inPlace && !isProposed;
  const more = preview && (
    <Menu
      trigger={
        <Button variant="ghost" className="-ml-3">
          More <ChevronDown />
        </Button>
      }
    >
      {preview.check && (
        <MenuItem icon={GitMerge} disabled={!canLandUnchecked} onClick={() => land(false)}>
          Land without the check
        </MenuItem>
      )}
      <MenuItem icon={GitCommitHorizontal} disabled={!preview.hasUncommitted || !hasMessage} onClick={commit}>
        Commit only
      </MenuItem>
      <MenuItem icon={ArrowUpFromLine} disabled={!preview.remote || !hasMessage} onClick={push(false)}>
        {preview.hasUncommitted ? "Commit and push" : "Push"}
      </MenuItem>
      <MenuItem icon={GitPullRequest} disabled={!canPropose} onClick={propose(false)}>
        Open a pull request
      </MenuItem>
      <MenuItem icon={GitPullRequest} disabled={!canPropose} onClick={propose(true)}>
        Open a draft pull request
      </MenuItem>
      <MenuSeparator />
      <MenuItem icon={ListOrdered} onClick={() => showDialog(<LandSeveralDialog first={thread} />)}>
        Land several threads
      </MenuItem>
    </Menu>
  );
  const isOutrun = actions.last === "Pushing" && !thread.inPlace && actions.error?.message.includes("non-fast-forward");
  const forcePush = isOutrun && (
    <Button size="sm" onClick={push(true)}>
      Replace the thread's earlier commits
    </Button>
  );
  const archive = actions.last === "Landing" && !actions.error && !hasWork && (
    <Button size="sm" icon={Archive} onClick={() => (closeDialog(), perform(() => api.threads.archive(input)))}>
      Archive thread
    </Button>
  );

  return (
    <Dialog
      title={preview?.base ? `Land on ${preview.base}` : "Land"}
      description={preview && describeWork(thread, preview)}
      onClose={() => isBusy || closeDialog()}
      onSubmit={() => canLand && land(true)}
      footer={
        <>
          <FooterStart actions={actions} isChecking={thread.checking} isIncomplete={!!checkFailure}>
            {more}
            {!thread.inPlace && <BasePicker thread={thread} actions={actions} />}
          </FooterStart>
          {(hasWork || !preview) && (
            <Button type="submit" variant="primary" disabled={!canLand}>
              Land
            </Button>
          )}
        </>
      }
    >
      {(!preview || hasWork || actions.last || pullRequest || hasNotes(preview)) && (
        <>
          <ErrorNote error={error} />
          <Result actions={actions} next={forcePush} />
          {preview?.lastLanding && (
            <LastLanding threadId={thread.id} landing={preview.lastLanding} actions={actions}>
              {archive}
            </LastLanding>
          )}
          {!preview && !error && <Loading label="Comparing with the base" />}
          {preview && <BaseNote thread={thread} actions={actions} preview={preview} />}
          {hasWork && preview.check && (
            <CheckCard
              thread={thread}
              check={{ ...preview.check, result: preview.check.result ?? checkFailure }}
              actions={actions}
              onOverride={canLandUnchecked ? () => land(false) : undefined}
              onTrusted={() => showDialog(<LandDialog threadId={thread.id} />)}
            />
          )}
          {pullRequest && <PullRequestCard pullRequest={pullRequest} />}
          {preview && hasWork && (
            <>
              <NameList
                title={plural(preview.files.length, "file")}
                entries={preview.files}
                render={(file) => <FileLine file={file} />}
              />
              <NameList title="Left by the set-up or check script, so not landed" entries={preview.excludedPaths} />
              <MessageField threadId={thread.id} message={message} />
              {!thread.inPlace &&
                (preview.squashOnly ? (
                  <p className="text-sm text-faint">The thread's commits cannot be kept, so it lands as one commit.</p>
                ) : (
                  <StrategyPicker projectId={thread.projectId} />
                ))}
            </>
          )}
        </>
      )}
    </Dialog>
  );
}

function hasNotes({ problem, behind, lastLanding }: LandingPreview): boolean {
  return problem !== null || behind > 0 || lastLanding !== null;
}

function isBlocked(preview: LandingPreview | undefined): boolean {
  return !!preview && (preview.problem !== null || preview.conflicts.length + preview.inTheWay.length > 0);
}
