import { useMutation } from "@tanstack/react-query";
import { Bot, CheckCheck, MessageSquare, Send, Trash2, X } from "lucide-react";
import type { ReactNode } from "react";
import { type AgentReview, type Comment, describeLines, type ReviewDiff } from "#shared/review.ts";
import type { ThreadSummary } from "#shared/threads.ts";
import { api, perform, queryClient, orpc } from "../api/client.ts";
import { useAgents } from "../api/queries.ts";
import { plural } from "../format.ts";
import { Button, IconButton } from "../ui/Button.tsx";
import { Callout, Spinner } from "../ui/Feedback.tsx";
import { Menu, MenuItem } from "../ui/Menu.tsx";
import { Popover } from "../ui/Popover.tsx";
import { change, closeEditor, keepComments, removeComments, spanOf, useReviewState } from "./state.ts";
import { openReview, reveal, useReview } from "./store.ts";

interface FooterProps {
  thread: ThreadSummary;
  diff?: ReviewDiff;
}

const idsOf = (comments: Comment[]): number[] => comments.map(({ id }) => id);

function AgentOutcome({ thread, review, open }: { thread: string; review: AgentReview; open: Comment[] }): ReactNode {
  const { agent, status, text } = review;
  const dismiss = (): void => perform(() => change(thread, () => api.review.dismissAgent({ thread })));
  if (status === "running") {
    return (
      <output className="flex items-center gap-2 pl-1.5 text-muted">
        <Spinner />
        <span className="min-w-0 flex-1 truncate">{agent} is reading the changes</span>
        <Button size="sm" onClick={dismiss}>
          Cancel review
        </Button>
      </output>
    );
  }
  const actions = (
    <>
      {open.length > 0 && (
        <>
          <Button size="sm" onClick={() => removeComments(thread, idsOf(open))}>
            Drop all
          </Button>
          <Button size="sm" onClick={() => keepComments(thread, idsOf(open))}>
            Keep all
          </Button>
        </>
      )}
      <IconButton size="sm" label="Dismiss" icon={X} onClick={dismiss} />
    </>
  );
  const count = open.length > 0 ? ` has ${plural(open.length, "finding")}` : " has finished";
  return (
    <Callout tone={status === "failed" ? "error" : "info"} icon={Bot} action={actions}>
      <div className="max-h-24 overflow-y-auto">
        <span className="font-medium">{agent + (status === "failed" ? " could not review this" : count)}.</span> {text}
      </div>
    </Callout>
  );
}

function CommentList({ thread: { id: threadId }, diff, comments }: FooterProps & { comments: Comment[] }): ReactNode {
  function show({ path, id }: Comment): void {
    if (diff?.files.some((file) => file.path === path)) reveal(threadId, path, id);
    else openReview(threadId, { path, comment: id });
  }
  const trigger = (
    <Button size="sm" variant="ghost" icon={MessageSquare} aria-label={plural(comments.length, "comment")}>
      {comments.length}
    </Button>
  );
  return (
    <Popover title="Comments" side="top" trigger={trigger}>
      <ul className="-mx-1.5">
        {comments.map((comment) => (
          <li key={comment.id} className="flex items-start rounded-md hover:bg-hover">
            <button type="button" className="min-w-0 flex-1 px-1.5 py-1 text-left" onClick={() => show(comment)}>
              <span className="block truncate text-xs text-faint">
                {comment.author && <span className="text-accent">{comment.author} · </span>}
                {comment.path}, {describeLines(comment)}
              </span>
              <span className="line-clamp-3 wrap-anywhere">{comment.text}</span>
            </button>
            {comment.suggested && (
              <Button size="sm" variant="ghost" onClick={() => keepComments(threadId, [comment.id])}>
                Keep
              </Button>
            )}
            <IconButton size="sm" label="Remove" icon={Trash2} onClick={() => removeComments(threadId, [comment.id])} />
          </li>
        ))}
      </ul>
    </Popover>
  );
}

function AskAgent({
  thread: { id: thread, agent: own },
  diff,
  disabled,
}: FooterProps & { disabled: boolean }): ReactNode {
  const ready = useAgents().data?.filter((agent) => agent.ready) ?? [];
  const others = ready.filter(({ id }) => id !== own);
  // With no other agent, the thread's own still reads the work afresh.
  const [first, ...rest] = others.length > 0 ? others : ready;
  const ask = (agent: string): void =>
    perform(() => change(thread, () => api.review.askAgent({ thread, span: spanOf(diff!), agent })));
  const look = { size: "sm", variant: "ghost", icon: Bot, disabled, className: "min-w-0 shrink!" } as const;
  if (!first) return null;
  if (rest.length === 0) {
    return (
      <Button {...look} onClick={() => ask(first.id)}>
        <span className="truncate">
          <span className="@max-md:sr-only">Review with</span> {first.name}
        </span>
      </Button>
    );
  }
  return (
    <Menu trigger={<Button {...look}>Review with…</Button>}>
      {others.map(({ id, name }) => (
        <MenuItem key={id} icon={Bot} onClick={() => ask(id)}>
          Review with {name}
        </MenuItem>
      ))}
    </Menu>
  );
}

export function ReviewFooter({ thread, diff }: FooterProps): ReactNode {
  const { id } = thread;
  const { comments: all, agentReview } = useReviewState(id);
  const comments = all.filter(({ text }) => text.trim());
  const ready = comments.filter(({ suggested }) => !suggested);
  const hasFiles = Boolean(diff?.files.length);
  const finish = useMutation({
    mutationFn: () =>
      change(id, async () => {
        closeEditor(id);
        if (diff) await api.review.finish({ thread: id, span: spanOf(diff) });
        if (ready.length > 0) await api.review.sendComments({ thread: id, ids: idsOf(ready) });
        useReview.setState({ maximized: false });
        void queryClient.invalidateQueries({ queryKey: orpc.review.diff.key({ input: { unreviewed: true } }) });
        openReview(id, { unreviewed: true });
      }),
  });
  if (!hasFiles && comments.length === 0 && !agentReview) return null;
  const isArchived = thread.status === "archived";
  const open = comments.filter(({ suggested }) => suggested);
  return (
    <footer className="flex shrink-0 flex-col gap-2 border-t p-2">
      {agentReview && <AgentOutcome thread={id} review={agentReview} open={open} />}
      <div className="flex items-center gap-1">
        <AskAgent thread={thread} diff={diff} disabled={!hasFiles || isArchived || agentReview?.status === "running"} />
        <span className="flex-1" />
        {comments.length > 0 && <CommentList thread={thread} diff={diff} comments={comments} />}
        <Button
          size="sm"
          variant={ready.length > 0 ? "primary" : "secondary"}
          icon={ready.length > 0 ? Send : CheckCheck}
          className="@max-xs:[&_svg]:hidden"
          disabled={ready.length > 0 ? isArchived : !hasFiles}
          busy={finish.isPending}
          onClick={() => finish.mutate()}
        >
          {ready.length > 0 ? `Send ${plural(ready.length, "comment")}` : "Mark reviewed"}
        </Button>
      </div>
    </footer>
  );
}
