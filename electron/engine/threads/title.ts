import { renameBranch } from "../git/worktrees.ts";
import type { Thread } from "./thread.ts";

const titleLength = 60;

/** One short line of the text. */
export function toTitle(text: string): string {
  const line = text.trimStart().slice(0, 1000).split("\n", 1)[0] ?? "";
  const characters = [...line.replace(/[\s\p{Cc}]+/gu, " ").trim()];
  const cut = characters.length > titleLength;
  return cut
    ? `${characters
        .slice(0, titleLength - 1)
        .join("")
        .trimEnd()}…`
    : characters.join("");
}

/** The branch follows the title, unless it has been pushed or the thread works in place. */
export async function setTitle(thread: Thread, text: string): Promise<void> {
  const title = toTitle(thread.engine.secrets.remove(text));
  if (!title) return;
  thread.update({ title, titled: true });
  const { root, branch, inPlace, folder } = thread.record;
  if (branch && !inPlace && folder === "ready") thread.update({ branch: await renameBranch(root, branch, title) });
}
