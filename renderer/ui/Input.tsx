import { clsx } from "clsx";
import type { ComponentProps, KeyboardEvent, ReactNode } from "react";

const field = "min-w-0 rounded-md border border-line-strong bg-canvas px-2.5 disabled:opacity-45";

export function Input({ className, ...rest }: ComponentProps<"input">): ReactNode {
  return <input className={clsx(field, "h-7.5", className)} {...rest} />;
}

/** Grows with its text. */
export function Textarea({ className, ...rest }: ComponentProps<"textarea">): ReactNode {
  return (
    <textarea className={clsx(field, "field-sizing-content max-h-72 w-full resize-none py-1.5", className)} {...rest} />
  );
}

/** Enter, unless it asks for a new line or confirms what an input method is composing. */
export function isSubmitKey(event: KeyboardEvent): boolean {
  return event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing;
}

/** For a text area in a form. */
export function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (!isSubmitKey(event)) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}
