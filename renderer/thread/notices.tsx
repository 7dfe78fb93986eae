import { useMutation } from "@tanstack/react-query";
import { Archive } from "lucide-react";
import type { ReactNode } from "react";
import type { ThreadSummary } from "#shared/threads.ts";
import { api, orpc, perform } from "../api/client.ts";
import { formatMoment } from "../format.ts";
import { withPickedFolder } from "../projects/add.tsx";
import { useIsIdle } from "../state/overview.ts";
import { useThreadView } from "../state/threads.ts";
import { Button } from "../ui/Button.tsx";
import { Callout } from "../ui/Feedback.tsx";

export function SilenceNotice({ threadId: thread }: { threadId: string }): ReactNode {
  const since = useThreadView(thread, ({ state }) => state.silentSince);
  if (!since) return null;
  const action = (
    <>
      <Button size="sm" onClick={() => perform(() => api.threads.stop({ thread }))}>
        Stop the turn
      </Button>
      <Button size="sm" onClick={() => perform(() => api.threads.keepWaiting({ thread }))}>
        Keep waiting
      </Button>
    </>
  );
  return (
    <Callout tone="warning" action={action}>
      The agent has been silent since {formatMoment(since)}.
    </Callout>
  );
}

export function MissingNotice({ thread }: { thread: ThreadSummary }): ReactNode {
  const missing = useThreadView(thread.id, ({ state }) => state.missing);
  const rebuild = useMutation(orpc.threads.rebuild.mutationOptions());
  if (!missing) return null;
  if (missing === "repository") {
    const locate = (): void => withPickedFolder((path) => api.projects.relocate({ project: thread.projectId, path }));
    return (
      <Callout
        tone="warning"
        action={
          <Button size="sm" onClick={locate}>
            Locate repository
          </Button>
        }
      >
        The project has no git repository in its folder. If you moved it, show Skein where it is now.
      </Callout>
    );
  }
  const action = (
    <>
      <Button size="sm" onClick={() => withPickedFolder((path) => api.threads.relocate({ thread: thread.id, path }))}>
        Locate worktree
      </Button>
      <Button
        size="sm"
        variant="primary"
        busy={rebuild.isPending}
        onClick={() => rebuild.mutate({ thread: thread.id })}
      >
        Rebuild
      </Button>
    </>
  );
  return (
    <Callout tone="warning" action={action}>
      This thread's worktree is gone. Rebuild it from the last checkpoint, or locate it if you moved it.
    </Callout>
  );
}

export function ArchivedNotice({ threadId }: { threadId: string }): ReactNode {
  const unarchive = useMutation(orpc.threads.unarchive.mutationOptions());
  const action = (
    <Button
      size="sm"
      variant="primary"
      busy={unarchive.isPending}
      onClick={() => unarchive.mutate({ thread: threadId })}
    >
      Unarchive
    </Button>
  );
  return (
    <Callout icon={Archive} action={action}>
      This thread is archived. Unarchive it to get its files back and carry on.
    </Callout>
  );
}

export function SetupFailureNotice({ threadId }: { threadId: string }): ReactNode {
  const failure = useThreadView(threadId, ({ state }) => state.setupFailure);
  const setup = useMutation(orpc.threads.setup.mutationOptions());
  const isIdle = useIsIdle(threadId);
  if (!failure) return null;
  const action = (
    <Button size="sm" disabled={!isIdle} busy={setup.isPending} onClick={() => setup.mutate({ thread: threadId })}>
      Run set-up again
    </Button>
  );
  return (
    <Callout tone="warning" action={action}>
      The set-up script failed{failure.exitCode ? ` with exit code ${failure.exitCode}` : ""}.
      {failure.output.trim() && (
        <p className="max-h-20 overflow-y-auto font-mono text-xs text-muted">
          {failure.output.trimEnd().split("\n").slice(-4).join("\n")}
        </p>
      )}
    </Callout>
  );
}
