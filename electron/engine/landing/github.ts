import { execFile } from "node:child_process";
import { z } from "zod";
import type { PullRequest } from "#shared/landing.ts";
import type { Thread } from "../threads/thread.ts";

const timeoutMs = 60_000;

/** A check run has a name, a status and a conclusion. The older commit status has a context and a state. */
const checkSchema = z.object({
  name: z.string().nullish(),
  context: z.string().nullish(),
  conclusion: z.string().nullish(),
  state: z.string().nullish(),
  detailsUrl: z.string().nullish(),
  targetUrl: z.string().nullish(),
});

const pullRequestSchema = z.object({
  number: z.number(),
  url: z.string(),
  title: z.string(),
  state: z.enum(["OPEN", "MERGED", "CLOSED"]),
  isDraft: z.boolean(),
  statusCheckRollup: z.array(checkSchema).nullable(),
});

const states = { OPEN: "open", MERGED: "merged", CLOSED: "closed" } as const;
const checkStates: Record<string, PullRequest["checks"][number]["state"]> = {
  "": "pending",
  PENDING: "pending",
  EXPECTED: "pending",
  SUCCESS: "passed",
  NEUTRAL: "skipped",
  SKIPPED: "skipped",
};

function gh({ engine, record }: Thread, args: string[], signal?: AbortSignal, input = ""): Promise<string> {
  const quiet = { GH_PROMPT_DISABLED: "1", GH_NO_UPDATE_NOTIFIER: "1", GH_FORCE_TTY: "", CLICOLOR_FORCE: "0" };
  const options = { cwd: record.root, env: { ...engine.env, ...quiet }, timeout: timeoutMs, signal, windowsHide: true };
  return new Promise((resolve, reject) => {
    const { stdin } = execFile("gh", args, options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const missing = "The GitHub CLI (gh) was not found. Install it from cli.github.com, then run `gh auth login`.";
      const cause = stderr.trim() || (error.killed ? "it did not answer in time" : error.message);
      reject(new Error(error.code === "ENOENT" ? missing : `gh failed: ${cause}`));
    });
    stdin?.on("error", () => {}).end(input);
  });
}

/** The one from the branch that the thread has checked out. An open one goes before a closed one. */
export async function findPullRequest(thread: Thread, signal?: AbortSignal): Promise<PullRequest | null> {
  const fields = Object.keys(pullRequestSchema.shape).join();
  const json = await gh(thread, ["pr", "view", `--json=${fields}`], signal).catch((error: Error) => {
    if (error.message.includes("no pull requests found")) return null;
    throw error;
  });
  if (json === null) return null;
  const { state, isDraft, statusCheckRollup, ...rest } = pullRequestSchema.parse(JSON.parse(json));
  const checks = (statusCheckRollup ?? []).map((check) => ({
    name: check.name || check.context || "Check",
    state: checkStates[check.conclusion || check.state || ""] ?? "failed",
    url: check.detailsUrl || check.targetUrl || null,
  }));
  return { ...rest, state: state === "OPEN" && isDraft ? "draft" : states[state], checks };
}

/** The branch must have been pushed. Left to find it by itself, gh also finds it in a fork. */
export async function createPullRequest(
  thread: Thread,
  { base, message, draft }: { base: string; message: string; draft: boolean },
  signal?: AbortSignal,
): Promise<void> {
  const [title, ...body] = message.trim().split(/\r?\n/);
  const flags = [`--base=${base}`, `--title=${title}`, "--body-file=-", ...(draft ? ["--draft"] : [])];
  await gh(thread, ["pr", "create", ...flags], signal, body.join("\n").trim());
}
