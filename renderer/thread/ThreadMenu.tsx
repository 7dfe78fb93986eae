import { useQuery } from "@tanstack/react-query";
import { Archive, ArchiveRestore, Code, FileDown, FolderOpen, Pencil, Pin, PinOff, Trash } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ThreadSummary } from "#shared/threads.ts";
import { api, orpc, perform } from "../api/client.ts";
import { plural } from "../format.ts";
import { exportThread } from "../history/export.ts";
import { clearDraft } from "../state/drafts.ts";
import { openInEditor } from "../terminal/store.tsx";
import { ActionDialog } from "../ui/ActionDialog.tsx";
import { showDialog } from "../ui/dialogs.tsx";
import { ErrorNote, Loading } from "../ui/Feedback.tsx";
import { Input } from "../ui/Input.tsx";
import { MenuItem, MenuSeparator } from "../ui/Menu.tsx";
import { NameList } from "../ui/NameList.tsx";

export function RenameDialog({ thread }: { thread: ThreadSummary }): ReactNode {
  const [title, setTitle] = useState(thread.title);
  return (
    <ActionDialog
      title="Rename thread"
      confirm="Rename"
      disabled={!title.trim()}
      action={() => api.threads.update({ thread: thread.id, title })}
    >
      <Input
        aria-label="Title"
        maxLength={200}
        value={title}
        onChange={(event) => setTitle(event.target.value)}
        onFocus={(event) => event.target.select()}
      />
    </ActionDialog>
  );
}

export function DeleteDialog({ thread }: { thread: ThreadSummary }): ReactNode {
  const input = { thread: thread.id };
  const { data: lost, error, isPending } = useQuery(orpc.threads.previewDelete.queryOptions({ input, gcTime: 0 }));
  return (
    <ActionDialog
      danger
      title={`Delete “${thread.title}”?`}
      description="This cannot be undone. To keep a way back, archive the thread instead."
      confirm="Delete"
      disabled={isPending}
      action={() => api.threads.delete(input)}
      onDone={() => clearDraft(thread.id)}
    >
      {isPending && <Loading label="Looking for what would be lost" />}
      <ErrorNote error={error} />
      {lost && (
        <>
          <p>
            You lose the conversation of {plural(lost.turns, "turn")} and its checkpoints.
            {thread.inPlace && " The files in your checkout stay as they are."}
          </p>
          <NameList title={plural(lost.uncommittedFiles.length, "uncommitted file")} entries={lost.uncommittedFiles} />
          <NameList title={plural(lost.ignoredFiles.length, "ignored path")} entries={lost.ignoredFiles} />
          <NameList
            title={`${plural(lost.undoOnlyFiles.length, "file")} that only the undo history holds`}
            entries={lost.undoOnlyFiles}
          />
          <NameList
            title={`${plural(lost.unmergedCommits.length, "commit")} on no other branch`}
            entries={lost.unmergedCommits}
          />
        </>
      )}
    </ActionDialog>
  );
}

export function ThreadMenuItems({ thread }: { thread: ThreadSummary }): ReactNode {
  const input = { thread: thread.id };
  const { pinned } = thread;
  const archived = thread.status === "archived";
  return (
    <>
      <MenuItem icon={Pencil} onClick={() => showDialog(<RenameDialog thread={thread} />)}>
        Rename
      </MenuItem>
      <MenuItem
        icon={pinned ? PinOff : Pin}
        onClick={() => perform(() => api.threads.update({ ...input, pinned: !pinned }))}
      >
        {pinned ? "Unpin" : "Pin"}
      </MenuItem>
      <MenuItem icon={Code} disabled={archived} onClick={() => openInEditor(thread.id)}>
        Open in editor
      </MenuItem>
      <MenuItem icon={FolderOpen} disabled={archived} onClick={() => window.desktop.revealPath(thread.cwd)}>
        Show folder
      </MenuItem>
      <MenuItem icon={FileDown} onClick={() => perform(() => exportThread(thread))}>
        Export as Markdown
      </MenuItem>
      <MenuSeparator />
      {archived ? (
        <MenuItem icon={ArchiveRestore} onClick={() => perform(() => api.threads.unarchive(input))}>
          Unarchive
        </MenuItem>
      ) : (
        <MenuItem icon={Archive} onClick={() => perform(() => api.threads.archive(input))}>
          Archive
        </MenuItem>
      )}
      <MenuItem danger icon={Trash} onClick={() => showDialog(<DeleteDialog thread={thread} />)}>
        Delete
      </MenuItem>
    </>
  );
}
