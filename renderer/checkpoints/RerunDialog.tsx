import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { Prompt, Turn } from "#shared/timeline.ts";
import { api, orpc } from "../api/client.ts";
import { Attachments } from "../composer/images.tsx";
import { plural } from "../format.ts";
import { ActionDialog } from "../ui/ActionDialog.tsx";
import { showDialog } from "../ui/dialogs.tsx";
import { Callout, ErrorNote, Loading } from "../ui/Feedback.tsx";
import { FileLine } from "../ui/FileLine.tsx";
import { submitOnEnter, Textarea } from "../ui/Input.tsx";
import { NameList } from "../ui/NameList.tsx";

export function RerunDialog({ threadId, turn, prompt }: { threadId: string; turn: number; prompt: Prompt }): ReactNode {
  const [text, setText] = useState(prompt.text);
  const [images, setImages] = useState(prompt.images);
  const input = { thread: threadId, turn };
  // The user may edit files in another application while the dialog is open.
  const { data: preview, error } = useQuery(
    orpc.threads.previewRerun.queryOptions({ input, gcTime: 0, refetchOnWindowFocus: true }),
  );
  const discardEdits = !!preview?.conflicts.length;
  const isEdited = text !== prompt.text || images !== prompt.images;
  return (
    <ActionDialog
      title={`Run turn ${turn} again`}
      description="This turn and any later ones are set aside, and their file changes are taken back. You can undo that from the restore history."
      confirm={discardEdits ? "Discard my edits and run again" : "Run again"}
      danger={discardEdits}
      disabled={!preview || (text.trim() === "" && images.length === 0)}
      action={() => api.threads.rerun({ ...input, discardEdits, prompt: isEdited ? { text, images } : undefined })}
    >
      <Textarea
        aria-label="Prompt"
        className="min-h-16 shrink-0"
        value={text}
        onChange={(event) => setText(event.target.value)}
        // Discarding the user's edits takes the button that says so.
        onKeyDown={discardEdits ? undefined : submitOnEnter}
      />
      <Attachments images={images} onChange={setImages} />
      <ErrorNote error={error} />
      {!preview && !error && <Loading label="Comparing files" />}
      {preview && (
        <>
          {discardEdits && (
            <Callout tone="warning">
              Your edits to {plural(preview.conflicts.length, "file")} overlap the agent's changes, so they would be
              taken back too.
            </Callout>
          )}
          <NameList title="Your edits that would be discarded" entries={preview.conflicts} />
          <NameList
            title={`${plural(preview.files.length, "file")} will change`}
            entries={preview.files}
            render={(file) => <FileLine file={file} />}
          />
          <NameList title="Other changes that stay" entries={preview.keptEdits} />
        </>
      )}
    </ActionDialog>
  );
}

/** Runs `turn` again at once if it is the last one and no file would change. Otherwise opens the dialog. */
export async function retryTurn(threadId: string, { number, prompt }: Turn, isLastTurn: boolean): Promise<void> {
  const input = { thread: threadId, turn: number };
  if (isLastTurn) {
    const { files, conflicts } = await api.threads.previewRerun(input);
    if (files.length === 0 && conflicts.length === 0) return void (await api.threads.rerun(input));
  }
  showDialog(<RerunDialog threadId={threadId} turn={number} prompt={prompt} />);
}
