import { ArrowDown, ArrowUp, ListEnd, Pause, Pencil, SendHorizontal, X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { QueuedMessage } from "#shared/threads.ts";
import { api, perform } from "../api/client.ts";
import { plural } from "../format.ts";
import { useIsIdle } from "../state/overview.ts";
import { useThreadView } from "../state/threads.ts";
import { ActionDialog } from "../ui/ActionDialog.tsx";
import { Button, IconButton } from "../ui/Button.tsx";
import { showDialog } from "../ui/dialogs.tsx";
import { submitOnEnter, Textarea } from "../ui/Input.tsx";

const deliveryLabels = { editing: "Held while it is edited", steering: "Waiting for the model" };

/** The engine holds the message for as long as this is open. */
function EditDialog({ thread, message }: { thread: string; message: QueuedMessage }): ReactNode {
  const [text, setText] = useState(message.prompt.text);
  useEffect(() => {
    const controller = new AbortController();
    // It fails if the message has just been sent. Save then reports that, and the text stays.
    api.threads.queue.hold({ thread, id: message.id }, { signal: controller.signal }).catch(() => {});
    return () => controller.abort();
  }, [thread, message.id]);
  return (
    <ActionDialog
      title="Edit the queued message"
      confirm="Save"
      disabled={text.trim() === "" && message.prompt.images.length === 0}
      action={() => api.threads.queue.edit({ thread, id: message.id, text })}
    >
      <Textarea
        aria-label="Queued message"
        className="min-h-24 shrink-0"
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={submitOnEnter}
      />
    </ActionDialog>
  );
}

export function Queue({ threadId: thread }: { threadId: string }): ReactNode {
  const queue = useThreadView(thread, ({ state }) => state.queue);
  const isAwaitingConsent = useThreadView(thread, ({ state }) => state.isAwaitingPaidUsageConsent);
  const paused = useIsIdle(thread) && queue?.[0]?.delivery === "queued";
  if (!queue?.length) return null;
  return (
    <div>
      {paused && (
        <div className="flex h-8 items-center gap-2 pr-1.5 pl-3 text-muted">
          <Pause className="text-faint" />
          <span className="flex-1">
            {isAwaitingConsent ? "The queue is paused: further turns are billed as extra usage" : "The queue is paused"}
          </span>
          <Button size="sm" onClick={() => perform(() => api.threads.queue.resume({ thread }))}>
            Resume queue
          </Button>
        </div>
      )}
      <ul aria-label="Queue" className="py-0.5">
        {queue.map((message, index) => {
          const { id, prompt, delivery } = message;
          const isSteering = delivery === "steering";
          const move = (toIndex: number): void => perform(() => api.threads.queue.move({ thread, id, toIndex }));
          return (
            <li key={id} className="flex h-7 items-center pr-1.5 pl-3">
              <ListEnd role="img" aria-label="Queued" className="text-faint" />
              <span className="mx-2 min-w-0 flex-1 truncate">
                {prompt.text}{" "}
                {prompt.images.length > 0 && (
                  <span className="text-faint">{plural(prompt.images.length, "image")}</span>
                )}
              </span>
              {delivery !== "queued" && (
                <span className="mr-2 shrink-0 text-xs text-faint">{deliveryLabels[delivery]}</span>
              )}
              {queue.length > 1 && (
                <>
                  <IconButton
                    size="sm"
                    label="Move up"
                    icon={ArrowUp}
                    disabled={index === 0}
                    onClick={() => move(index - 1)}
                  />
                  <IconButton
                    size="sm"
                    label="Move down"
                    icon={ArrowDown}
                    disabled={index === queue.length - 1}
                    onClick={() => move(index + 1)}
                  />
                </>
              )}
              <IconButton
                size="sm"
                label="Edit"
                icon={Pencil}
                disabled={isSteering}
                onClick={() => showDialog(<EditDialog thread={thread} message={message} />)}
              />
              <IconButton
                size="sm"
                label="Send now"
                icon={SendHorizontal}
                disabled={delivery !== "queued"}
                onClick={() => perform(() => api.threads.queue.sendNow({ thread, id }))}
              />
              <IconButton
                size="sm"
                label="Remove"
                icon={X}
                disabled={isSteering}
                onClick={() => perform(() => api.threads.queue.remove({ thread, id }))}
              />
            </li>
          );
        })}
      </ul>
    </div>
  );
}
