export const messageBoxId = "message-box";

/** Gives the keyboard back to the composer, if one is in view. */
export function focusComposer(): void {
  document.getElementById(messageBoxId)?.focus();
}
