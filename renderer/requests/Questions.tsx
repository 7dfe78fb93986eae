import { type ReactNode, useId, useState } from "react";
import type { Question } from "#shared/timeline.ts";
import { changeDraft, useDraft } from "../state/drafts.ts";
import { Button } from "../ui/Button.tsx";
import { Input } from "../ui/Input.tsx";
import { type Answering, RequestCard } from "./RequestCard.tsx";

interface FieldProps {
  question: Question;
  chosen: string[];
  typed: string;
  onChoose(labels: string[]): void;
  onType(text: string): void;
}

/** Where only one answer counts, typed text is that answer. */
function answerTo({ question, chosen, typed }: FieldProps): string[] {
  const own = typed.trim() ? [typed.trim()] : [];
  return question.multiSelect || own.length === 0 ? [...chosen, ...own] : own;
}

function QuestionField(field: FieldProps): ReactNode {
  const { question, chosen, typed, onChoose, onType } = field;
  const name = useId();
  function choose(label: string): void {
    if (question.multiSelect) return onChoose([...new Set(chosen).symmetricDifference(new Set([label]))]);
    onChoose([label]);
    onType("");
  }
  return (
    <fieldset className="flex min-w-0 flex-col gap-1">
      <legend className="mb-1.5 font-medium">
        {question.header && (
          <span className="mr-2 rounded bg-active px-1.5 py-0.5 text-xs text-muted">{question.header}</span>
        )}
        {question.text}
      </legend>
      {question.options.map(({ label, description }) => (
        <label
          key={label}
          className="flex items-baseline gap-2 rounded-md border px-2.5 py-1 hover:bg-hover has-checked:border-accent/60 has-checked:bg-accent/7"
        >
          <input
            type={question.multiSelect ? "checkbox" : "radio"}
            name={name}
            className="translate-y-0.5"
            checked={answerTo(field).includes(label)}
            onChange={() => choose(label)}
          />
          <span>
            {label} {description && <span className="ml-1 text-sm text-faint">{description}</span>}
          </span>
        </label>
      ))}
      <Input
        aria-label="Your own answer"
        placeholder="Your own answer"
        className="shrink-0"
        value={typed}
        onChange={({ target }) => onType(target.value)}
      />
    </fieldset>
  );
}

export function Questions({
  questions,
  draftKey,
  onAnswer,
  ...card
}: { questions: Question[] } & Answering): ReactNode {
  const [chosen, setChosen] = useState(() => questions.map((): string[] => []));
  // The draft has a line for each question.
  const lines = useDraft(draftKey).text.split("\n");
  const typed = questions.map((_, index) => lines[index] ?? "");
  const fields = questions.map((question, index): FieldProps => ({
    question,
    chosen: chosen[index]!,
    typed: typed[index]!,
    onChoose: (labels) => setChosen(chosen.with(index, labels)),
    onType: (text) => changeDraft(draftKey, () => ({ text: typed.with(index, text).join("\n") })),
  }));
  const answers = fields.map(answerTo);
  return (
    <RequestCard
      {...card}
      label="Questions"
      title={questions.length === 1 ? "The agent has a question" : `The agent has ${questions.length} questions`}
      onSubmit={() => onAnswer({ kind: "answers", answers })}
      footer={
        <>
          <Button onClick={() => onAnswer({ kind: "deny" })}>Cancel</Button>
          <Button type="submit" variant="primary" disabled={answers.some((answer) => answer.length === 0)}>
            Answer
          </Button>
        </>
      }
    >
      <div className="flex min-h-0 flex-col gap-3.5 overflow-y-auto px-3 pb-px">
        {fields.map((field, index) => (
          <QuestionField key={index} {...field} />
        ))}
      </div>
    </RequestCard>
  );
}
