import { useQuery } from "@tanstack/react-query";
import { ArrowDownToLine, GitBranch } from "lucide-react";
import type { ReactNode } from "react";
import { describeOutcome, type LandingPreview } from "#shared/landing.ts";
import type { ThreadSummary } from "#shared/threads.ts";
import { api, orpc } from "../api/client.ts";
import { plural } from "../format.ts";
import { openThread } from "../state/navigation.ts";
import { Button } from "../ui/Button.tsx";
import { closeDialog } from "../ui/dialogs.tsx";
import { Callout } from "../ui/Feedback.tsx";
import { Select } from "../ui/Select.tsx";
import type { Actions } from "./actions.ts";

interface Props {
  thread: ThreadSummary;
  actions: Actions;
}

export function ResolveButton({ thread, actions }: Props): ReactNode {
  async function run(options: { signal: AbortSignal }): Promise<void> {
    if (!(await api.landing.resolve({ thread: thread.id }, options))) return;
    closeDialog();
    openThread(thread);
  }
  return (
    <Button size="sm" disabled={!!actions.doing} onClick={() => actions.start({ doing: "Merging", run })}>
      Ask the agent to resolve
    </Button>
  );
}

export function BasePicker({ thread, actions }: Props): ReactNode {
  const { data } = useQuery(orpc.projects.branches.queryOptions({ input: { project: thread.projectId } }));
  const { baseBranch: base } = thread;
  const others = (data?.all ?? []).filter((name) => name !== thread.branch && name !== base);
  const options = [
    { value: base ?? "", label: base ?? "Choose a branch" },
    ...others.map((name) => ({ value: name, label: name })),
  ];
  const run = (branch: string) => async (): Promise<void> => {
    await api.landing.setBase({ thread: thread.id, branch });
  };
  return (
    <Select
      label="Base branch"
      variant="ghost"
      icon={GitBranch}
      value={base ?? ""}
      options={options}
      disabled={!!actions.doing}
      onChange={(branch) => branch && actions.start({ doing: "Comparing", run: run(branch) })}
    />
  );
}

const pathsShown = 200;

function Paths({ paths }: { paths: string[] }): ReactNode {
  return (
    <ul className="mt-1 max-h-24 overflow-y-auto font-mono text-[12px] text-muted">
      {paths.slice(0, pathsShown).map((path) => (
        <li key={path}>{path}</li>
      ))}
      {paths.length > pathsShown && <li>and {paths.length - pathsShown} more</li>}
    </ul>
  );
}

/** How the thread stands to its base: the one thing that most needs the user, if any. */
export function BaseNote({ thread, actions, preview }: Props & { preview: LandingPreview }): ReactNode {
  const { base, problem, conflicts, inTheWay, behind } = preview;
  if (problem) return <Callout tone="warning">{problem}</Callout>;
  if (conflicts.length > 0) {
    return (
      <Callout tone="warning" action={!thread.inPlace && <ResolveButton thread={thread} actions={actions} />}>
        {behind > 0 ? `Conflicts with ${base} in:` : "Conflicts are left in:"}
        <Paths paths={conflicts} />
      </Callout>
    );
  }
  if (inTheWay.length > 0) {
    return (
      <Callout tone="warning">
        Landing would overwrite your uncommitted work on {base}. Commit, stash or move these first:
        <Paths paths={inTheWay} />
      </Callout>
    );
  }
  if (behind === 0) return null;
  const run = async (options: { signal: AbortSignal }): Promise<string> =>
    describeOutcome(await api.landing.update({ thread: thread.id }, options));
  const update = (
    <Button size="sm" disabled={!!actions.doing} onClick={() => actions.start({ doing: "Updating", run })}>
      Update from base
    </Button>
  );
  return (
    <Callout icon={ArrowDownToLine} action={update}>
      {base} has {plural(behind, "new commit")}, and no conflict.
    </Callout>
  );
}
