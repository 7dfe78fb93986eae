import { useQuery } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import { type ReactNode, useId } from "react";
import type { ThreadSummary } from "#shared/threads.ts";
import { api } from "../api/client.ts";
import { IconButton } from "../ui/Button.tsx";
import { isSubmitKey, Textarea } from "../ui/Input.tsx";
import { editMessage, useEditedMessage } from "./choices.tsx";

export interface Message {
  text: string;
  isWriting: boolean;
  rewrite(): void;
}

/** What the user typed, or else the agent's suggestion. Until that comes, the title stands in. */
export function useMessage({ id, title, updatedAt }: ThreadSummary, isNeeded: boolean): Message {
  const edited = useEditedMessage(id);
  const suggestion = useQuery({
    queryKey: ["commit-message", id, updatedAt],
    queryFn: () => api.landing.suggestMessage({ thread: id }),
    enabled: isNeeded && edited === undefined,
    staleTime: Infinity,
  });
  return {
    text: edited ?? suggestion.data ?? title,
    isWriting: suggestion.isFetching && edited === undefined,
    rewrite() {
      editMessage(id, undefined);
      void suggestion.refetch();
    },
  };
}

export function MessageField({ threadId, message }: { threadId: string; message: Message }): ReactNode {
  const id = useId();
  return (
    <div className="shrink-0">
      <div className="mb-1 flex items-center gap-1 text-sm">
        <label htmlFor={id} className="flex-1 font-medium text-muted">
          Commit message
        </label>
        {message.isWriting && <span className="text-faint">The agent is writing one</span>}
        <IconButton
          size="sm"
          label="Write a new message"
          icon={RefreshCw}
          busy={message.isWriting}
          onClick={message.rewrite}
        />
      </div>
      <Textarea
        id={id}
        value={message.text}
        className="block max-h-44! min-h-18"
        onChange={(event) => editMessage(threadId, event.target.value)}
        onKeyDown={(event) => {
          if (isSubmitKey(event) && (event.metaKey || event.ctrlKey)) event.currentTarget.form?.requestSubmit();
        }}
      />
    </div>
  );
}
