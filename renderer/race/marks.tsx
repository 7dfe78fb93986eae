import { Flag, GitMergeConflict } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import type { ThreadSummary } from "#shared/threads.ts";
import { api } from "../api/client.ts";
import { openRace, openThread } from "../state/navigation.ts";
import { useOverview } from "../state/overview.ts";
import { Button, IconButton } from "../ui/Button.tsx";
import { NameList } from "../ui/NameList.tsx";
import { Popover } from "../ui/Popover.tsx";

// What a thread's header says about other threads.

export function RaceMark({ thread }: { thread: ThreadSummary }): ReactNode {
  return thread.race && <IconButton label="Compare the race" icon={Flag} onClick={() => openRace(thread)} />;
}

function ConflictingFiles({ other, files }: { other: string; files: string[] }): ReactNode {
  const thread = useOverview(({ threads }) => threads.get(other));
  return (
    <>
      <NameList title={thread ? `With “${thread.title}”` : `With the branch ${other}`} entries={files} />
      {thread && (
        <Button size="sm" className="self-start" onClick={() => openThread(thread)}>
          Open that thread
        </Button>
      )}
    </>
  );
}

export function ConflictMark({ thread: { projectId, conflicts } }: { thread: ThreadSummary }): ReactNode {
  useEffect(() => {
    // The base may have moved while the user was elsewhere. The result arrives with the threads.
    const look = (): void => void api.races.conflicts({ project: projectId }).catch(() => {});
    window.addEventListener("focus", look);
    return () => window.removeEventListener("focus", look);
  }, [projectId]);
  if (!conflicts?.length) return null;
  const trigger = <IconButton label="Conflicts" icon={GitMergeConflict} className="text-warning!" />;
  return (
    <Popover title="This work would conflict" trigger={trigger}>
      {conflicts.map((conflict) => (
        <ConflictingFiles key={conflict.with} other={conflict.with} files={conflict.files} />
      ))}
    </Popover>
  );
}
