import { Ban, Brain, ClipboardList, FoldVertical, Info, MessageCircleQuestionMark, RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import type { Item, RequestItem } from "#shared/timeline.ts";
import { formatCount } from "../format.ts";
import { Markdown } from "../markdown/Markdown.tsx";
import { Callout } from "../ui/Feedback.tsx";
import { type Disclosure, Line } from "./Line.tsx";
import { Bubble } from "./PromptRow.tsx";
import { ToolRow } from "./ToolRow.tsx";

const previewCharacters = 140;
const planStates = { allow: "Approved", deny: "Sent back", withdrawn: "Withdrawn", answers: "" };
const compactionLabels = {
  running: "Compacting the context",
  done: "Context compacted",
  failed: "The context could not be compacted",
};

function RequestRecord({ request, answer }: RequestItem): ReactNode {
  const reason = answer?.kind === "deny" && answer.reason;
  if (request.kind === "approval") return <Line icon={Ban}>Your reason: {reason}</Line>;
  if (request.kind === "questions") {
    return request.questions.map((question, index) => (
      <Line key={index} icon={MessageCircleQuestionMark}>
        {question.text}{" "}
        <span className="font-medium text-ink">
          {answer?.kind === "answers" ? answer.answers[index]?.join(", ") : "Not answered"}
        </span>
      </Line>
    ));
  }
  return (
    <section aria-label="Plan" className="my-2 overflow-hidden rounded-xl border">
      <header className="flex h-9 items-center gap-2 border-b bg-panel px-4 font-medium">
        <ClipboardList className="text-faint" />
        Plan
        {answer && <span className="ml-auto text-sm font-normal text-faint">{planStates[answer.kind]}</span>}
      </header>
      <Markdown text={request.markdown} className="px-4 py-3 text-md" />
      {reason && <p className="border-t px-4 py-2 whitespace-pre-wrap text-muted">Your feedback: {reason}</p>}
      {answer?.kind === "allow" && answer.note && (
        <p className="border-t px-4 py-2 whitespace-pre-wrap text-muted">Your note: {answer.note}</p>
      )}
    </section>
  );
}

interface ItemRowProps extends Disclosure {
  item: Item;
  root: string;
  streaming: boolean;
}

export function ItemRow({ item, root, streaming, ...disclosure }: ItemRowProps): ReactNode {
  switch (item.kind) {
    case "text":
      return (
        <Markdown
          text={item.text}
          streaming={streaming}
          className={item.parentId ? "py-1 text-muted" : "py-1.5 text-md"}
        />
      );
    case "reasoning":
      return (
        <>
          <Line icon={Brain} {...disclosure}>
            <span className="font-medium">{streaming ? "Thinking" : "Thought"}</span>{" "}
            {!disclosure.open && <span className="truncate text-faint">{previewOf(item.text, streaming)}</span>}
          </Line>
          {disclosure.open && (
            <Markdown text={item.text} streaming={streaming} className="mb-1.5 ml-1.5 border-l pl-3.75 text-muted" />
          )}
        </>
      );
    case "tool":
      return <ToolRow tool={item} root={root} {...disclosure} />;
    case "steer":
      return (
        <div className="flex flex-col items-end gap-1 py-2">
          <Bubble prompt={item.prompt} />
          <span className="text-xs text-faint">Sent during the turn</span>
        </div>
      );
    case "request":
      return <RequestRecord {...item} />;
    case "compaction": {
      const sizes = [item.tokensBefore, item.tokensAfter];
      const [before, after] = sizes.map((tokens) => tokens && formatCount(tokens));
      return (
        <Line icon={FoldVertical} busy={item.status === "running"}>
          {compactionLabels[item.status]}
          {before ? (
            <span className="text-faint">
              {" "}
              from {before}
              {after ? ` to ${after}` : ""} tokens
            </span>
          ) : null}
        </Line>
      );
    }
    case "retry":
      return (
        <Line icon={RefreshCw}>
          <span className="font-medium text-warning">
            Retry {item.attempt}
            {item.maxAttempts ? ` of ${item.maxAttempts}` : ""}
          </span>{" "}
          {item.httpStatus ? `HTTP ${item.httpStatus} · ` : ""}
          {item.reason}
        </Line>
      );
    case "notice":
      if (item.level === "info") return <Line icon={Info}>{item.text}</Line>;
      return (
        <div className="py-1.5">
          <Callout tone="warning">{item.text}</Callout>
        </div>
      );
  }
}

/** While it streams, the line being written; afterwards, how it began. */
function previewOf(text: string, streaming: boolean): string {
  const start = streaming ? text.trimEnd().lastIndexOf("\n") + 1 : 0;
  return text.slice(start, start + previewCharacters);
}
