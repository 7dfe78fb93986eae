import type { ReactNode } from "react";
import type { ThreadSummary } from "#shared/threads.ts";
import { LastRestore } from "../checkpoints/history.tsx";
import { ThreadComposer } from "../composer/ThreadComposer.tsx";
import { FindBar } from "../history/FindBar.tsx";
import { OpenRequest } from "../requests/OpenRequest.tsx";
import { useWatchedThread } from "../state/threads.ts";
import { useMarkAsRead } from "../state/unread.ts";
import { Timeline } from "../timeline/Timeline.tsx";
import { Failure } from "../ui/Boundary.tsx";
import { Activity } from "./Activity.tsx";
import { ArchivedNotice, MissingNotice, SetupFailureNotice, SilenceNotice } from "./notices.tsx";
import { ThreadHeader } from "./ThreadHeader.tsx";

/** Give it a new key for another thread. */
export function ThreadPane({ thread }: { thread: ThreadSummary }): ReactNode {
  const { id, cwd } = thread;
  const error = useWatchedThread(id);
  useMarkAsRead(thread);
  return (
    <>
      <ThreadHeader thread={thread} />
      <FindBar threadId={id} />
      {error ? <Failure title="The thread could not be opened" error={error} /> : <Timeline threadId={id} root={cwd} />}
      <div className="column flex max-h-[74%] w-[calc(100%-1.25rem)] flex-col gap-2 pt-2.5 pb-4">
        <MissingNotice thread={thread} />
        {thread.status === "archived" ? (
          <ArchivedNotice threadId={id} />
        ) : (
          <>
            <LastRestore threadId={id} />
            <SetupFailureNotice threadId={id} />
            <SilenceNotice threadId={id} />
            <Activity thread={thread} />
            <OpenRequest threadId={id} root={cwd} />
            <ThreadComposer thread={thread} />
          </>
        )}
      </div>
    </>
  );
}
