import { existsSync } from "node:fs";
import { join } from "node:path";
import { git, type GitOptions } from "../git/runner.ts";
import type { Thread } from "../threads/thread.ts";
import { threadEnv } from "../threads/workspace.ts";

/** For git commands that read or write files: the user's filters need the user's PATH. */
export function withFilters({ engine }: Thread, signal?: AbortSignal): GitOptions {
  return { env: engine.env, signal };
}

/** For git commands in the thread's folder that act on the user's behalf, with their hooks. */
export async function asUser(thread: Thread, signal?: AbortSignal): Promise<GitOptions> {
  const options = { hooks: true, env: { ...thread.engine.env, ...threadEnv(thread) }, signal };
  const hooksOf = (root: string): Promise<string> =>
    git(root, ["rev-parse", "--path-format=absolute", "--git-path", "hooks"], options);
  const [own, projects] = await Promise.all([hooksOf(thread.record.root), hooksOf(thread.project.root)]);
  // Husky keeps its hooks in an ignored folder, which a new worktree lacks. Git would silently run none.
  return existsSync(own) || !existsSync(projects) ? options : { ...options, config: [`core.hooksPath=${projects}`] };
}

/** Where the thread's commits are rebased, so that no real worktree is ever mid-rebase. */
export function getScratchDirectory({ engine, id }: Thread): string {
  return join(engine.home.root, "rebases", id);
}
