import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Check, CircleDashed, CircleSlash, GitPullRequest, X } from "lucide-react";
import type { ReactNode } from "react";
import type { PullRequest } from "#shared/landing.ts";
import { orpc } from "../api/client.ts";

const refreshMs = 15_000;

const states = {
  open: { label: "Open", color: "bg-success/12 text-success" },
  draft: { label: "Draft", color: "bg-active text-muted" },
  merged: { label: "Merged", color: "bg-accent/12 text-accent" },
  closed: { label: "Closed", color: "bg-danger/12 text-danger" },
};

/** In the order in which they are listed. */
const checkMarks = {
  failed: { Icon: X, color: "text-danger" },
  pending: { Icon: CircleDashed, color: "text-warning" },
  passed: { Icon: Check, color: "text-success" },
  skipped: { Icon: CircleSlash, color: "text-faint" },
};

/** Kept current while it is shown. A repository that is not on GitHub simply has none. */
export function usePullRequest(thread: string, isPushed: boolean): PullRequest | null | undefined {
  return useQuery(
    orpc.landing.pullRequest.queryOptions({
      input: { thread },
      enabled: isPushed,
      refetchInterval: ({ state }) => (state.data ? refreshMs : false),
    }),
  ).data;
}

function Link({ url, children }: { url: string | null; children: ReactNode }): ReactNode {
  if (!url) return <span className="truncate">{children}</span>;
  return (
    <a href={url} target="_blank" rel="noreferrer" className="truncate hover:underline">
      {children}
    </a>
  );
}

export function PullRequestCard({ pullRequest }: { pullRequest: PullRequest }): ReactNode {
  const { number, title, url, state, checks } = pullRequest;
  const order = Object.keys(checkMarks);
  return (
    <section aria-label="Pull request" className="shrink-0 rounded-lg border bg-panel">
      <div className="flex items-center gap-2 px-2.5 py-2 font-medium">
        <GitPullRequest className="text-faint" />
        <Link url={url}>
          {title} <span className="font-normal text-faint">#{number}</span>
        </Link>
        <span className={clsx("ml-auto rounded px-1.5 text-xs", states[state].color)}>{states[state].label}</span>
      </div>
      <ul aria-label="Checks" className="max-h-28 overflow-y-auto border-t py-1 text-sm empty:hidden">
        {checks
          .toSorted((a, b) => order.indexOf(a.state) - order.indexOf(b.state))
          .map((check, index) => {
            const { Icon, color } = checkMarks[check.state];
            return (
              <li key={index} className="flex h-6 items-center gap-2 px-2.5">
                <Icon className={color} />
                <Link url={check.url}>{check.name}</Link>
                <span className="ml-auto text-xs text-faint">{check.state}</span>
              </li>
            );
          })}
      </ul>
    </section>
  );
}
