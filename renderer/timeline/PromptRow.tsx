import { Bot, History, Pencil } from "lucide-react";
import type { ReactNode } from "react";
import type { Prompt, Turn } from "#shared/timeline.ts";
import { RerunDialog } from "../checkpoints/RerunDialog.tsx";
import { RestoreDialog } from "../checkpoints/RestoreDialog.tsx";
import { Thumbnail } from "../composer/images.tsx";
import { useIsIdle } from "../state/overview.ts";
import { IconButton } from "../ui/Button.tsx";
import { CopyButton } from "../ui/CopyButton.tsx";
import { showDialog } from "../ui/dialogs.tsx";
import { Line } from "./Line.tsx";

/** A prompt shows as it was typed, but for the font of its fenced code. */
function withCodeFont(text: string): ReactNode {
  return text.split(/(^```[^]*?^```+$)/m).map((piece, index) =>
    index % 2 === 0 ? (
      piece
    ) : (
      <code key={index} className="text-[12px] text-muted">
        {piece}
      </code>
    ),
  );
}

export function Bubble({ prompt }: { prompt: Prompt }): ReactNode {
  return (
    <div className="flex max-w-[85%] min-w-0 flex-col gap-2 rounded-2xl rounded-br-md bg-accent/9 px-3.5 py-2">
      {prompt.images.length > 0 && (
        <div className="flex flex-wrap gap-1.5 pt-1">
          {prompt.images.map((image) => (
            <Thumbnail key={image.id} image={image} className="h-24 max-w-60" />
          ))}
        </div>
      )}
      {prompt.text && (
        <p className="max-h-80 overflow-y-auto text-md wrap-anywhere whitespace-pre-wrap">
          {withCodeFont(prompt.text)}
        </p>
      )}
    </div>
  );
}

type PromptRowProps = { threadId: string } & Pick<Turn, "number" | "origin" | "prompt" | "isUndelivered">;

export function PromptRow({ threadId, number, origin, prompt, isUndelivered }: PromptRowProps): ReactNode {
  const idle = useIsIdle(threadId);
  if (origin === "agent")
    return (
      <div className="pt-4">
        <Line icon={Bot}>{prompt.text}</Line>
      </div>
    );
  return (
    <div className="group flex items-end justify-end gap-1.5 pt-5 pb-2.5">
      <div className="flex pb-1 opacity-0 group-hover:opacity-100 focus-within:opacity-100">
        <IconButton
          size="sm"
          label={`Restore to before turn ${number}`}
          icon={History}
          disabled={!idle}
          onClick={() => showDialog(<RestoreDialog threadId={threadId} turn={number - 1} />)}
        />
        <IconButton
          size="sm"
          label="Edit prompt"
          icon={Pencil}
          disabled={!idle}
          onClick={() => showDialog(<RerunDialog threadId={threadId} turn={number} prompt={prompt} />)}
        />
        <CopyButton label="Copy prompt" text={prompt.text} />
      </div>
      {isUndelivered && <span className="shrink-0 pb-2 text-xs text-faint">Not sent</span>}
      <Bubble prompt={prompt} />
    </div>
  );
}
