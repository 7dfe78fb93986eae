import { useMutation } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Bot, Pencil, Trash2 } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { type Comment, describeLines } from "#shared/review.ts";
import { api } from "../api/client.ts";
import { Button, IconButton } from "../ui/Button.tsx";
import { isSubmitKey, Textarea } from "../ui/Input.tsx";
import { change, closeEditor, editComment, keepComments, removeComments, writeComment } from "./state.ts";
import { useReview } from "./store.ts";

interface CardProps {
  threadId: string;
  comment: Comment;
}

function focusAtEnd(field: HTMLTextAreaElement | null): void {
  // The viewer gives it its place in a later step.
  requestAnimationFrame(() => {
    const { editing } = useReview.getState();
    // It is drawn anew whenever the user scrolls back to it.
    if (!field || !editing || editing.shown) return;
    useReview.setState({ editing: { ...editing, shown: true } });
    // A quick user has already put the caret somewhere.
    if (!field.matches(":focus")) field.setSelectionRange(field.value.length, field.value.length);
    field.focus({ preventScroll: true });
    field.parentElement?.scrollIntoView({ block: "nearest" });
  });
}

function Editor({ threadId, comment: { id, text: stored }, oldText }: CardProps & { oldText: string }): ReactNode {
  const [text, setText] = useState(stored);
  function write(next: string): void {
    setText(next);
    writeComment(threadId, id, next);
  }
  function close({ currentTarget }: { currentTarget: HTMLElement }): void {
    currentTarget.closest<HTMLElement>("[aria-keyshortcuts]")?.focus();
    closeEditor(threadId);
  }
  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    if (!isSubmitKey(event) && (event.key !== "Escape" || event.nativeEvent.isComposing)) return;
    event.preventDefault();
    event.stopPropagation();
    close(event);
  }
  return (
    <>
      <Textarea
        ref={focusAtEnd}
        aria-label="Comment"
        placeholder="What should change?"
        value={text}
        onChange={(event) => write(event.target.value)}
        onKeyDown={onKeyDown}
        className="min-h-14"
      />
      <div className="flex justify-end gap-1.5">
        <Button size="sm" onClick={(event) => (text !== oldText && write(oldText), close(event))}>
          Cancel
        </Button>
        <Button size="sm" variant="primary" disabled={!text.trim()} onClick={close}>
          Done
        </Button>
      </div>
    </>
  );
}

function Verdict({ threadId: thread, comment: { id } }: CardProps): ReactNode {
  const send = useMutation({ mutationFn: () => change(thread, () => api.review.sendComments({ thread, ids: [id] })) });
  return (
    <div className="flex justify-end gap-1.5">
      <Button size="sm" onClick={() => removeComments(thread, [id])}>
        Drop
      </Button>
      <Button size="sm" onClick={() => keepComments(thread, [id])}>
        Keep
      </Button>
      <Button size="sm" busy={send.isPending} onClick={() => send.mutate()}>
        Send now
      </Button>
    </div>
  );
}

/** `line` is where it hangs, or 0 if its lines are not in view. */
export function CommentCard({ threadId, comment, line }: CardProps & { line: number }): ReactNode {
  const { id, text, author, suggested, code, start, end } = comment;
  const editing = useReview((review) => (review.editing?.id === id ? review.editing : null));
  const place = describeLines(line ? { ...comment, start: start + line - end, end: line } : comment);
  return (
    <article
      aria-label={`Comment on ${place}`}
      className={clsx(
        "m-2 flex max-w-2xl flex-col gap-1.5 rounded-lg border bg-raised px-2.5 pt-1 pb-2 font-sans text-base text-ink shadow-card",
        suggested ? "border-dashed border-accent/60" : "border-line-strong",
      )}
    >
      <header className="-mr-1.5 -mb-1 flex h-6 items-center text-xs whitespace-nowrap text-faint">
        {author && <Bot className="mr-1.5 text-accent" />}
        <span className="mr-1.5 font-medium text-ink">{author ?? "You"}</span>
        <span className="min-w-0 flex-1 truncate">{place}</span>
        {!editing && <IconButton size="sm" label="Edit comment" icon={Pencil} onClick={() => editComment(comment)} />}
        {!editing && !suggested && (
          <IconButton size="sm" label="Remove comment" icon={Trash2} onClick={() => removeComments(threadId, [id])} />
        )}
      </header>
      {line === 0 && code && (
        <pre className="max-h-28 overflow-auto rounded-md bg-panel px-2 py-1 text-xs text-muted">{code}</pre>
      )}
      {editing ? (
        <Editor threadId={threadId} comment={comment} oldText={editing.oldText} />
      ) : (
        <p className="wrap-anywhere whitespace-pre-wrap">{text || <i className="text-faint">Empty</i>}</p>
      )}
      {suggested && !editing && <Verdict threadId={threadId} comment={comment} />}
    </article>
  );
}
