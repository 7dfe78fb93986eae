import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { type RestorePreview, type RestoreScope, uncoveredReasons } from "#shared/changes.ts";
import { api, orpc } from "../api/client.ts";
import { plural } from "../format.ts";
import { useOverview } from "../state/overview.ts";
import { ActionDialog } from "../ui/ActionDialog.tsx";
import { Callout, ErrorNote, Loading } from "../ui/Feedback.tsx";
import { FileLine } from "../ui/FileLine.tsx";
import { NameList } from "../ui/NameList.tsx";
import { Segmented } from "../ui/Segmented.tsx";

const scopes: { value: RestoreScope; label: string }[] = [
  { value: "both", label: "Files and conversation" },
  { value: "files", label: "Files only" },
  { value: "conversation", label: "Conversation only" },
];

interface PreviewProps {
  preview: RestorePreview;
  scope: RestoreScope;
  baseName: string;
}

function Preview({ preview, scope, baseName }: PreviewProps): ReactNode {
  const { files, turnsSetAside } = preview;
  const usersOwn = files.filter((file) => file.changedByUser);
  return (
    <>
      <p className="text-muted">
        {files.length === 0 && "No file changes. "}
        {scope === "files" || turnsSetAside === 0
          ? "The conversation stays as it is."
          : `${plural(turnsSetAside, "turn")} will be set aside, and the agent will no longer know of ${turnsSetAside === 1 ? "it" : "them"}.`}
        {preview.rebuildsMemory && " The agent cannot go back to this point, so it gets a digest of the conversation."}
      </p>
      <NameList
        title={`${plural(files.length, "file")} will change`}
        entries={[...usersOwn, ...files.filter((file) => !file.changedByUser)]}
        render={(file) => (
          <FileLine file={file}>
            {file.changedByUser && (
              <span className="shrink-0 rounded bg-warning/12 px-1.5 text-xs font-medium text-warning">
                Changed by you
              </span>
            )}
            {file.fromBase && (
              <span className="shrink-0 rounded bg-active px-1.5 text-xs font-medium text-muted">From {baseName}</span>
            )}
          </FileLine>
        )}
      />
      {usersOwn.length > 0 && (
        <Callout tone="warning">
          You changed {plural(usersOwn.length, "file")} yourself. Undo brings those changes back too.
        </Callout>
      )}
      {files.some((file) => file.fromBase) && (
        <Callout>
          The thread goes back to before it took in changes from {baseName}. They stay on {baseName}, and landing keeps
          them.
        </Callout>
      )}
      <NameList
        title="Left alone"
        entries={preview.leftAlone.map(({ path, reason }) => `${path}: ${uncoveredReasons[reason]}`)}
      />
      <NameList title="Kept, because another thread changed them" entries={preview.keptForOthers} />
    </>
  );
}

/** Turn 0 is before the first. */
export function RestoreDialog({ threadId, turn }: { threadId: string; turn: number }): ReactNode {
  const [scope, setScope] = useState<RestoreScope>("both");
  const baseName = useOverview(({ threads }) => threads.get(threadId)?.baseBranch ?? "the base branch");
  const input = { thread: threadId, turn, scope };
  const {
    data: preview,
    error,
    isPlaceholderData,
  } = useQuery(orpc.checkpoints.previewRestore.queryOptions({ input, gcTime: 0, placeholderData: keepPreviousData }));
  return (
    <ActionDialog
      title={turn === 0 ? "Restore to before the first turn" : `Restore to turn ${turn}`}
      description="Skein saves the present state first, so you can undo this."
      confirm="Restore"
      disabled={!preview || isPlaceholderData}
      action={() => api.checkpoints.restore(input)}
    >
      <Segmented label="What to restore" value={scope} options={scopes} onChange={setScope} />
      <ErrorNote error={error} />
      {preview ? (
        <Preview preview={preview} scope={scope} baseName={baseName} />
      ) : (
        !error && <Loading label="Comparing files" />
      )}
    </ActionDialog>
  );
}
