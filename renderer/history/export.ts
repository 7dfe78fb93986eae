import type { ThreadSummary } from "#shared/threads.ts";
import { toMarkdown } from "#shared/transcript.ts";
import { api } from "../api/client.ts";

export async function exportThread(thread: ThreadSummary): Promise<void> {
  const turns = await api.threads.turns({ thread: thread.id });
  const name = thread.title.replace(/[^\p{L}\p{N}]+/gu, " ").trim() || "Thread";
  await window.desktop.saveText(`${name}.md`, toMarkdown(thread, turns));
}
