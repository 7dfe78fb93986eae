import type {
  CheckResultJson,
  ConflictJson,
  LandingPreviewJson,
  OutcomeJson,
  PullRequestJson,
} from "#shared/json/landing.ts";
import type { LandingPreview, Outcome, PullRequest } from "#shared/landing.ts";
import type { CheckResult, Conflict } from "#shared/races.ts";
import { toFileChangeJson } from "./changes.ts";
import { toToolResultJson } from "./items.ts";

export function toCheckResultJson(result: CheckResult): CheckResultJson {
  return { command: result.command, ...toToolResultJson(result) };
}

export function toLandingPreviewJson(thread: string, preview: LandingPreview): LandingPreviewJson {
  const { check, lastLanding } = preview;
  return {
    thread,
    base: preview.base,
    problem: preview.problem,
    files: preview.files.map(toFileChangeJson),
    conflicts: preview.conflicts,
    inTheWay: preview.inTheWay,
    commits: preview.commits,
    behind: preview.behind,
    hasUncommitted: preview.hasUncommitted,
    remote: preview.remote,
    unpushed: preview.unpushed,
    check: check && {
      command: check.command,
      trusted: check.trusted,
      result: check.result && toCheckResultJson(check.result),
    },
    lastLanding: lastLanding && {
      branch: lastLanding.branch,
      commit: lastLanding.commit,
      undoMethod: lastLanding.undoMethod,
    },
    excludedPaths: preview.excludedPaths,
    squashOnly: preview.squashOnly,
  };
}

export function toOutcomeJson(thread: string, outcome: Outcome): OutcomeJson {
  const { branch } = outcome;
  switch (outcome.kind) {
    case "landed":
    case "updated":
    case "committed":
      return { thread, kind: outcome.kind, branch, commit: outcome.commit };
    case "undone":
      return { thread, kind: "undone", branch, commit: outcome.commit, method: outcome.method };
    case "nothing":
      return { thread, kind: "nothing", branch };
    case "conflict":
      return { thread, kind: "conflict", branch, files: outcome.files };
    case "check-failed":
      return { thread, kind: "check-failed", branch, check: toCheckResultJson(outcome.check) };
  }
}

export function toPullRequestJson({ number, url, title, state, checks }: PullRequest): PullRequestJson {
  return {
    number,
    url,
    title,
    state,
    checks: checks.map((check) => ({ name: check.name, state: check.state, url: check.url })),
  };
}

export function toConflictJson({ a, b, files }: Conflict): ConflictJson {
  return { a, b, files };
}
