import { clsx } from "clsx";
import { type KeyboardEvent, type ReactNode, useId, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { isSubmitKey } from "../ui/Input.tsx";
import { messageBoxId } from "./focus.ts";
import { completeMention, mentionAt } from "./mention.ts";
import { type Suggestion, Suggestions, type SuggestionSource, useSuggestions } from "./Suggestions.tsx";

interface MessageBoxProps {
  text: string;
  placeholder: string;
  source: SuggestionSource;
  /** Taller, with room for suggestions below. */
  roomy?: boolean;
  onChange(text: string): void;
  onSubmit(): void;
}

/** The text of a prompt, with completion of `@` files and `/` commands. */
export function MessageBox({ text, placeholder, source, roomy, onChange, onSubmit }: MessageBoxProps): ReactNode {
  const box = useRef<HTMLTextAreaElement>(null);
  const listId = useId();
  /** Null while suggestions are dismissed. */
  const [caret, setCaret] = useState<number | null>(null);
  const [highlighted, setHighlighted] = useState(0);
  const mention = caret === null ? undefined : mentionAt(text, caret);
  const { found, note } = useSuggestions(mention, source);
  const active = Math.min(highlighted, found.length - 1);

  function pick({ name }: Suggestion): void {
    const next = completeMention(text, mention!, name);
    flushSync(() => {
      onChange(next.text);
      setCaret(null);
    });
    box.current!.setSelectionRange(next.caret, next.caret);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return;
    const { key } = event;
    const suggestion = found[active];
    if (mention && key === "Escape") setCaret(null);
    else if (suggestion && key === "ArrowDown") setHighlighted((active + 1) % found.length);
    else if (suggestion && key === "ArrowUp") setHighlighted((active + found.length - 1) % found.length);
    else if (suggestion && key === "Tab" && !event.shiftKey) pick(suggestion);
    else if (!isSubmitKey(event)) return;
    // A name that is typed in full needs no completing.
    else if (suggestion && suggestion.name !== mention?.query) pick(suggestion);
    else onSubmit();
    event.preventDefault();
  }

  return (
    <>
      <textarea
        ref={box}
        id={messageBoxId}
        autoFocus
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={found.length > 0 ? listId : undefined}
        aria-activedescendant={found.length > 0 ? `${listId}-${active}` : undefined}
        placeholder={placeholder}
        value={text}
        onChange={({ target }) => {
          onChange(target.value);
          setCaret(target.selectionStart);
          setHighlighted(0);
        }}
        onSelect={({ currentTarget }) => caret !== null && setCaret(currentTarget.selectionStart)}
        onBlur={() => setCaret(null)}
        onKeyDown={onKeyDown}
        className={clsx(
          "field-sizing-content max-h-[30vh] w-full resize-none px-3.5 pt-3 pb-1 text-md outline-none",
          roomy ? "min-h-24" : "min-h-11",
        )}
      />
      {mention && <Suggestions id={listId} found={found} note={note} active={active} below={roomy} onPick={pick} />}
    </>
  );
}
