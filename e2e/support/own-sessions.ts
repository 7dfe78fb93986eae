import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { definitions } from "../../electron/engine/agents/registry.ts";
import { openThread, type ThreadOptions } from "../../electron/engine/agents/testing/harness.ts";
import type { Home } from "./home.ts";

export const zcodeStore = (home: Home) => join(home.path, ".zcode/cli/db/db.sqlite");

/** The real agent in this home, run past Skein's engine, so that what it stores is the user's own history. */
export async function ownAgent(home: Home, id: string) {
  const folder = mkdtempSync(join(home.root, "own-"));
  const host = { folder, env: home.env, log() {}, keepSecret() {} };
  const agent = await definitions.find((definition) => definition.id === id).load(host);
  const open = (cwd: string, options: Partial<ThreadOptions> = {}) => openThread(agent, { cwd, ...options });

  /** One session with these prompts. Given its `cursor`, the session goes on. */
  async function converse(cwd: string, prompts: string[], cursor?: string) {
    const thread = await open(cwd, { resume: cursor ? { cursor, fork: false } : null });
    for (const prompt of prompts) await thread.run(prompt);
    await thread.close();
    return thread.cursor ?? cursor;
  }

  return { open, converse, dispose: () => agent.dispose() };
}
