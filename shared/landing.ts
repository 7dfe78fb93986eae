import type { FileChange } from "./changes.ts";
import { fileList } from "./errors.ts";
import type { CheckResult } from "./races.ts";

export const strategies = ["squash", "merge", "rebase"] as const;
export type Strategy = (typeof strategies)[number];

/** What landing a thread would do right now. */
export interface LandingPreview {
  /** Null when the thread started from a commit that was no branch. */
  base: string | null;
  /** Why it cannot land, other than the two lists of files below. */
  problem: string | null;
  /** What would change on the base. */
  files: FileChange[];
  /** Files that do not merge with the base, or that an earlier merge left in conflict. */
  conflicts: string[];
  /** Files that landing would overwrite, in the checkout that has the base. */
  inTheWay: string[];
  /** The thread's own commits that the base lacks. */
  commits: number;
  /** The base's commits that the thread lacks. */
  behind: number;
  hasUncommitted: boolean;
  /** Where a push would go. */
  remote: string | null;
  /** Commits that the remote lacks. Null if the branch has never been pushed. */
  unpushed: number | null;
  /** The project's check command, and its last result for exactly the tree that would land. */
  check: { command: string; trusted: boolean; result: CheckResult | null } | null;
  /** The landing that can be undone. */
  lastLanding: { branch: string; commit: string; undoMethod: UndoMethod } | null;
  /** Files that the set-up or check script left, which do not land. */
  excludedPaths: string[];
  /** The thread's commits cannot be kept, so every strategy gives one commit. */
  squashOnly: boolean;
}

/** The base moves back, or gets a revert commit once the landing has been pushed or built on. */
export type UndoMethod = "reset" | "revert";

export type Outcome =
  | { kind: "landed" | "updated" | "committed"; branch: string; commit: string }
  /** `commit` is the revert commit. */
  | { kind: "undone"; branch: string; commit: string | null; method: UndoMethod }
  /** The branch already has everything. */
  | { kind: "nothing"; branch: string }
  | { kind: "conflict"; branch: string; files: string[] }
  | { kind: "check-failed"; branch: string; check: CheckResult };

export interface PullRequest {
  number: number;
  url: string;
  title: string;
  state: "open" | "draft" | "merged" | "closed";
  checks: { name: string; state: "passed" | "failed" | "pending" | "skipped"; url: string | null }[];
}

export function describeOutcome(outcome: Outcome): string {
  const { branch } = outcome;
  switch (outcome.kind) {
    case "landed":
      return `Landed on ${branch} as ${outcome.commit.slice(0, 7)}.`;
    case "committed":
      return `Committed to ${branch} as ${outcome.commit.slice(0, 7)}.`;
    case "updated":
      return `Updated from ${branch}.`;
    case "undone":
      return outcome.commit
        ? `Undid the landing on ${branch} with the revert commit ${outcome.commit.slice(0, 7)}.`
        : `Undid the landing: ${branch} is back where it was.`;
    case "nothing":
      return `Nothing to land: ${branch} already has all of this thread's work.`;
    case "conflict":
      return `Nothing was changed, because of conflicts with ${branch} in:${fileList(outcome.files)}`;
    case "check-failed":
      return `Not landed, because the check failed: ${outcome.check.command}\n${outcome.check.output ?? ""}`.trimEnd();
  }
}
