import { useEffect } from "react";
import type { ThreadSummary } from "#shared/threads.ts";
import { api, perform } from "../api/client.ts";

/** A thread counts as read once it is in view in a window that has the focus. */
export function useMarkAsRead({ id, unread }: ThreadSummary): void {
  useEffect(() => {
    if (!unread) return;
    const markAsRead = (): void => perform(() => api.threads.update({ thread: id, unread: false }));
    if (document.hasFocus()) return markAsRead();
    window.addEventListener("focus", markAsRead);
    return () => window.removeEventListener("focus", markAsRead);
  }, [id, unread]);
}
