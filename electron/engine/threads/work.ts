import { releaseWhenIdle } from "./session.ts";
import type { Thread } from "./thread.ts";
import { checkpointsOf, requireFolder } from "./workspace.ts";

/** A checkpoint of the folder as it is now, which no ref keeps. */
export async function snapshotNow(thread: Thread): Promise<string> {
  requireFolder(thread);
  releaseWhenIdle(thread);
  return (await checkpointsOf(thread).capture(null)).commit;
}
