import { useMutation } from "@tanstack/react-query";
import { ArrowUp, ImagePlus } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { imageTypes } from "#shared/limits.ts";
import { chosenModel, requireVision } from "#shared/agents.ts";
import type { Prompt } from "#shared/timeline.ts";
import { changeDraft, useDraft } from "../state/drafts.ts";
import { IconButton } from "../ui/Button.tsx";
import { ErrorNote } from "../ui/Feedback.tsx";
import { Attachments, storeImages } from "./images.tsx";
import { MessageBox } from "./MessageBox.tsx";
import { OptionPickers, type OptionPickersProps } from "./OptionPickers.tsx";
import type { SuggestionSource } from "./Suggestions.tsx";

interface ComposerProps extends OptionPickersProps, Omit<SuggestionSource, "agent"> {
  draftKey: string;
  placeholder: string;
  roomy?: boolean;
  /** The draft is cleared only once this has succeeded. */
  onSend(prompt: Prompt): Promise<unknown>;
  /** Controls beside the send button. */
  children?: ReactNode;
  /** While there is nothing to send, it also takes the send button's place. */
  stopButton?: ReactNode;
}

export function Composer(props: ComposerProps): ReactNode {
  const { draftKey, placeholder, roomy, agent, options, onOptions, onSend, children, stopButton } = props;
  const draft = useDraft(draftKey);
  const picker = useRef<HTMLInputElement>(null);
  const model = chosenModel(agent, options);
  const empty = draft.text.trim() === "" && draft.images.length === 0;

  const sending = useMutation({
    meta: { inline: true },
    async mutationFn(prompt: Prompt) {
      if (prompt.images.length > 0) requireVision(model);
      await onSend(prompt);
      // Whatever was typed or attached meanwhile stays.
      changeDraft(draftKey, ({ text, images }) => ({
        text: text.startsWith(prompt.text) ? text.slice(prompt.text.length) : text,
        images: images.filter((image) => !prompt.images.includes(image)),
      }));
    },
  });
  const attaching = useMutation({
    async mutationFn(files: File[]) {
      requireVision(model);
      const added = await storeImages(files, draft.images.length);
      changeDraft(draftKey, ({ images }) => ({
        images: [...new Map([...images, ...added].map((image) => [image.id, image])).values()],
      }));
    },
  });

  function send(): void {
    if (!empty && !sending.isPending && !attaching.isPending) sending.mutate(draft);
  }

  function attach(event: { preventDefault(): void }, files: FileList | null): void {
    if (!files?.length) return;
    event.preventDefault();
    attaching.mutate([...files]);
  }

  return (
    <>
      <ErrorNote error={sending.error} />
      <div
        className="@container relative flex shrink-0 flex-col rounded-xl border border-line-strong bg-raised shadow-card has-[textarea:focus]:border-accent/55"
        // Office programs put a picture of the copied text beside the text itself.
        onPaste={(event) => event.clipboardData.types.includes("text/rtf") || attach(event, event.clipboardData.files)}
        onDragOver={(event) => event.dataTransfer.types.includes("Files") && event.preventDefault()}
        onDrop={(event) => attach(event, event.dataTransfer.files)}
      >
        <div className="px-3.5 pt-3 empty:hidden">
          <Attachments images={draft.images} onChange={(images) => changeDraft(draftKey, () => ({ images }))} />
        </div>
        <MessageBox
          text={draft.text}
          placeholder={placeholder}
          roomy={roomy}
          source={props}
          onChange={(text) => changeDraft(draftKey, () => ({ text }))}
          onSubmit={send}
        />
        <div className="flex items-center gap-0.5 p-2 pt-1">
          <OptionPickers agent={agent} options={options} onOptions={onOptions} />
          <div className="flex-1" />
          {children}
          {model?.images && (
            <IconButton
              label="Attach images"
              icon={ImagePlus}
              busy={attaching.isPending}
              onClick={() => picker.current?.click()}
            />
          )}
          <input
            ref={picker}
            hidden
            multiple
            type="file"
            accept={imageTypes.join()}
            onChange={(event) => {
              attach(event, event.target.files);
              event.target.value = "";
            }}
          />
          {stopButton}
          {!(empty && stopButton) && (
            <IconButton
              label="Send"
              variant="primary"
              icon={ArrowUp}
              className="ml-1"
              disabled={empty}
              busy={sending.isPending}
              onClick={send}
            />
          )}
        </div>
      </div>
    </>
  );
}
